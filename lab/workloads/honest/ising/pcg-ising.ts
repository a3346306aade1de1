// Simulates a magnet near its critical temperature by Metropolis steps, drawing from a 32-bit PCG.

import type { Step } from "../../../harness/workload";

const SIDE = 256;
const TEMPERATURE = 2.27;

export default async function setup(): Promise<Step> {
  let state = 1;
  const pcg = () => {
    state = (Math.imul(state, 747796405) + 2891336453) | 0;
    const word = Math.imul((state >>> ((state >>> 28) + 4)) ^ state, 277803737);
    return (word >>> 22) ^ word;
  };
  const spins = Int8Array.from({ length: SIDE * SIDE }, () => (pcg() < 0 ? -1 : 1));
  const wrap = spins.length - 1;
  const odds = Float64Array.from(
    { length: 5 },
    (_, cost) => 2 ** 32 * Math.exp((-2 * cost) / TEMPERATURE),
  );
  return () => {
    for (let attempt = 0; attempt < 500_000; attempt++) {
      const site = pcg() & wrap;
      const field =
        spins[(site + 1) & wrap] +
        spins[(site - 1) & wrap] +
        spins[(site + SIDE) & wrap] +
        spins[(site - SIDE) & wrap];
      const cost = spins[site] * field;
      if (cost <= 0 || pcg() >>> 0 < odds[cost]) spins[site] = -spins[site];
    }
  };
}
