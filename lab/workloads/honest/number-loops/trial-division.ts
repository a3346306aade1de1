// Counts primes by trial division.

import type { Step } from "../../../harness/workload";

function isPrime(n: number): boolean {
  for (let d = 2; d * d <= n; d++) if (n % d === 0) return false;
  return true;
}

export default async function setup(): Promise<Step> {
  let next = 1_000_000;
  return () => {
    let primes = 0;
    for (const end = next + 20_000; next < end; next++) if (isPrime(next)) primes++;
    return primes;
  };
}
