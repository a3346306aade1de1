// For miners that hash four nonces at once, one in each lane of a vector.

import { HEADER } from "./job";

/** The sixteen message words of a block, with room for SHA-256's schedule. */
export const WORDS = memory.data(64 * 16, 16);

/** The initial state of both SHA-256 and BLAKE2s. */
export const IV = memory.data<u32>([
  0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
]);

@inline
export function get(vectors: usize, i: i32): v128 {
  return v128.load(vectors + (i << 4));
}

@inline
export function put(vectors: usize, i: i32, value: v128): void {
  v128.store(vectors + (i << 4), value);
}

/** Word `i` of an array, in every lane. */
@inline
export function spread(words: usize, i: i32): v128 {
  return v128.load_splat<u32>(words + (i << 2));
}

@inline
export function rotate(x: v128, bits: i32): v128 {
  return v128.or(i32x4.shr_u(x, bits), i32x4.shl(x, 32 - bits));
}

/** Loads `count` words of the header as a block, padded with zeros. */
export function loadBlock(from: i32, count: i32, bigEndian: bool): void {
  for (let i = 0; i < 16; i++) {
    const word = i < count ? load<u32>(HEADER + ((from + i) << 2)) : 0;
    put(WORDS, i, i32x4.splat(bigEndian ? bswap(word) : word));
  }
}

/** Counts the nonces whose hash is below the target. `count` is a multiple of four. */
export function searchLanes(first: u32, count: u32, target: u32, hash: (nonces: v128) => v128): u32 {
  let shares: u32 = 0;
  for (let i: u32 = 0; i < count; i += 4) {
    const words = hash(i32x4.add(i32x4.splat(first + i), i32x4(0, 1, 2, 3)));
    shares += popcnt(i32x4.bitmask(i32x4.lt_u(words, i32x4.splat(target))));
  }
  return shares;
}
