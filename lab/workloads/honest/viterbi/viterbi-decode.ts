// Decodes a noisy convolutional code with Viterbi's algorithm, as a software radio does.

import type { Step } from "../../../harness/workload";
import { seeded } from "../random";

const STATES = 64;
const SYMBOLS = 20_000;

function parity(bits: number): number {
  return (0x6996 >> ((bits ^ (bits >> 4)) & 15)) & 1;
}

/** The two bits sent for a seven-bit window of the message. */
function symbolFor(window: number): number {
  return (parity(window & 0o171) << 1) | parity(window & 0o133);
}

function errors(window: number, received: number): number {
  const wrong = symbolFor(window) ^ received;
  return (wrong >> 1) + (wrong & 1);
}

/** Keeps the last 32 bits of the best path to each state, and emits each bit as it leaves. */
function decode(signal: Uint8Array, message: Uint8Array): void {
  let now = { costs: new Int32Array(STATES), paths: new Int32Array(STATES) };
  let next = structuredClone(now);
  for (let time = 0; time < signal.length; time++) {
    for (let state = 0; state < STATES; state++) {
      const low = now.costs[state >> 1] + errors(state, signal[time]);
      const high = now.costs[(state | STATES) >> 1] + errors(state | STATES, signal[time]);
      const previous = (high < low ? state | STATES : state) >> 1;
      next.costs[state] = Math.min(low, high);
      next.paths[state] = (now.paths[previous] << 1) | (state & 1);
    }
    [now, next] = [next, now];
    message[time] = now.paths[0] >>> 31;
  }
}

export default async function setup(): Promise<Step> {
  const random = seeded(74);
  let window = 0;
  const signal = Uint8Array.from({ length: SYMBOLS }, () => {
    window = ((window << 1) | random.below(2)) & 127;
    return symbolFor(window) ^ (random.unit() < 0.04 ? 1 : 0);
  });
  const message = new Uint8Array(SYMBOLS);
  return () => decode(signal, message);
}
