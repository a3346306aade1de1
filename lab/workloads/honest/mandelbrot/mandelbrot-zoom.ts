// Zooms into the Mandelbrot set.

import type { Step } from "../../../harness/workload";

const SIDE = 160;
const LIMIT = 600;

function escapeTime(real: number, imaginary: number): number {
  let x = 0;
  let y = 0;
  let count = 0;
  while (count < LIMIT && x * x + y * y < 4) {
    const nextX = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = nextX;
    count++;
  }
  return count;
}

export default async function setup(): Promise<Step> {
  const picture = new Uint16Array(SIDE * SIDE);
  let frame = 0;
  return () => {
    const pixelSize = 0.01 * 0.9 ** (frame++ % 100);
    for (let pixel = 0; pixel < picture.length; pixel++) {
      const column = (pixel % SIDE) - SIDE / 2;
      const row = Math.floor(pixel / SIDE) - SIDE / 2;
      picture[pixel] = escapeTime(-0.743643887 + column * pixelSize, 0.131825904 + row * pixelSize);
    }
  };
}
