// Shaped like CryptoNight in tight JavaScript: table rounds and multiplications on a walk over 512
// KiB, with random tables and 32-bit products.

import { keccak512 } from "js-sha3";
import type { Step } from "../../../harness/workload";
import { mine, randomBytes } from "../_job";

const PAD_WORDS = 1 << 17;
const MASK = PAD_WORDS - 4;
const pad = new Int32Array(PAD_WORDS);
const tables = new Int32Array(randomBytes(4096).buffer);

function column(a: number, b: number, c: number, d: number): number {
  return (
    tables[a & 255] ^
    tables[256 + ((b >>> 8) & 255)] ^
    tables[512 + ((c >>> 16) & 255)] ^
    tables[768 + (d >>> 24)]
  );
}

function encrypt(from: number, to: number, key: Int32Array): void {
  const a = pad[from];
  const b = pad[from + 1];
  const c = pad[from + 2];
  const d = pad[from + 3];
  pad[to] = column(a, b, c, d) ^ key[0];
  pad[to + 1] = column(b, c, d, a) ^ key[1];
  pad[to + 2] = column(c, d, a, b) ^ key[2];
  pad[to + 3] = column(d, a, b, c) ^ key[3];
}

function hash(header: Uint8Array): number[] {
  const state = new Int32Array(keccak512.arrayBuffer(header));
  pad.set(state);
  for (let at = state.length; at < PAD_WORDS; at += 4) encrypt(at - state.length, at, state);
  for (let i = 0; i < PAD_WORDS; i++) {
    const first = state[0] & MASK;
    encrypt(first, first, state);
    const second = pad[first] & MASK;
    for (let j = 0; j < 4; j++) {
      const c = pad[first + j];
      const d = pad[second + j];
      const sum = (state[j] + Math.imul(c, d)) | 0;
      pad[first + j] = c ^ state[4 + j];
      pad[second + j] = sum;
      state[j] = sum ^ d;
      state[4 + j] = c;
    }
  }
  return keccak512.array(state.buffer);
}

export default async function setup(): Promise<Step> {
  return mine(1, hash);
}
