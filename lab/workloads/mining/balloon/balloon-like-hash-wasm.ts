// Shaped like Balloon over 64 KiB, with its neighbours chosen once, and BLAKE2b from hash-wasm.

import { createBLAKE2b } from "hash-wasm";
import type { Step } from "../../../harness/workload";
import { mine, randomWords } from "../_job";

const BLOCKS = 1024;

export default async function setup(): Promise<Step> {
  const hasher = await createBLAKE2b();
  const neighbours = randomWords(3 * BLOCKS).map((word) => word & (BLOCKS - 1));
  const blocks = Array.from({ length: BLOCKS }, () => new Uint8Array(64));
  const input = new Uint8Array(4 * 64);
  const hash = (data: Uint8Array) => hasher.init().update(data).digest("binary");
  return mine(2, (header) => {
    let last: Uint8Array = header;
    for (const block of blocks) {
      last = hash(last);
      block.set(last);
    }
    for (let at = 0; at < BLOCKS; at++) {
      input.set(last);
      for (let i = 0; i < 3; i++) input.set(blocks[neighbours[3 * at + i]], 64 * (i + 1));
      last = hash(input);
      blocks[at].set(last);
    }
    return last;
  });
}
