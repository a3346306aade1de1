// Keeps a drifting point cloud in Z-order, as a renderer does before it rebuilds its bounding tree.

import { fillRandom } from "./random";

const POINTS: u32 = 1 << 16;
const BYTES: u32 = 8 * POINTS;
const CODES = heap.alloc(BYTES);
const SPARE = heap.alloc(BYTES);
const DIGIT_BITS: u64 = 11;
const BUCKETS: u32 = 1 << 11;
const OFFSETS = heap.alloc(4 * BUCKETS);
fillRandom(CODES, BYTES);

/** Moves each of the low 21 bits to three times its place. */
function spread(x: u64): u64 {
  x &= 0x1fffff;
  x = (x | (x << 32)) & 0x1f00000000ffff;
  x = (x | (x << 16)) & 0x1f0000ff0000ff;
  x = (x | (x << 8)) & 0x100f00f00f00f00f;
  x = (x | (x << 4)) & 0x10c30c30c30c30c3;
  return (x | (x << 2)) & 0x1249249249249249;
}

function gather(x: u64): u64 {
  x &= 0x1249249249249249;
  x = (x ^ (x >> 2)) & 0x10c30c30c30c30c3;
  x = (x ^ (x >> 4)) & 0x100f00f00f00f00f;
  x = (x ^ (x >> 8)) & 0x1f0000ff0000ff;
  x = (x ^ (x >> 16)) & 0x1f00000000ffff;
  return (x ^ (x >> 32)) & 0x1fffff;
}

function bucket(code: u64, shift: u64): usize {
  return OFFSETS + 4 * (u32(code >> shift) & (BUCKETS - 1));
}

function sortByDigit(from: usize, to: usize, shift: u64): void {
  memory.fill(OFFSETS, 0, 4 * BUCKETS);
  for (let at = from; at < from + BYTES; at += 8) {
    const slot = bucket(load<u64>(at), shift);
    store<u32>(slot, load<u32>(slot) + 8);
  }
  let offset: u32 = 0;
  for (let slot = OFFSETS; slot < OFFSETS + 4 * BUCKETS; slot += 4) {
    const size = load<u32>(slot);
    store<u32>(slot, offset);
    offset += size;
  }
  for (let at = from; at < from + BYTES; at += 8) {
    const slot = bucket(load<u64>(at), shift);
    store<u64>(to + load<u32>(slot), load<u64>(at));
    store<u32>(slot, load<u32>(slot) + 8);
  }
}

function frame(): void {
  for (let at = CODES; at < CODES + BYTES; at += 8) {
    const code = load<u64>(at);
    const z = gather(code >> 2);
    const y = gather(code >> 1) + (z >> 7);
    const x = gather(code) + (y >> 6);
    store<u64>(at, spread(x) | (spread(y) << 1) | (spread(z + 999) << 2));
  }
  // The top 22 of the 63 bits are enough to tell nearly all of the points apart.
  sortByDigit(CODES, SPARE, 63 - 2 * DIGIT_BITS);
  sortByDigit(SPARE, CODES, 63 - DIGIT_BITS);
}

export function step(): void {
  for (let i = 0; i < 4; i++) frame();
}
