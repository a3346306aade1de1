// Generates endless terrain from octaves of value noise, scrambling coordinates for each height.

import type { Step } from "../../../harness/workload";

const CHUNK = 192;
const OCTAVES = 6;

function latticeHeight(x: number, y: number): number {
  let bits = (Math.imul(x, 374761393) + Math.imul(y, 668265263)) | 0;
  bits = Math.imul(bits ^ (bits >>> 13), 1274126177);
  return (bits ^ (bits >>> 16)) / 2 ** 31;
}

function ease(from: number, to: number, part: number): number {
  return from + (to - from) * part * part * (3 - 2 * part);
}

function noise(x: number, y: number): number {
  const west = Math.floor(x);
  const north = Math.floor(y);
  return ease(
    ease(latticeHeight(west, north), latticeHeight(west + 1, north), x - west),
    ease(latticeHeight(west, north + 1), latticeHeight(west + 1, north + 1), x - west),
    y - north,
  );
}

export default async function setup(): Promise<Step> {
  const heights = new Float32Array(CHUNK * CHUNK);
  let origin = 0;
  return () => {
    origin += CHUNK;
    for (let index = 0; index < heights.length; index++) {
      const x = (origin + (index % CHUNK)) / 64;
      const y = Math.floor(index / CHUNK) / 64;
      let height = 0;
      for (let scale = 1; scale < 1 << OCTAVES; scale *= 2)
        height += noise(x * scale, y * scale) / scale;
      heights[index] = height;
    }
  };
}
