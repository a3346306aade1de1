// Finds the best match for short DNA reads with Myers's bit-parallel edit distance.

import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { cycle, times } from "../sequence";

const READ_LENGTH = 32;

function bestDistance(read: Uint8Array, genome: Uint8Array): number {
  const positionsOf = new Int32Array(4);
  for (const [position, base] of read.entries()) positionsOf[base] |= 1 << position;
  let plus = -1;
  let minus = 0;
  let distance = READ_LENGTH;
  let best = distance;
  for (let index = 0; index < genome.length; index++) {
    const equal = positionsOf[genome[index]];
    const vertical = equal | minus;
    const horizontal = (((equal & plus) + plus) ^ plus) | equal;
    const up = minus | ~(horizontal | plus);
    const down = plus & horizontal;
    distance += (up >>> 31) - (down >>> 31);
    plus = (down << 1) | ~(vertical | (up << 1));
    minus = (up << 1) & vertical;
    if (distance < best) best = distance;
  }
  return best;
}

export default async function setup(): Promise<Step> {
  const random = seeded(44);
  const bases = (length: number) => Uint8Array.from({ length }, () => random.below(4));
  const genome = bases(1_000_000);
  const read = cycle(times(64, () => bases(READ_LENGTH)));
  return () => bestDistance(read(), genome);
}
