// Sets a workload up and repeats its step as a plan says, on whichever thread calls it.

import { batched } from "./progress";
import { failure, type Plan, type Reporter } from "./protocol";
import { type Sleep, yielder } from "./sleep";
import { Throttle } from "./throttle";
import type { Setup } from "./workload";

export interface Thread {
  load(workload: string): Promise<Setup>;
  sleep: Sleep;
  report: Reporter;
  stopped(): boolean;
}

export async function imported(workload: string): Promise<Setup> {
  const url = `/workloads/${workload}.js`;
  return (await import(url)).default;
}

/** What is left of the rest between two pulses, `elapsed` after the first began. */
function untilPulse({ pulse }: Plan, elapsed: number): number {
  if (!pulse) return 0;
  const period = pulse.workMs + pulse.restMs;
  return elapsed % period < pulse.workMs ? 0 : period - (elapsed % period);
}

async function repeat(plan: Plan, thread: Thread): Promise<void> {
  const setup = await thread.load(plan.workload);
  const born = performance.now();
  const step = await setup();
  const ready = performance.now();
  const breathe = yielder();
  const report = batched(plan, thread.report);
  const throttle = new Throttle(plan);
  // A set-up that is repeated every second is part of the work.
  if (plan.lifetimeMs) throttle.worked(ready - born);

  do {
    const began = performance.now();
    const slice = throttle.slice();
    let steps = 0;
    do {
      await step();
      steps++;
    } while (performance.now() - began < slice);
    report({ kind: "progress", role: plan.role, steps });
    throttle.worked(performance.now() - began);
    await throttle.rest((ms) => (ms > 0 ? thread.sleep(ms) : breathe()));

    const pause = untilPulse(plan, performance.now() - ready);
    if (pause > 0) await thread.sleep(pause);
  } while (!thread.stopped() && performance.now() - born < (plan.lifetimeMs ?? Infinity));
}

/** Resolves to whether it ended without a failure. */
export async function run(plan: Plan, thread: Thread): Promise<boolean> {
  try {
    await repeat(plan, thread);
    return true;
  } catch (error) {
    thread.report(failure(error));
    return false;
  }
}
