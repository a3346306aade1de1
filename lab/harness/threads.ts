// Starts a plan on the main thread or in workers.

import { run } from "./loop";
import { failure, type Plan, type Report } from "./protocol";

type Reporter = (report: Report) => void;
export type Stop = () => void;

function onMainThread(plan: Plan, report: Reporter): Stop {
  let alarm: Worker | undefined;
  let stopped = false;
  const sleep = (ms: number) =>
    new Promise((resolve) => {
      alarm ??= new Worker("/alarm.js");
      alarm.onmessage = resolve;
      alarm.postMessage(ms);
    });
  run(plan, { sleep, report, stopped: () => stopped });
  return () => {
    stopped = true;
    alarm?.terminate();
  };
}

function inWorker(plan: Plan, report: Reporter): Stop {
  const worker = new Worker("/worker.js", { type: "module" });
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data }) => report(data);
  worker.onerror = ({ message }) => report(failure(message ?? "the worker did not load"));
  worker.postMessage({ plan, port: port2 }, [port2]);
  return () => worker.terminate();
}

export function start(plan: Plan, report: Reporter): Stop[] {
  return plan.mainThread
    ? [onMainThread(plan, report)]
    : Array.from({ length: plan.workers }, () => inWorker(plan, report));
}
