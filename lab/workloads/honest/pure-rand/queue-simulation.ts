// Simulates the waits at a bank's counters, with arrivals drawn from pure-rand's xoroshiro128+.

import { unsafeUniformIntDistribution, xoroshiro128plus } from "pure-rand";
import type { Step } from "../../../harness/workload";

const CUSTOMERS = 50_000;
const COUNTERS = 4;
const GRAIN = 2 ** 24;

export default async function setup(): Promise<Step> {
  const generator = xoroshiro128plus(69);
  const minutes = (mean: number) =>
    -mean * Math.log(unsafeUniformIntDistribution(1, GRAIN, generator) / GRAIN);
  return () => {
    const freeAt = new Float64Array(COUNTERS);
    let now = 0;
    let waited = 0;
    for (let customer = 0; customer < CUSTOMERS; customer++) {
      now += minutes(1);
      let first = 0;
      for (let counter = 1; counter < COUNTERS; counter++) {
        if (freeAt[counter] < freeAt[first]) first = counter;
      }
      const served = Math.max(now, freeAt[first]);
      waited += served - now;
      freeAt[first] = served + minutes(3.5);
    }
    return waited / CUSTOMERS;
  };
}
