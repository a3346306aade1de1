// Ways to wait.

export type Sleep = (ms: number) => Promise<unknown>;

export const byTimer: Sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** For the main thread, whose timers are slowed in the background. One sleep at a time. */
export class Alarm {
  private worker?: Worker;

  readonly sleep: Sleep = (ms) =>
    new Promise((resolve) => {
      this.worker ??= new Worker("/alarm.js");
      this.worker.onmessage = resolve;
      this.worker.postMessage(ms);
    });

  end(): void {
    this.worker?.terminate();
  }
}

/** Lets queued tasks run, without the minimum delay of a timer. */
export function yielder(): () => Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return () =>
    new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
}
