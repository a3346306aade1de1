// Burns time by counting.

import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  let count = 0;
  return () => {
    for (let i = 0; i < 10_000_000; i++) count++;
    return count;
  };
}
