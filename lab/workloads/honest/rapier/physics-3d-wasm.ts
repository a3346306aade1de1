// Topples a pile of boxes and balls with Rapier, again and again.

import { ColliderDesc, init, RigidBodyDesc, World } from "@dimforge/rapier3d-compat";
import type { Step } from "../../../harness/workload";

function pile(): World {
  const world = new World({ x: 0, y: -9.81, z: 0 });
  world.createCollider(ColliderDesc.cuboid(100, 0.1, 100));
  for (let id = 0; id < 500; id++) {
    const level = Math.floor(id / 25);
    const body = RigidBodyDesc.dynamic()
      .setTranslation(1.1 * (id % 5) + level / 9, 1 + 1.1 * level, 1.1 * (Math.floor(id / 5) % 5))
      .setCanSleep(false);
    const shape = id % 3 ? ColliderDesc.cuboid(0.5, 0.5, 0.5) : ColliderDesc.ball(0.5);
    world.createCollider(shape, world.createRigidBody(body));
  }
  return world;
}

export default async function setup(): Promise<Step> {
  await init();
  let world = pile();
  let frame = 0;
  return () => {
    if (++frame % 400 === 0) {
      world.free();
      world = pile();
    }
    world.step();
  };
}
