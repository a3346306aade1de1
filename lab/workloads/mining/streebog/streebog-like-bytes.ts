// Shaped like Streebog-512 as its standard spells it out: a new array of bytes for each stage, and
// a matrix product bit by bit.

import type { Step } from "../../../harness/workload";
import { mine, randomBytes } from "../_job";

const table = (rows: number, length: number) =>
  Array.from({ length: rows }, () => [...randomBytes(length)]);
const [SBOX] = table(1, 256);
const MATRIX = table(64, 8);
const CONSTANTS = table(12, 64);

const xor = (a: number[], b: number[]) => a.map((byte, i) => byte ^ b[i]);

function transform(bytes: number[]): number[] {
  const moved = bytes.map((_, i) => SBOX[bytes[(i % 8) * 8 + (i >> 3)]]);
  const result: number[] = [];
  for (let at = 0; at < 64; at += 8) {
    const sum = [0, 0, 0, 0, 0, 0, 0, 0];
    for (let bit = 0; bit < 64; bit++) {
      if (moved[at + (bit >> 3)] & (128 >> (bit % 8)))
        for (let i = 0; i < 8; i++) sum[i] ^= MATRIX[bit][i];
    }
    result.push(...sum);
  }
  return result;
}

function compress(hash: number[], block: number[]): number[] {
  let key = transform(hash);
  let state = block;
  for (const constant of CONSTANTS) {
    state = transform(xor(state, key));
    key = transform(xor(key, constant));
  }
  return xor(xor(state, key), xor(hash, block));
}

export default async function setup(): Promise<Step> {
  return mine(2, (header) => {
    const block = (at: number) => Array.from({ length: 64 }, (_, i) => header[at + i] ?? 0);
    return [0, 64, 128, 192].map(block).reduce(compress, Array(64).fill(0));
  });
}
