// Drops boxes and balls on a floor with cannon-es, lifting one back up on every frame.

import { Body, Box, Plane, Sphere, Vec3, World } from "cannon-es";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { cycle, times } from "../sequence";

export default async function setup(): Promise<Step> {
  const random = seeded(27);
  const world = new World({ gravity: new Vec3(0, 0, -9.81) });
  world.addBody(new Body({ shape: new Plane() }));
  const lift = (body: Body) => {
    body.position.set(8 * random.unit(), 8 * random.unit(), 1 + 4 * random.unit());
    body.velocity.setZero();
  };
  const bodies = times(
    150,
    (id) =>
      new Body({ mass: 1, shape: id % 2 ? new Sphere(0.5) : new Box(new Vec3(0.4, 0.4, 0.4)) }),
  );
  for (const body of bodies) {
    lift(body);
    world.addBody(body);
  }
  const next = cycle(bodies);
  return () => {
    lift(next());
    world.step(1 / 60);
  };
}
