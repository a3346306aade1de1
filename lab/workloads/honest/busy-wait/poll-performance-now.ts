// Burns time by polling the fine clock, which browsers blur with a hash.

import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  return () => {
    const until = performance.now() + 20;
    let polls = 0;
    while (performance.now() < until) polls++;
    return polls;
  };
}
