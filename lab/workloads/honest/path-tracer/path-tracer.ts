// Path-traces matt spheres under a sky, scattering rays with the Mulberry32 generator.

import type { Step } from "../../../harness/workload";
import { times } from "../sequence";

type Vector = { x: number; y: number; z: number };

const SIDE = 128;
const BOUNCES = 5;
const SPHERES = [
  { centre: { x: 0, y: -101, z: 4 }, radius: 100 },
  ...times(9, (id) => ({
    centre: { x: 1.2 * ((id % 3) - 1), y: -0.5, z: 3 + id / 3 },
    radius: 0.5,
  })),
];

const dot = (a: Vector, b: Vector) => a.x * b.x + a.y * b.y + a.z * b.z;
const along = (from: Vector, direction: Vector, distance: number): Vector => ({
  x: from.x + direction.x * distance,
  y: from.y + direction.y * distance,
  z: from.z + direction.z * distance,
});
const ORIGIN = { x: 0, y: 0, z: 0 };
const unit = (vector: Vector) => along(ORIGIN, vector, 1 / Math.sqrt(dot(vector, vector)));

let state = 1;
function jitter(): number {
  state = (state + 0x6d2b79f5) | 0;
  let bits = Math.imul(state ^ (state >>> 15), state | 1);
  bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
  return (bits ^ (bits >>> 14)) / 2 ** 31;
}

function light(from: Vector, direction: Vector, bounces: number): number {
  let nearest = Infinity;
  let struck: Vector | undefined;
  for (const { centre, radius } of SPHERES) {
    const offset = along(centre, from, -1);
    const closest = dot(offset, direction);
    const distance = closest - Math.sqrt(closest ** 2 - dot(offset, offset) + radius ** 2);
    if (distance > 1e-4 && distance < nearest) {
      nearest = distance;
      struck = centre;
    }
  }
  if (!struck) return 0.7 + 0.3 * direction.y;
  if (bounces === 0) return 0;
  const point = along(from, direction, nearest);
  const scatter = unit({ x: jitter(), y: jitter(), z: jitter() });
  return 0.6 * light(point, unit(along(unit(along(point, struck, -1)), scatter, 1)), bounces - 1);
}

export default async function setup(): Promise<Step> {
  const film = new Float64Array(SIDE * SIDE);
  return () => {
    for (let pixel = 0; pixel < film.length; pixel++) {
      const x = ((pixel % SIDE) + jitter() / 2) / SIDE - 0.5;
      const y = 0.3 - (Math.floor(pixel / SIDE) + jitter() / 2) / SIDE;
      film[pixel] += light(ORIGIN, unit({ x, y, z: 1 }), BOUNCES);
    }
  };
}
