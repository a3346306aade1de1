// Carries out orders in the process that does the work.

import type { HostOrder, Plan, Reporter, Role } from "./protocol";

export type Stop = () => void;
export type Host = (order: HostOrder) => void;

export function host(start: (plan: Plan, report: Reporter) => Stop, report: Reporter): Host {
  const running = new Map<Role, Stop>();
  const ballast: ArrayBuffer[] = [];

  function stop(role: Role): void {
    running.get(role)?.();
    running.delete(role);
  }

  function begin(plan: Plan): void {
    if (running.has(plan.role)) return;
    const reporter: Reporter = (news) => {
      if (plan.replaces) stop("companion");
      report(news);
    };
    running.set(plan.role, start(plan, reporter));
  }

  return (order) => {
    switch (order.kind) {
      case "grow":
        ballast.push(new Uint8Array(order.bytes).fill(1).buffer);
        break;
      case "shrink":
        // A quiet tab never collects garbage, so the memory has to be given back explicitly.
        for (const buffer of ballast.splice(0)) buffer.transfer?.(0);
        break;
      case "start":
        begin(order.plan);
        break;
      case "stop":
        for (const role of running.keys()) stop(role);
        break;
    }
    report({ kind: "done" });
  };
}
