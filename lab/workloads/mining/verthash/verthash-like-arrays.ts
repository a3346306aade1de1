// Shaped like Verthash, written carelessly: words are put together from bytes, and each read makes
// new arrays.

import { sha3_512 } from "js-sha3";
import type { Step } from "../../../harness/workload";
import { fnv } from "../_fnv";
import { mine, randomWords } from "../_job";

function words(bytes: ArrayLike<number>): number[] {
  const result: number[] = [];
  for (let i = 0; i < bytes.length; i += 4)
    result.push(bytes[i] + 256 * (bytes[i + 1] + 256 * (bytes[i + 2] + 256 * bytes[i + 3])));
  return result;
}

export default async function setup(): Promise<Step> {
  const file = new Uint8Array(randomWords(1 << 22).buffer);
  return mine(2, (header) => {
    let seeds = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((part) =>
      words(sha3_512.array([part, ...header])),
    );
    let hash = seeds.slice(0, 8);
    let accumulator = 0x811c9dc5;
    for (let pass = 0; pass < 32; pass++) {
      for (const seed of seeds) {
        const at = 16 * ((fnv(seed, accumulator) >>> 0) % (file.length / 16 - 1));
        const read = words(file.slice(at, at + 32));
        hash = hash.map((word, i) => fnv(word, read[i]) >>> 0);
        accumulator = read.reduce(fnv, accumulator);
      }
      seeds = seeds.map((seed) => ((seed << 1) | (seed >>> 31)) >>> 0);
    }
    return hash.map((word) => word.toString(16).padStart(8, "0")).join("");
  });
}
