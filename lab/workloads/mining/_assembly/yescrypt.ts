// Shaped like yescrypt: scrypt's two passes over memory, mixing with 128-bit multiplications and
// look-ups in small S-boxes.

import { search } from "./job";
import { absorbHeader, finish, squeeze, STATE } from "./sponge";

export { HEADER } from "./job";

const BLOCK_BYTES = 1024;
const BLOCKS: u32 = 2048;
const BOX_BYTES = 4096;
const MEMORY = heap.alloc(BLOCKS * BLOCK_BYTES);
const BOXES = memory.data(2 * BOX_BYTES, 16);
const BLOCK = memory.data(BLOCK_BYTES, 16);

@inline
function transform(x: v128): v128 {
  const index = i64x2.extract_lane(x, 0);
  const product = i64x2.extmul_low_i32x4_u(i32x4.shuffle(x, x, 0, 2, 0, 2), i32x4.shuffle(x, x, 1, 3, 1, 3));
  const added = v128.load(BOXES + (u32(index) & (BOX_BYTES - 16)));
  const flipped = v128.load(BOXES + (u32(index >> 32) & (BOX_BYTES - 16)), BOX_BYTES);
  return v128.xor(i64x2.add(product, added), flipped);
}

/** Mixes another block into the working one, and leaves the result in `to` as well. */
function mix(other: usize, to: usize): void {
  let a = v128.load(BLOCK, BLOCK_BYTES - 32);
  let b = v128.load(BLOCK, BLOCK_BYTES - 16);
  for (let i = 0; i < BLOCK_BYTES; i += 32) {
    a = v128.xor(a, v128.xor(v128.load(BLOCK + i), v128.load(other + i)));
    b = v128.xor(b, v128.xor(v128.load(BLOCK + i, 16), v128.load(other + i, 16)));
    for (let round = 0; round < 6; round++) {
      a = transform(a);
      b = transform(b);
    }
    v128.store(BLOCK + i, b);
    v128.store(BLOCK + i, a, 16);
  }
  memory.copy(to, BLOCK, BLOCK_BYTES);
}

function pick(among: u32): usize {
  return MEMORY + (load<u32>(BLOCK, BLOCK_BYTES - 16) % among) * BLOCK_BYTES;
}

function hash(): u32 {
  absorbHeader();
  squeeze(BOXES, 2 * BOX_BYTES);
  squeeze(BLOCK, BLOCK_BYTES);
  squeeze(MEMORY, BLOCK_BYTES);
  for (let i: u32 = 1; i < BLOCKS; i++) mix(pick(i), MEMORY + i * BLOCK_BYTES);
  for (let i: u32 = 0; i < BLOCKS / 3; i++) mix(pick(BLOCKS), pick(BLOCKS));
  memory.copy(STATE, BLOCK + BLOCK_BYTES - 128, 128);
  return finish();
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
