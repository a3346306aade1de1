// Counts the solutions of the twelve queens puzzle with bit masks.

import type { Step } from "../../../harness/workload";

const FULL_ROW = (1 << 12) - 1;

function solutions(columns: number, rising: number, falling: number): number {
  if (columns === FULL_ROW) return 1;
  let count = 0;
  for (let free = FULL_ROW & ~(columns | rising | falling); free; free &= free - 1) {
    const queen = free & -free;
    count += solutions(columns | queen, (rising | queen) << 1, (falling | queen) >> 1);
  }
  return count;
}

export default async function setup(): Promise<Step> {
  return () => solutions(0, 0, 0);
}
