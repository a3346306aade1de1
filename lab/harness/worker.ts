// A worker that runs the plan it is sent, until it is terminated or its lifetime is over.

import { imported, run } from "./loop";
import { failure, type Plan, type Report } from "./protocol";
import { byTimer } from "./sleep";

export type WorkerReport = Report | { kind: "retired" };

// Libraries take `onmessage` and `postMessage` for themselves, so reports get their own port.
addEventListener(
  "message",
  async ({ data }: MessageEvent<{ plan: Plan; port: MessagePort }>) => {
    const report = (report: WorkerReport): void => data.port.postMessage(report);
    addEventListener("unhandledrejection", ({ reason }) => report(failure(reason)));
    if (await run(data.plan, { load: imported, sleep: byTimer, report, stopped: () => false })) {
      report({ kind: "retired" });
    }
  },
  { once: true },
);
