// SHA-512 in careless JavaScript, with a BigInt for every word.

import type { Step } from "../../../harness/workload";
import { mine } from "../_job";
import { IV512, K512 } from "../_sha2-constants";

const MASK = (1n << 64n) - 1n;

const rotate = (x: bigint, bits: bigint) => ((x >> bits) | (x << (64n - bits))) & MASK;

/** The message has to fit in one block. */
function sha512(message: Uint8Array): string {
  const block = new Uint8Array(128);
  block.set([...message, 0x80]);
  const view = new DataView(block.buffer);
  view.setUint32(124, message.length * 8);
  const w = Array.from({ length: 16 }, (_, i) => view.getBigUint64(i * 8));
  for (let i = 16; i < 80; i++) {
    const s0 = rotate(w[i - 15], 1n) ^ rotate(w[i - 15], 8n) ^ (w[i - 15] >> 7n);
    const s1 = rotate(w[i - 2], 19n) ^ rotate(w[i - 2], 61n) ^ (w[i - 2] >> 6n);
    w.push((w[i - 16] + s0 + w[i - 7] + s1) & MASK);
  }
  let state = IV512;
  for (let i = 0; i < 80; i++) {
    const [a, b, c, d, e, f, g, h] = state;
    const s1 = rotate(e, 14n) ^ rotate(e, 18n) ^ rotate(e, 41n);
    const s0 = rotate(a, 28n) ^ rotate(a, 34n) ^ rotate(a, 39n);
    const t = h + s1 + ((e & f) ^ (~e & g)) + K512[i] + w[i];
    state = [(t + s0 + ((a & b) ^ (a & c) ^ (b & c))) & MASK, a, b, c, (d + t) & MASK, e, f, g];
  }
  return state.map((word, i) => ((word + IV512[i]) & MASK).toString(16).padStart(16, "0")).join("");
}

export default async function setup(): Promise<Step> {
  return mine(50, sha512);
}
