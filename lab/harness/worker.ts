// A worker that runs the plan it is sent until it is terminated.

import { run } from "./loop";
import { failure, type Plan } from "./protocol";

// Libraries take `onmessage` and `postMessage` for themselves, so reports get their own port.
addEventListener(
  "message",
  ({ data }: MessageEvent<{ plan: Plan; port: MessagePort }>) => {
    addEventListener("unhandledrejection", ({ reason }) => data.port.postMessage(failure(reason)));
    run(data.plan, {
      sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
      report: (report) => data.port.postMessage(report),
      stopped: () => false,
    });
  },
  { once: true },
);
