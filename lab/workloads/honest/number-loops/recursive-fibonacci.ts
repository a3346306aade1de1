// Computes a Fibonacci number the slow way.

import type { Step } from "../../../harness/workload";

function fibonacci(n: number): number {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

export default async function setup(): Promise<Step> {
  return () => fibonacci(30);
}
