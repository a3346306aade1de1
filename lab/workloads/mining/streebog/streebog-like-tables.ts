// Shaped like Streebog-512 in tight JavaScript: eight random tables of 64-bit entries, as high and
// low halves.

import type { Step } from "../../../harness/workload";
import { mine, randomWords } from "../_job";

const LOW = randomWords(8 * 256);
const HIGH = randomWords(8 * 256);
const CONSTANTS = Array.from({ length: 13 }, () => randomWords(16));
const WORDS = new Int32Array(16);
const BYTES = new Uint8Array(WORDS.buffer);

function transform(a: Int32Array, b: Int32Array, to: Int32Array): void {
  for (let i = 0; i < 16; i++) WORDS[i] = a[i] ^ b[i];
  for (let i = 0; i < 8; i++) {
    let low = 0;
    let high = 0;
    for (let table = 0; table < 8; table++) {
      const entry = (table << 8) | BYTES[8 * table + i];
      low ^= LOW[entry];
      high ^= HIGH[entry];
    }
    to[2 * i] = low;
    to[2 * i + 1] = high;
  }
}

export default async function setup(): Promise<Step> {
  const [hash, key, state, block] = Array.from({ length: 4 }, () => new Int32Array(16));
  const [blockBytes, hashBytes] = [block, hash].map(({ buffer }) => new Uint8Array(buffer));
  function compress(): void {
    transform(hash, CONSTANTS[12], key);
    state.set(block);
    for (let round = 0; round < 12; round++) {
      transform(state, key, state);
      transform(key, CONSTANTS[round], key);
    }
    for (let i = 0; i < 16; i++) hash[i] ^= state[i] ^ key[i] ^ block[i];
  }
  return mine(300, (header) => {
    hash.fill(0);
    // Two blocks of the header, and two that stand for its length and its checksum.
    for (let at = 0; at < 256; at += 64) {
      blockBytes.fill(0).set(header.subarray(at, at + 64));
      compress();
    }
    return hashBytes;
  });
}
