// Follows neutrons through a layered shield by Woodcock tracking, and counts those that get out.

import { unit } from "./random";

const NEUTRONS = 10000;
const LAYERS = 8;
/** The largest cross-section of any layer. Flights are drawn as if every layer had it. */
const MAJORANT = 2.0;
const CROSS_SECTION = memory.data<f64>([0.4, 1.1, 2.0, 0.3, 0.3, 1.6, 0.8, 0.5]);
const ABSORBED = memory.data<f64>([0.01, 0.02, 0.08, 0.01, 0.01, 0.12, 0.03, 0.02]);

function getsThrough(): bool {
  let depth = 0.0;
  let cosine = 1.0;
  do {
    depth -= (cosine * Math.log(1 - unit())) / MAJORANT;
    if (depth < 0 || depth >= LAYERS) break;
    const layer = i32(depth) << 3;
    if (unit() * MAJORANT >= load<f64>(CROSS_SECTION + layer)) continue;
    if (unit() < load<f64>(ABSORBED + layer)) break;
    cosine = 2 * unit() - 1;
  } while (true);
  return depth >= LAYERS;
}

export function step(): u32 {
  let through: u32 = 0;
  for (let neutron = 0; neutron < NEUTRONS; neutron++) through += u32(getsThrough());
  return through;
}
