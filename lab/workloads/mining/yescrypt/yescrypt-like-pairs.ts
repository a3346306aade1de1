// Shaped like yespower over 1 MiB, in tight JavaScript: pwxform's 64-bit products are made from
// pairs of 32-bit words.

import { sha256 } from "@noble/hashes/sha2";
import type { Step } from "../../../harness/workload";
import { mine, randomWords } from "../_job";

const BLOCKS = 1024;
const BLOCK_WORDS = 256;
const BOX_WORDS = 1024;

function pwxform(x: Int32Array, at: number, boxes: Int32Array): void {
  for (let round = 0; round < 3; round++) {
    for (let lane = at; lane < at + 16; lane += 2) {
      const a = x[lane];
      const b = x[lane + 1];
      const first = a & (BOX_WORDS - 2);
      const second = BOX_WORDS + (b & (BOX_WORDS - 2));
      const middle =
        (Math.imul(a >>> 16, b & 0xffff) + (Math.imul(a & 0xffff, b & 0xffff) >>> 16)) | 0;
      const carry = (Math.imul(a & 0xffff, b >>> 16) + (middle & 0xffff)) >>> 16;
      const high = Math.imul(a >>> 16, b >>> 16) + (middle >>> 16) + carry;
      const low = (Math.imul(a, b) + boxes[first]) | 0;
      const overflow = low >>> 0 < boxes[first] >>> 0 ? 1 : 0;
      x[lane] = low ^ boxes[second];
      x[lane + 1] = (high + boxes[first + 1] + overflow) ^ boxes[second + 1];
    }
  }
}

function mixBlock(x: Int32Array, boxes: Int32Array): void {
  for (let at = 0; at < BLOCK_WORDS; at += 16) {
    for (let i = at; i < at + 16; i++) x[i] ^= x[(i - 16) & (BLOCK_WORDS - 1)];
    pwxform(x, at, boxes);
  }
  // In place of Salsa20/2, which spreads the lanes of the last 64 bytes over each other.
  const last = BLOCK_WORDS - 16;
  for (let i = 0; i < 32; i++) {
    const sum = (x[last + ((i + 15) & 15)] + x[last + ((i + 11) & 15)]) | 0;
    x[last + (i & 15)] ^= (sum << 7) | (sum >>> 25);
  }
}

export default async function setup(): Promise<Step> {
  const boxes = randomWords(2 * BOX_WORDS);
  const memory = new Int32Array(BLOCKS * BLOCK_WORDS);
  const block = new Int32Array(BLOCK_WORDS);
  const bytes = new Uint8Array(block.buffer);
  return mine(1, (header) => {
    const seed = sha256(header);
    for (let i = 0; i < bytes.length; i++) bytes[i] = seed[i & 31] + (i >> 5);
    for (let i = 0; i < (BLOCKS * 4) / 3; i++) {
      const earlier = ((block[BLOCK_WORDS - 16] >>> 0) % Math.min(i + 1, BLOCKS)) * BLOCK_WORDS;
      if (i < BLOCKS) memory.set(block, i * BLOCK_WORDS);
      if (i > 1) for (let k = 0; k < BLOCK_WORDS; k++) block[k] ^= memory[earlier + k];
      mixBlock(block, boxes);
    }
    return sha256(bytes);
  });
}
