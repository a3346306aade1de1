// The duty cycle: how long a thread works, and how long it then rests.

import type { Plan } from "./protocol";

const PERIOD_MS = 150;
const FLAT_OUT_SLICE_MS = 50;

function between(low: number, high: number): number {
  return low + Math.random() * (high - low);
}

export class Throttle {
  private restOwed = 0;

  constructor(private readonly plan: Plan) {}

  slice(): number {
    const { share, jittered } = this.plan;
    if (share >= 1) return FLAT_OUT_SLICE_MS;
    return share * PERIOD_MS * (jittered ? between(0.2, 4) : 1);
  }

  worked(ms: number): void {
    this.restOwed += (ms * (1 - this.plan.share)) / this.plan.share;
  }

  /** `pause` is given 0 if no rest is due. */
  async rest(pause: (ms: number) => Promise<unknown>): Promise<void> {
    const rest = Math.max(this.restOwed, 0) * (this.plan.jittered ? between(0.3, 1.7) : 1);
    const began = performance.now();
    await pause(rest);
    // A late wake-up is made good, but by one period at most: a frozen tab earns no credit.
    const floor = Math.min(this.restOwed - rest, 0) - PERIOD_MS;
    const owed = this.restOwed - (performance.now() - began);
    this.restOwed = rest > 0 ? Math.max(owed, floor) : this.restOwed;
  }
}
