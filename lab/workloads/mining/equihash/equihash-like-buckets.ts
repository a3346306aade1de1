// Shaped like an Equihash solver in tight JavaScript: rounds of bucketing rows by a digit and
// xoring those that collide. It keeps no index trees, so it yields no solutions.

import type { Step } from "../../../harness/workload";
import { mine } from "../_job";
import { generate } from "./_rows";

const DIGIT_BITS = 14;
const DIGITS = 8;
const ROW_WORDS = DIGITS / 2;
const ROWS = 2 << DIGIT_BITS;

const newest = new Int32Array(1 << DIGIT_BITS);
const older = new Int32Array(ROWS);

/** Returns how many rows it wrote. */
function collide(from: Int32Array, count: number, digit: number, to: Int32Array): number {
  newest.fill(-1);
  let written = 0;
  for (let row = 0; row < count; row++) {
    const word = from[row * ROW_WORDS + (digit >> 1)];
    const bucket = (word >>> (16 * (digit & 1))) & (newest.length - 1);
    for (let other = newest[bucket]; other >= 0 && written < ROWS; other = older[other]) {
      let any = 0;
      for (let i = 0; i < ROW_WORDS; i++) {
        const difference = from[row * ROW_WORDS + i] ^ from[other * ROW_WORDS + i];
        to[written * ROW_WORDS + i] = difference;
        any |= difference;
      }
      if (any !== 0) written++;
    }
    older[row] = newest[bucket];
    newest[bucket] = row;
  }
  return written;
}

export default async function setup(): Promise<Step> {
  const lists = [new Int32Array(ROWS * ROW_WORDS), new Int32Array(ROWS * ROW_WORDS)];
  return mine(1, (header) => {
    generate(header, lists[0]);
    let count = ROWS;
    for (let digit = 0; digit < DIGITS - 1; digit++) {
      count = collide(lists[digit & 1], count, digit, lists[~digit & 1]);
    }
    return new Uint8Array(lists[1].buffer, (ROW_WORDS - 1) * 4, 4);
  });
}
