// Estimates pi by throwing darts with the browser's own Math.random.

import type { Step } from "../../../harness/workload";

const DARTS = 1_000_000;

export default async function setup(): Promise<Step> {
  return () => {
    let hits = 0;
    for (let dart = 0; dart < DARTS; dart++) {
      const x = Math.random();
      const y = Math.random();
      if (x * x + y * y < 1) hits++;
    }
    return (4 * hits) / DARTS;
  };
}
