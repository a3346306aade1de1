// The script of every tab. It waits on a long poll, which costs nothing, and obeys the driver.

import { failure, type Order, type Report } from "./protocol";
import { type Stop, start } from "./threads";

let threads: Stop[] = [];
const ballast: ArrayBuffer[] = [];

function report(report: Report): Promise<unknown> {
  return fetch("/report", { method: "POST", body: JSON.stringify(report) }).catch(console.error);
}

function obey(order: Order): void {
  switch (order.kind) {
    case "open":
      open(order.url, "_blank", "noopener");
      break;
    case "grow":
      ballast.push(new Uint8Array(order.bytes).fill(1).buffer);
      break;
    case "shrink":
      // A quiet tab never collects garbage, so the memory has to be given back explicitly.
      for (const buffer of ballast.splice(0)) buffer.transfer?.(0);
      break;
    case "start":
      if (threads.length === 0) threads = start(order.plan, report);
      break;
    case "stop":
      for (const stop of threads.splice(0)) stop();
      break;
    case "close":
      close();
      break;
  }
}

addEventListener("error", ({ error, message }) => report(failure(error ?? message)));
addEventListener("unhandledrejection", ({ reason }) => report(failure(reason)));
addEventListener("load", async () => {
  for (;;) {
    const order: Order = await (await fetch("/order")).json();
    if (order.kind === "wait") continue;
    obey(order);
    await report({ kind: "done" });
  }
});
