// Sorts random 64-bit integers with the browser's own sort.

import type { Step } from "../../../harness/workload";
import { randomWords } from "../random";

export default async function setup(): Promise<Step> {
  const input = new BigUint64Array(randomWords(400_000, 48).buffer);
  return () => input.slice().sort();
}
