// A service worker that does a page's work. It may not import at run time, so the driver serves a
// script that imports one workload and passes it to `serve`.

import { host, type Stop } from "./host";
import { run } from "./loop";
import { failure, type HostOrder, type Plan, type Reporter } from "./protocol";
import { byTimer } from "./sleep";
import type { Setup } from "./workload";

/** The first message brings the port for orders and reports. The others only keep it alive. */
export type Greeting = { port: MessagePort } | null;

export function serve(setup: Setup): void {
  function start(plan: Plan, report: Reporter): Stop {
    let stopped = false;
    run(plan, { load: async () => setup, sleep: byTimer, report, stopped: () => stopped });
    return () => {
      stopped = true;
    };
  }

  let report: Reporter | undefined;
  addEventListener("unhandledrejection", ({ reason }) => report?.(failure(reason)));
  addEventListener("message", ({ data, source }: MessageEvent<Greeting>) => {
    if (data) {
      report = (news) => data.port.postMessage(news);
      const obey = host(start, report);
      data.port.onmessage = (order: MessageEvent<HostOrder>) => obey(order.data);
    } else if (!report) {
      source?.postMessage(failure("the browser restarted the service worker"));
    }
  });
}
