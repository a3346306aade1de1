// Keeps progress reports rare, because a real page would not send them.

import type { Plan, Reporter } from "./protocol";

/** Passes on the first progress at once, and then a sum at most every `plan.reportMs`. */
export function batched(plan: Plan, report: Reporter): Reporter {
  let steps = 0;
  let reported = -Infinity;
  return (news) => {
    if (news.kind !== "progress") return report(news);
    steps += news.steps;
    if (performance.now() - reported < plan.reportMs) return;
    reported = performance.now();
    report({ ...news, steps });
    steps = 0;
  };
}
