// Grows bond-percolation clusters at the cubic lattice's threshold, drawing each bond as it is met.

import { splitMix } from "./random";

const SIDE: u32 = 64;
const SITES: u32 = SIDE * SIDE * SIDE;
/** A bond is open with probability 0.2488. */
const OPEN: u64 = 0x3fb15b573eab3680;
const WET = heap.alloc(SITES / 8);
const QUEUE = heap.alloc(SITES * 4);
let size: u32 = 0;

/** Adds a site to the cluster unless it is there. The lattice has helical boundaries. */
function wet(place: u32): void {
  const site = place & (SITES - 1);
  const word = WET + ((site >> 6) << 3);
  const bit = u64(1) << u64(site & 63);
  if (load<u64>(word) & bit) return;
  store<u64>(word, load<u64>(word) | bit);
  store<u32>(QUEUE + (size++ << 2), site);
}

function grow(): void {
  size = 0;
  wet(0);
  for (let next: u32 = 0; next < size; next++) {
    const site = load<u32>(QUEUE + (next << 2));
    for (let stride: u32 = 1; stride < SITES; stride *= SIDE) {
      if (splitMix() < OPEN) wet(site + stride);
      if (splitMix() < OPEN) wet(site - stride);
    }
  }
  for (let i: u32 = 0; i < size; i++) store<u8>(WET + (load<u32>(QUEUE + (i << 2)) >> 3), 0);
}

/** Returns the mean size of a cluster. */
export function step(): u32 {
  let sites: u32 = 0;
  let clusters: u32 = 0;
  for (; sites < 100000; clusters++) {
    grow();
    sites += size;
  }
  return sites / clusters;
}
