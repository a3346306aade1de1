// The Keccak-f[1600] permutation, which many of the algorithms start and end with.

import { HEADER, HEADER_BYTES } from "./job";

export const STATE_BYTES = 200;
export const STATE = memory.data(STATE_BYTES, 16);
const RATE_BYTES = 136;
const MOVED = memory.data(STATE_BYTES, 16);
const ROUND_CONSTANTS = memory.data(24 * 8, 8);

for (let round = 0, lfsr = 1; round < 24; round++) {
  let constant: u64 = 0;
  for (let bit: u64 = 1; bit <= 64; bit <<= 1) {
    constant |= u64(lfsr & 1) << (bit - 1);
    lfsr = ((lfsr << 1) ^ ((lfsr >> 7) * 0x71)) & 0xff;
  }
  store<u64>(ROUND_CONSTANTS + round * 8, constant);
}

@inline
function lane(x: i32, y: i32): u64 {
  return load<u64>(STATE + (x + 5 * y) * 8);
}

@inline
function parity(x: i32): u64 {
  return lane(x, 0) ^ lane(x, 1) ^ lane(x, 2) ^ lane(x, 3) ^ lane(x, 4);
}

@inline
function move(x: i32, y: i32, theta: u64, bits: u64): void {
  store<u64>(MOVED + (y + 5 * ((2 * x + 3 * y) % 5)) * 8, rotl<u64>(lane(x, y) ^ theta, bits));
}

@inline
function moveColumn(x: i32, theta: u64, r0: u64, r1: u64, r2: u64, r3: u64, r4: u64): void {
  move(x, 0, theta, r0);
  move(x, 1, theta, r1);
  move(x, 2, theta, r2);
  move(x, 3, theta, r3);
  move(x, 4, theta, r4);
}

export function permute(): void {
  for (let round = 0; round < 24; round++) {
    const c0 = parity(0);
    const c1 = parity(1);
    const c2 = parity(2);
    const c3 = parity(3);
    const c4 = parity(4);
    moveColumn(0, c4 ^ rotl<u64>(c1, 1), 0, 36, 3, 41, 18);
    moveColumn(1, c0 ^ rotl<u64>(c2, 1), 1, 44, 10, 45, 2);
    moveColumn(2, c1 ^ rotl<u64>(c3, 1), 62, 6, 43, 15, 61);
    moveColumn(3, c2 ^ rotl<u64>(c4, 1), 28, 55, 25, 21, 56);
    moveColumn(4, c3 ^ rotl<u64>(c0, 1), 27, 20, 39, 8, 14);
    for (let row = 0; row < STATE_BYTES; row += 40) {
      const b0 = load<u64>(MOVED + row, 0);
      const b1 = load<u64>(MOVED + row, 8);
      const b2 = load<u64>(MOVED + row, 16);
      const b3 = load<u64>(MOVED + row, 24);
      const b4 = load<u64>(MOVED + row, 32);
      store<u64>(STATE + row, b0 ^ (~b1 & b2), 0);
      store<u64>(STATE + row, b1 ^ (~b2 & b3), 8);
      store<u64>(STATE + row, b2 ^ (~b3 & b4), 16);
      store<u64>(STATE + row, b3 ^ (~b4 & b0), 24);
      store<u64>(STATE + row, b4 ^ (~b0 & b1), 32);
    }
    store<u64>(STATE, lane(0, 0) ^ load<u64>(ROUND_CONSTANTS + round * 8));
  }
}

/** Leaves the Keccak-256 of the header at the start of the state. */
export function absorbHeader(): void {
  memory.fill(STATE, 0, STATE_BYTES);
  memory.copy(STATE, HEADER, HEADER_BYTES);
  store<u8>(STATE, 0x01, HEADER_BYTES);
  store<u8>(STATE, 0x80, RATE_BYTES - 1);
  permute();
}

/** Fills memory, a multiple of 128 bytes, from the state. */
export function squeeze(to: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 128) {
    memory.copy(to + at, STATE, 128);
    permute();
  }
}

/** Permutes once more, and returns the word to compare with the target. */
export function finish(): u32 {
  permute();
  return load<u32>(STATE);
}
