// Counts primes with a sieve of Eratosthenes that keeps one bit for each odd number.

import type { Step } from "../../../harness/workload";

const LIMIT = 10_000_000;

export default async function setup(): Promise<Step> {
  const odds = LIMIT / 2;
  const composite = new Int32Array(Math.ceil(odds / 32));
  return () => {
    composite.fill(0);
    let primes = 1;
    for (let index = 1; index < odds; index++) {
      if (composite[index >>> 5] & (1 << index)) continue;
      primes++;
      const prime = 2 * index + 1;
      if (prime * prime > LIMIT) continue;
      for (let bit = (prime * prime) >>> 1; bit < odds; bit += prime)
        composite[bit >>> 5] |= 1 << bit;
    }
    return primes;
  };
}
