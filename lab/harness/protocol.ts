// What a page and the driver say to each other. The other side is driver/src/protocol.rs.

/** How to run a workload. */
export interface Plan {
  workload: string;
  /** The part of its time that each thread spends working. */
  share: number;
  workers: number;
  mainThread: boolean;
}

export type Order =
  | { kind: "wait" }
  | { kind: "open"; url: string }
  | { kind: "grow"; bytes: number }
  | { kind: "shrink" }
  | { kind: "start"; plan: Plan }
  | { kind: "stop" }
  | { kind: "close" };

export type Report =
  { kind: "done" } | { kind: "progress"; steps: number } | { kind: "failed"; error: string };

export function failure(error: unknown): Report {
  const stack = error instanceof Error ? `\n${error.stack}` : "";
  return { kind: "failed", error: `${error}${stack}` };
}
