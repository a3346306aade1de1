// Starts a plan on a page's main thread or in its workers.

import type { Stop } from "./host";
import { imported, run } from "./loop";
import { batched } from "./progress";
import { failure, type Plan, type Reporter } from "./protocol";
import { Alarm } from "./sleep";
import type { WorkerReport } from "./worker";

function onMainThread(plan: Plan, report: Reporter): Stop {
  const alarm = new Alarm();
  let stopped = false;
  run(plan, { load: imported, sleep: alarm.sleep, report, stopped: () => stopped });
  return () => {
    stopped = true;
    alarm.end();
  };
}

/** A worker that retires is replaced. */
function inWorker(plan: Plan, report: Reporter): Stop {
  const worker = new Worker("/worker.js", { type: "module" });
  const { port1, port2 } = new MessageChannel();
  let stop: Stop = () => {
    port1.close();
    worker.terminate();
  };
  port1.onmessage = ({ data }: MessageEvent<WorkerReport>) => {
    if (data.kind !== "retired") return report(data);
    stop();
    stop = inWorker(plan, report);
  };
  worker.onerror = ({ message }) => report(failure(message ?? "the worker did not load"));
  worker.postMessage({ plan, port: port2 }, [port2]);
  return () => stop();
}

export function start(plan: Plan, report: Reporter): Stop {
  if (plan.mainThread) return onMainThread(plan, report);
  const together = plan.workers > 1 || plan.lifetimeMs ? batched(plan, report) : report;
  const workers = Array.from({ length: plan.workers }, () => inWorker(plan, together));
  return () => {
    for (const stop of workers) stop();
  };
}
