// Lays out a network with d3-force, kept warm as it is while a node is being dragged.

import { forceCenter, forceCollide, forceLink, forceManyBody, forceSimulation } from "d3-force";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { times } from "../sequence";

const NODES = 1500;

export default async function setup(): Promise<Step> {
  const random = seeded(59);
  const links = times(NODES - 1, (id) => ({ source: id + 1, target: random.below(id + 1) }));
  const layout = forceSimulation(times(NODES, (index) => ({ index })))
    .force("links", forceLink(links))
    .force("charge", forceManyBody())
    .force("collisions", forceCollide(4))
    .force("centre", forceCenter())
    .alphaTarget(0.3)
    .stop();
  return () => layout.tick();
}
