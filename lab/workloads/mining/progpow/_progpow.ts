// Shaped like ProgPoW and KawPow, apart from the random program, which each page runs in its own way.

import { keccak_256 } from "@noble/hashes/sha3";
import { fnv } from "../_fnv";
import { randomWords } from "../_job";

const LANES = 16;
export const REGISTERS = 32;
export const CACHE_WORDS = 4096;

/** Runs on one lane's registers. The cache is the start of the table. */
export type Program = (mix: Int32Array, table: Int32Array) => void;

export const pick = (count: number): number => Math.floor(Math.random() * count);

export function progpow(tableWords: number, program: Program): (header: Uint8Array) => Uint8Array {
  const table = randomWords(tableWords);
  const lanes = Array.from({ length: LANES }, () => new Int32Array(REGISTERS));
  const digest = new Int32Array(LANES);
  return (header) => {
    const seed = new Int32Array(keccak_256(header).buffer);
    let word = 0;
    for (const mix of lanes) {
      for (let i = 0; i < REGISTERS; i++) {
        word = fnv(word, seed[i & 7]);
        mix[i] = word;
      }
    }
    for (let round = 0; round < 64; round++) {
      let at = lanes[round % LANES][0] & (tableWords - 4 * LANES);
      for (const mix of lanes) {
        program(mix, table);
        for (let i = 0; i < 4; i++) mix[i] = Math.imul(mix[i], 33) + table[at++];
      }
    }
    for (let i = 0; i < LANES; i++) digest[i] = lanes[i].reduce(fnv);
    return keccak_256(new Uint8Array(digest.buffer));
  };
}
