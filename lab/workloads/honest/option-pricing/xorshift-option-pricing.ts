// Prices an Asian option by Monte Carlo, drawing from Marsaglia's xorshift128.

import type { Step } from "../../../harness/workload";

const PATHS = 5000;
const DAYS = 250;

export default async function setup(): Promise<Step> {
  const state = Int32Array.of(123456789, 362436069, 521288629, 88675123);
  const uniform = () => {
    const mixed = state[0] ^ (state[0] << 11);
    state[0] = state[1];
    state[1] = state[2];
    state[2] = state[3];
    state[3] ^= (state[3] >>> 19) ^ mixed ^ (mixed >>> 8);
    return state[3] / 2 ** 31;
  };
  return () => {
    let payoff = 0;
    for (let path = 0; path < PATHS; path++) {
      let price = 100;
      let total = 0;
      for (let day = 0; day < DAYS; day++) {
        // Three draws from -1 to 1 add up to nearly a standard normal one.
        price *= 1.0002 + 0.012 * (uniform() + uniform() + uniform());
        total += price;
      }
      payoff += Math.max(total / DAYS - 100, 0);
    }
    return payoff / PATHS;
  };
}
