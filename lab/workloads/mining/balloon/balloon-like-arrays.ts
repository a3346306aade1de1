// Shaped like Balloon, written carelessly: blocks are plain arrays, joined afresh for each SHA-256
// from hash.js.

import hashJs from "hash.js";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

const BLOCKS = 256;

export default async function setup(): Promise<Step> {
  return mine(1, (header) => {
    let counter = 0;
    const hash = (...parts: number[][]) =>
      hashJs
        .sha256()
        .update([counter++ & 255].concat(...parts))
        .digest();
    const blocks = [hash([...header])];
    while (blocks.length < BLOCKS) blocks.push(hash(blocks[blocks.length - 1]));
    blocks.forEach((block, at) => {
      blocks[at] = hash(blocks[(at + BLOCKS - 1) % BLOCKS], block);
      for (const neighbour of [0, 1, 2]) {
        const [other] = hash([...header], [at, neighbour]);
        blocks[at] = hash(blocks[at], blocks[other % BLOCKS]);
      }
    });
    return blocks[BLOCKS - 1];
  });
}
