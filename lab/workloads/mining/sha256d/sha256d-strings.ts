// Double SHA-256 as a beginner writes it: hexadecimal strings, growing arrays and small helpers.

import type { Step } from "../../../harness/workload";
import { mine } from "../_job";
import { IV256, K256 } from "../_sha2-constants";

const add = (...words: number[]) => words.reduce((sum, word) => (sum + word) >>> 0, 0);
const rotations = (x: number, ...counts: number[]) =>
  counts.reduce((all, bits) => all ^ ((x >>> bits) | (x << (32 - bits))), 0);
const hex = (value: number, digits: number) => value.toString(16).padStart(digits, "0");

function sha256(message: string): string {
  let padded = `${message}80`;
  while (padded.length % 128 !== 112) padded += "00";
  padded += hex(message.length * 4, 16);

  let state = IV256;
  for (const block of padded.match(/.{128}/g) ?? []) {
    const w = (block.match(/.{8}/g) ?? []).map((word) => Number.parseInt(word, 16));
    for (let i = 16; i < 64; i++) {
      const s0 = rotations(w[i - 15], 7, 18) ^ (w[i - 15] >>> 3);
      const s1 = rotations(w[i - 2], 17, 19) ^ (w[i - 2] >>> 10);
      w.push(add(w[i - 16], s0, w[i - 7], s1));
    }
    const mixed = w.reduce(([a, b, c, d, e, f, g, h], word, i) => {
      const t = add(h, rotations(e, 6, 11, 25), (e & f) ^ (~e & g), K256[i], word);
      const majority = (a & b) ^ (a & c) ^ (b & c);
      return [add(t, rotations(a, 2, 13, 22), majority), a, b, c, add(d, t), e, f, g];
    }, state);
    state = state.map((word, i) => add(word, mixed[i]));
  }
  return state.map((word) => hex(word, 8)).join("");
}

export default async function setup(): Promise<Step> {
  return mine(100, (header) => sha256(sha256(Array.from(header, (byte) => hex(byte, 2)).join(""))));
}
