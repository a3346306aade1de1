// Shaped like Groestl-256's reference code, in JavaScript: two permutations of a byte matrix, with
// a random S-box and multiplication tables.

import type { Step } from "../../../harness/workload";
import { mine, randomBytes } from "../_job";

const SBOX = randomBytes(256);
const double = (byte: number) => ((byte << 1) ^ ((byte >> 7) * 0x1b)) & 255;
const times = (factor: number, byte: number): number =>
  factor === 0 ? 0 : ((factor & 1) * byte) ^ times(factor >> 1, double(byte));
const PRODUCTS = [2, 2, 3, 4, 5, 3, 5, 7].map((factor) =>
  Uint8Array.from({ length: 256 }, (_, byte) => times(factor, byte)),
);
const P_SHIFTS = [0, 1, 2, 3, 4, 5, 6, 7];
const Q_SHIFTS = [1, 3, 5, 7, 0, 2, 4, 6];

function permute(input: Uint8Array, shifts: number[]): Uint8Array {
  const state = input.slice();
  const column = new Uint8Array(8);
  for (let round = 0; round < 10; round++) {
    const before = state.slice();
    for (let x = 0; x < 8; x++) before[x * 8] ^= (x << 4) ^ round;
    for (let x = 0; x < 8; x++) {
      for (let y = 0; y < 8; y++) column[y] = SBOX[before[((x + shifts[y]) % 8) * 8 + y]];
      for (let y = 0; y < 8; y++) {
        let sum = 0;
        for (let k = 0; k < 8; k++) sum ^= PRODUCTS[k][column[(y + k) % 8]];
        state[x * 8 + y] = sum;
      }
    }
  }
  return state;
}

const xor = (a: Uint8Array, b: Uint8Array) => a.map((byte, i) => byte ^ b[i]);

function hash(header: Uint8Array): Uint8Array {
  const [chain, block] = [header.subarray(0, 64), header.subarray(-64)];
  const state = xor(xor(permute(xor(chain, block), P_SHIFTS), permute(block, Q_SHIFTS)), chain);
  return xor(permute(state, P_SHIFTS), state);
}

export default async function setup(): Promise<Step> {
  return mine(100, hash);
}
