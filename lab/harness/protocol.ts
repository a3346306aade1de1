// What a page and the driver say to each other. The other side is driver/src/protocol.rs.

/** A tab runs the workload under test, and perhaps a companion beside it. */
export type Role = "subject" | "companion";

/** How to run a workload. */
export interface Plan {
  workload: string;
  role: Role;
  /** The part of its time that each thread spends working. */
  share: number;
  workers: number;
  mainThread: boolean;
  jittered: boolean;
  /** After this long, a worker makes way for a new one. */
  lifetimeMs: number | null;
  pulse: { workMs: number; restMs: number } | null;
  /** Its first step ends the companion. */
  replaces: boolean;
  reportMs: number;
}

/** An order for whatever does the work: a page, a frame or a service worker. */
export type HostOrder =
  | { kind: "grow"; bytes: number }
  | { kind: "shrink" }
  | { kind: "start"; plan: Plan }
  | { kind: "stop" };

export type Order =
  | HostOrder
  | { kind: "wait" }
  | { kind: "open"; url: string; window: boolean }
  | { kind: "embed"; url: string }
  | { kind: "delegate"; url: string }
  | { kind: "close" };

export type Report =
  | { kind: "done" }
  | { kind: "progress"; role: Role; steps: number }
  | { kind: "failed"; error: string };

export type Reporter = (report: Report) => void;

export function failure(error: unknown): Report {
  const stack = error instanceof Error ? `\n${error.stack}` : "";
  return { kind: "failed", error: `${error}${stack}` };
}
