// Hands a page's work to a service worker, and keeps that alive.

import type { Host } from "./host";
import type { Report, Reporter } from "./protocol";
import type { Greeting } from "./service-worker";
import { Alarm } from "./sleep";

/** Browsers end a service worker that has had no event for 30 s, however busy it is. */
const KEEP_ALIVE_MS = 20_000;

async function keepAlive(worker: ServiceWorker): Promise<never> {
  const alarm = new Alarm();
  for (;;) {
    await alarm.sleep(KEEP_ALIVE_MS);
    worker.postMessage(null satisfies Greeting);
  }
}

export async function delegate(url: string, report: Reporter): Promise<Host> {
  await navigator.serviceWorker.register(url, { type: "module" });
  const { active } = await navigator.serviceWorker.ready;
  if (!active) throw new Error("the service worker did not start");
  const { port1, port2 } = new MessageChannel();
  const forward = ({ data }: MessageEvent<Report>): void => report(data);
  port1.onmessage = forward;
  navigator.serviceWorker.onmessage = forward;
  active.postMessage({ port: port2 } satisfies Greeting, [port2]);
  keepAlive(active);
  return (order) => port1.postMessage(order);
}
