// Burns time by polling the calendar clock.

import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  return () => {
    const until = Date.now() + 20;
    let polls = 0;
    while (Date.now() < until) polls++;
    return polls;
  };
}
