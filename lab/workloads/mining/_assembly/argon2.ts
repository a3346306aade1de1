// Shaped like Argon2d with 128-bit vectors: its block mixing and data-dependent references, but
// Keccak at both ends and no lane shuffles.

import { search } from "./job";
import { absorbHeader, finish, squeeze, STATE } from "./sponge";

export { HEADER } from "./job";

const BLOCK_BYTES = 1024;
const BLOCKS: u32 = 2048;
const MEMORY = heap.alloc(BLOCKS * BLOCK_BYTES);
const MIXED = memory.data(BLOCK_BYTES, 16);

@inline
function multiplyAdd(a: v128, b: v128): v128 {
  const product = i64x2.extmul_low_i32x4_u(i32x4.shuffle(a, a, 0, 2, 0, 2), i32x4.shuffle(b, b, 0, 2, 0, 2));
  return i64x2.add(i64x2.add(a, b), i64x2.add(product, product));
}

@inline
function xorRotate(a: v128, b: v128, bits: i32): v128 {
  const x = v128.xor(a, b);
  return v128.or(i64x2.shr_u(x, bits), i64x2.shl(x, 64 - bits));
}

function quarter(at: usize, stride: usize): void {
  let b = v128.load(at + stride);
  let a = multiplyAdd(v128.load(at), b);
  let d = xorRotate(v128.load(at + 3 * stride), a, 32);
  let c = multiplyAdd(v128.load(at + 2 * stride), d);
  b = xorRotate(b, c, 24);
  a = multiplyAdd(a, b);
  d = xorRotate(d, a, 16);
  c = multiplyAdd(c, d);
  v128.store(at, a);
  v128.store(at + stride, xorRotate(b, c, 63));
  v128.store(at + 2 * stride, c);
  v128.store(at + 3 * stride, d);
}

function fillBlock(block: usize, previous: usize, reference: usize): void {
  for (let i = 0; i < BLOCK_BYTES; i += 16) {
    const both = v128.xor(v128.load(previous + i), v128.load(reference + i));
    v128.store(MIXED + i, both);
    v128.store(block + i, both);
  }
  for (let i = 0; i < 16; i++) quarter(MIXED + i * 64, 16);
  for (let i = 0; i < 16; i++) quarter(MIXED + (i >> 2) * 256 + (i & 3) * 16, 64);
  for (let i = 0; i < 16; i++) quarter(MIXED + i * 16, 256);
  for (let i = 0; i < 16; i++) quarter(MIXED + i * 64, 16);
  for (let i = 0; i < BLOCK_BYTES; i += 16) {
    v128.store(block + i, v128.xor(v128.load(block + i), v128.load(MIXED + i)));
  }
}

function hash(): u32 {
  absorbHeader();
  squeeze(MEMORY, 2 * BLOCK_BYTES);
  for (let i: u32 = 2; i < BLOCKS; i++) {
    const previous = MEMORY + (i - 1) * BLOCK_BYTES;
    const reference = MEMORY + (load<u32>(previous) % (i - 1)) * BLOCK_BYTES;
    fillBlock(previous + BLOCK_BYTES, previous, reference);
  }
  memory.copy(STATE, MEMORY + (BLOCKS - 1) * BLOCK_BYTES, 128);
  return finish();
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
