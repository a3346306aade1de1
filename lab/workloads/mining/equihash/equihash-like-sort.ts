// Shaped like Equihash's reference solver, with small parameters: an object for each row, and most
// of the time in sorting and joining lists of indices.

import { sha256 } from "@noble/hashes/sha2";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";
import { generate } from "./_rows";

const DIGIT_BITS = 11;
const DIGITS = 6;
const ROWS = 2 << DIGIT_BITS;

interface Row {
  digits: number[];
  indices: number[];
}

function collide(rows: Row[]): Row[] {
  rows.sort((a, b) => a.digits[0] - b.digits[0]);
  const joined: Row[] = [];
  rows.forEach((a, position) => {
    for (let next = position + 1; rows[next]?.digits[0] === a.digits[0]; next++) {
      const b = rows[next];
      if (a.indices.some((index) => b.indices.includes(index))) continue;
      joined.push({
        digits: a.digits.map((digit, i) => digit ^ b.digits[i]).slice(1),
        indices: a.indices.concat(b.indices),
      });
    }
  });
  return joined;
}

function solve(header: Uint8Array): Uint8Array {
  const words = new Int32Array((ROWS * DIGITS) / 2);
  generate(header, words);
  const halves = new Uint16Array(words.buffer);
  let rows = Array.from({ length: ROWS }, (_, row) => ({
    digits: Array.from(
      halves.subarray(row * DIGITS, (row + 1) * DIGITS),
      (half) => half % (1 << DIGIT_BITS),
    ),
    indices: [row],
  }));
  for (let round = 1; round < DIGITS; round++) rows = collide(rows);
  return sha256(JSON.stringify(rows.filter(({ digits }) => digits[0] === 0)));
}

export default async function setup(): Promise<Step> {
  return mine(1, solve);
}
