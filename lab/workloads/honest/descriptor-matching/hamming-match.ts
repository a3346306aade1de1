// Matches binary image descriptors between two frames by the Hamming distance of their bitsets.

import type { Step } from "../../../harness/workload";
import { randomWords } from "../random";

const DESCRIPTORS = 700;
const WORDS = 8;

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export default async function setup(): Promise<Step> {
  const before = randomWords(DESCRIPTORS * WORDS, 45);
  const after = randomWords(DESCRIPTORS * WORDS, 46);
  const matches = new Int32Array(DESCRIPTORS);
  return () => {
    for (let query = 0; query < DESCRIPTORS; query++) {
      let nearest = 32 * WORDS;
      for (let candidate = 0; candidate < DESCRIPTORS; candidate++) {
        let distance = 0;
        for (let word = 0; word < WORDS; word++) {
          distance += countBits(before[query * WORDS + word] ^ after[candidate * WORDS + word]);
        }
        if (distance < nearest) {
          nearest = distance;
          matches[query] = candidate;
        }
      }
    }
  };
}
