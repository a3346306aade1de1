// Shaped like HeavyHash: the nibbles of a Keccak hash are multiplied by the job's 64 x 64 matrix,
// then hashed again.

import { search } from "./job";
import { absorbHeader, finish, squeeze, STATE } from "./sponge";

export { HEADER } from "./job";

const SIZE = 64;
const MATRIX = memory.data(SIZE * SIZE, 16);
const VECTOR = memory.data(SIZE, 16);

export function prepare(): void {
  absorbHeader();
  squeeze(MATRIX, SIZE * SIZE);
  for (let i = 0; i < SIZE * SIZE; i++) store<u8>(MATRIX + i, load<u8>(MATRIX + i) & 15);
}

function product(row: i32): u32 {
  let sum: u32 = 0;
  for (let i = 0; i < SIZE; i++) sum += u32(load<u8>(MATRIX + row * SIZE + i)) * load<u8>(VECTOR + i);
  return sum >> 10;
}

function hash(): u32 {
  absorbHeader();
  for (let i = 0; i < SIZE / 2; i++) {
    store<u8>(VECTOR + 2 * i, load<u8>(STATE + i) >> 4);
    store<u8>(VECTOR + 2 * i, load<u8>(STATE + i) & 15, 1);
  }
  for (let i = 0; i < SIZE / 2; i++) {
    store<u8>(STATE + i, load<u8>(STATE + i) ^ ((product(2 * i) << 4) | product(2 * i + 1)));
  }
  return finish();
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
