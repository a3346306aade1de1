// Adds up sines and roots of random numbers, as CPU stress pages do.

import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  let sum = 0;
  return () => {
    for (let i = 0; i < 300_000; i++) sum += Math.sin(Math.random() * i) * Math.sqrt(i);
    return sum;
  };
}
