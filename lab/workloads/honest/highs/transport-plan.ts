// Finds the cheapest way to supply shops from depots with the HiGHS linear solver.

import loadHighs from "highs";
import wasm from "highs/runtime?url";
import type { Step } from "../../../harness/workload";
import { locatedAt } from "../asset";
import { seeded } from "../random";
import { cycle, times } from "../sequence";

const DEPOTS = 20;
const SHOPS = 60;

function problem(seed: number): string {
  const random = seeded(seed);
  const routes = times(DEPOTS, (depot) => times(SHOPS, (shop) => `x${depot}_${shop}`));
  return [
    "Minimize",
    routes
      .flat()
      .map((route) => `${1 + random.below(99)} ${route}`)
      .join(" + "),
    "Subject To",
    ...routes.map((outgoing) => `${outgoing.join(" + ")} <= 100`),
    ...times(
      SHOPS,
      (shop) => `${routes.map((from) => from[shop]).join(" + ")} >= ${20 + random.below(20)}`,
    ),
    "End",
  ].join("\n");
}

export default async function setup(): Promise<Step> {
  const highs = await loadHighs(locatedAt(wasm));
  const next = cycle(times(6, problem));
  return () => {
    const { Status } = highs.solve(next());
    if (Status !== "Optimal") throw new Error(`the solver ended with "${Status}"`);
  };
}
