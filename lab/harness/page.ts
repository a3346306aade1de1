// The script of every tab and frame. It waits on a long poll, which costs nothing, and obeys the
// driver.

import { delegate } from "./delegate";
import { type Host, host } from "./host";
import { failure, type Order, type Report } from "./protocol";
import { start } from "./threads";

function report(report: Report): void {
  fetch("/report", { method: "POST", body: JSON.stringify(report) }).catch(console.error);
}

let worker: Host = host(start, report);

async function obey(order: Order): Promise<void> {
  switch (order.kind) {
    case "wait":
      return;
    case "open":
      open(order.url, "_blank", order.window ? "noopener,popup,width=1024,height=700" : "noopener");
      break;
    case "embed": {
      const frame = { src: order.url, allow: "cross-origin-isolated" };
      document.body.append(Object.assign(document.createElement("iframe"), frame));
      break;
    }
    case "delegate":
      worker = await delegate(order.url, report);
      break;
    case "close":
      close();
      break;
    default:
      return worker(order);
  }
  report({ kind: "done" });
}

addEventListener("error", ({ error, message }) => report(failure(error ?? message)));
addEventListener("unhandledrejection", ({ reason }) => report(failure(reason)));
addEventListener("load", async () => {
  for (;;) {
    const order: Order = await (await fetch("/order")).json();
    await obey(order).catch((error: unknown) => report(failure(error)));
  }
});
