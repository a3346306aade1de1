// Shakes a box of polygons with Matter.js.

import Matter from "matter-js";
import type { Step } from "../../../harness/workload";
import { times } from "../sequence";

const { Bodies, Composite, Engine } = Matter;

export default async function setup(): Promise<Step> {
  const engine = Engine.create();
  const walls = [
    [400, -100],
    [400, 900],
    [-100, 400],
    [900, 400],
  ].map(([x, y]) =>
    Bodies.rectangle(x, y, x === 400 ? 1200 : 200, x === 400 ? 200 : 1200, { isStatic: true }),
  );
  const pieces = times(400, (id) =>
    Bodies.polygon(30 + 38 * (id % 20), 30 + 38 * Math.floor(id / 20), 3 + (id % 5), 15),
  );
  Composite.add(engine.world, [...walls, ...pieces]);
  return () => {
    const tilt = engine.timing.timestamp / 2000;
    Object.assign(engine.gravity, { x: Math.sin(tilt), y: Math.cos(tilt) });
    Engine.update(engine, 1000 / 60);
  };
}
