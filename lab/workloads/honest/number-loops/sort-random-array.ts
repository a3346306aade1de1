// Sorts a plain array of random numbers with a comparator.

import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  return () => Array.from({ length: 20_000 }, Math.random).sort((a, b) => a - b);
}
