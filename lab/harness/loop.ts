// Loads a workload and repeats its step at a duty cycle, on whichever thread calls it.

import { failure, type Plan, type Report } from "./protocol";
import type { Setup } from "./workload";

const PERIOD_MS = 150;
const FLAT_OUT_SLICE_MS = 50;
const REPORT_MS = 1000;

export interface Thread {
  sleep(ms: number): Promise<unknown>;
  report(report: Report): void;
  stopped(): boolean;
}

/** Lets queued tasks run, without the minimum delay of a timer. */
function yielder(): () => Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return () =>
    new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
}

async function repeat({ workload, share }: Plan, thread: Thread): Promise<void> {
  const url = `/workloads/${workload}.js`;
  const setup: Setup = (await import(url)).default;
  const step = await setup();
  const breathe = yielder();
  const slice = share < 1 ? share * PERIOD_MS : FLAT_OUT_SLICE_MS;
  let steps = 0;
  let reported = -Infinity;
  let restOwed = 0;

  while (!thread.stopped()) {
    const began = performance.now();
    do {
      await step();
      steps++;
    } while (performance.now() - began < slice);
    const ended = performance.now();

    if (ended - reported >= REPORT_MS) {
      thread.report({ kind: "progress", steps });
      steps = 0;
      reported = ended;
    }

    // A late wake-up is made good, but by one period at most: a frozen tab earns no credit.
    restOwed += ((ended - began) * (1 - share)) / share;
    await (restOwed > 0 ? thread.sleep(restOwed) : breathe());
    restOwed = Math.max(restOwed - (performance.now() - ended), -PERIOD_MS);
  }
}

export function run(plan: Plan, thread: Thread): void {
  repeat(plan, thread).catch((error) => thread.report(failure(error)));
}
