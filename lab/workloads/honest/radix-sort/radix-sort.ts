// Sorts random 32-bit integers a byte at a time.

import type { Step } from "../../../harness/workload";
import { randomWords } from "../random";

function sortByByte(from: Uint32Array, to: Uint32Array, shift: number): void {
  const starts = new Uint32Array(257);
  for (let i = 0; i < from.length; i++) starts[((from[i] >>> shift) & 255) + 1]++;
  for (let byte = 1; byte < 256; byte++) starts[byte] += starts[byte - 1];
  for (let i = 0; i < from.length; i++) to[starts[(from[i] >>> shift) & 255]++] = from[i];
}

export default async function setup(): Promise<Step> {
  const input = randomWords(500_000, 47);
  const scratch = new Uint32Array(input.length);
  const sorted = new Uint32Array(input.length);
  return () => {
    sortByByte(input, scratch, 0);
    sortByByte(scratch, sorted, 8);
    sortByByte(sorted, scratch, 16);
    sortByByte(scratch, sorted, 24);
  };
}
