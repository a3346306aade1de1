// BLAKE2s of four nonces at once, from a midstate.

import { get, IV, loadBlock, put, rotate, searchLanes, spread, WORDS } from "./lanes";

export { HEADER } from "./job";

const SIGMA = memory.data<u8>([
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
  14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3,
  11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4,
  7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8,
  9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13,
  2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9,
  12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11,
  13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10,
  6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5,
  10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0,
]);
const MIDSTATE = memory.data(8 * 16, 16);
const V = memory.data(16 * 16, 16);

@inline
function mix(i: i32, j: i32, k: i32, l: i32, order: usize): void {
  let a = i32x4.add(i32x4.add(get(V, i), get(V, j)), get(WORDS, load<u8>(order)));
  let d = v128.xor(get(V, l), a);
  d = i16x8.shuffle(d, d, 1, 0, 3, 2, 5, 4, 7, 6);
  let c = i32x4.add(get(V, k), d);
  const b = rotate(v128.xor(get(V, j), c), 12);
  a = i32x4.add(i32x4.add(a, b), get(WORDS, load<u8>(order, 1)));
  d = rotate(v128.xor(d, a), 8);
  c = i32x4.add(c, d);
  put(V, i, a);
  put(V, j, rotate(v128.xor(b, c), 7));
  put(V, k, c);
  put(V, l, d);
}

function compress(bytes: i32, last: bool): void {
  for (let i = 0; i < 8; i++) {
    put(V, i, get(MIDSTATE, i));
    put(V, i + 8, spread(IV, i));
  }
  put(V, 12, v128.xor(get(V, 12), i32x4.splat(bytes)));
  if (last) put(V, 14, v128.not(get(V, 14)));
  for (let order = SIGMA; order < SIGMA + 160; order += 16) {
    mix(0, 4, 8, 12, order);
    mix(1, 5, 9, 13, order + 2);
    mix(2, 6, 10, 14, order + 4);
    mix(3, 7, 11, 15, order + 6);
    mix(0, 5, 10, 15, order + 8);
    mix(1, 6, 11, 12, order + 10);
    mix(2, 7, 8, 13, order + 12);
    mix(3, 4, 9, 14, order + 14);
  }
}

function output(i: i32): v128 {
  return v128.xor(get(MIDSTATE, i), v128.xor(get(V, i), get(V, i + 8)));
}

function hash(nonces: v128): v128 {
  put(WORDS, 3, nonces);
  compress(80, true);
  return output(0);
}

export function prepare(): void {
  for (let i = 0; i < 8; i++) put(MIDSTATE, i, spread(IV, i));
  put(MIDSTATE, 0, v128.xor(get(MIDSTATE, 0), i32x4.splat(0x01010020)));
  loadBlock(0, 16, false);
  compress(64, false);
  for (let i = 0; i < 8; i++) put(MIDSTATE, i, output(i));
  loadBlock(16, 3, false);
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return searchLanes(first, count, target, hash);
}
