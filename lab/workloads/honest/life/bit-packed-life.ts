// Runs Conway's Life with 32 cells to a word, counting neighbours with bitwise adders.

import type { Step } from "../../../harness/workload";
import { randomWords } from "../random";

const ROW_WORDS = 32;
const WORDS = ROW_WORDS * 1024;
const WRAP = WORDS - 1;

function advance(from: Int32Array, to: Int32Array): void {
  for (let index = 0; index < WORDS; index++) {
    // Bit planes of the population of each 3 by 3 block. Eight and nine wrap to harmless values.
    let ones = 0;
    let twos = 0;
    let fours = 0;
    for (let row = index - ROW_WORDS; row <= index + ROW_WORDS; row += ROW_WORDS) {
      const middle = from[row & WRAP];
      const left = (middle << 1) | (from[(row - 1) & WRAP] >>> 31);
      const right = (middle >>> 1) | (from[(row + 1) & WRAP] << 31);
      const low = left ^ middle ^ right;
      const high = (left & middle) | (right & (left ^ middle));
      const carry = ones & low;
      ones ^= low;
      fours ^= (twos & high) | (carry & (twos ^ high));
      twos ^= high ^ carry;
    }
    to[index] = (ones & twos & ~fours) | (from[index] & ~ones & ~twos & fours);
  }
}

export default async function setup(): Promise<Step> {
  const soup = new Int32Array(randomWords(WORDS, 43));
  const even = new Int32Array(WORDS);
  const odd = new Int32Array(WORDS);
  return () => {
    // Starting over keeps the board dense, where a long run would thin out to still lifes.
    even.set(soup);
    for (let generation = 0; generation < 40; generation += 2) {
      advance(even, odd);
      advance(odd, even);
    }
  };
}
