// Turns the objects of a three.js scene and casts rays into it, as picking with a pointer does.

import { Mesh, Raycaster, Scene, TorusKnotGeometry, Vector3 } from "three";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { times } from "../sequence";

export default async function setup(): Promise<Step> {
  const random = seeded(57);
  const place = () => new Vector3(random.unit(), random.unit(), random.unit()).multiplyScalar(30);
  const knot = new TorusKnotGeometry();
  const scene = new Scene().add(...times(500, () => new Mesh(knot)));
  for (const mesh of scene.children) mesh.position.copy(place());
  const eye = new Vector3(-10, -10, -10);
  return () => {
    for (const mesh of scene.children) mesh.rotateX(0.01).rotateY(0.02);
    scene.updateMatrixWorld();
    return times(10, () => new Raycaster(eye, place().sub(eye).normalize()).intersectObject(scene));
  };
}
