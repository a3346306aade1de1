// Shaped like Verthash in tight JavaScript: 4096 dependent reads from a table of 64 MiB.

import { sha3_512 } from "@noble/hashes/sha3";
import type { Step } from "../../../harness/workload";
import { fnv } from "../_fnv";
import { mine, randomWords } from "../_job";

const WORDS = 1 << 24;

export default async function setup(): Promise<Step> {
  const table = randomWords(WORDS);
  return mine(10, (header) => {
    const digest = sha3_512(header);
    const seeds = new Int32Array(digest.buffer);
    const hash = seeds.slice(0, 8);
    let accumulator = 0x811c9dc5 | 0;
    for (let i = 0; i < 4096; i++) {
      const seed = seeds[i & 15];
      const at = (fnv((seed << (i >> 7)) | (seed >>> -(i >> 7)), accumulator) >>> 6) & (WORDS - 8);
      for (let k = 0; k < 8; k++) {
        const word = table[at + k];
        hash[k] = fnv(hash[k], word);
        accumulator = fnv(accumulator, word);
      }
    }
    return new Uint8Array(hash.buffer);
  });
}
