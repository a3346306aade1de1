// Computes Reed-Solomon parity shards over GF(256), four bytes to a word, as RAID does.

import type { Step } from "../../../harness/workload";
import { randomWords } from "../random";
import { times } from "../sequence";

const SHARD_WORDS = 32_768;

/** Multiplies each of a word's four bytes by the field's generator. */
function double(word: number): number {
  return ((word << 1) & 0xfefefefe) ^ Math.imul((word >>> 7) & 0x01010101, 0x1d);
}

export default async function setup(): Promise<Step> {
  const shards = times(24, (id) => new Int32Array(randomWords(SHARD_WORDS, 50 + id)));
  const parity = times(3, () => new Int32Array(SHARD_WORDS));
  return () => {
    for (let offset = 0; offset < SHARD_WORDS; offset++) {
      let p = 0;
      let q = 0;
      let r = 0;
      for (const shard of shards) {
        const word = shard[offset];
        p ^= word;
        q = double(q) ^ word;
        r = double(double(r)) ^ word;
      }
      parity[0][offset] = p;
      parity[1][offset] = q;
      parity[2][offset] = r;
    }
  };
}
