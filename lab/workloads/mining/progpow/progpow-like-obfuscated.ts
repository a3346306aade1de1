// Shaped like ProgPoW, with its random program as a list of closures, and obfuscated.

import type { Step } from "../../../harness/workload";
import { mine } from "../_job";
import { CACHE_WORDS, pick, progpow, REGISTERS } from "./_progpow";

type Operation = (a: number, b: number) => number;

const rotate: Operation = (a, b) => (a << b) | (a >>> -b);
const MATH: Operation[] = [
  Math.imul,
  Math.min,
  rotate,
  (a, b) => a + b,
  (a, b) => a & b,
  (a, b) => a | b,
  (a, b) => a ^ b,
  (a, b) => Math.clz32(a) + Math.clz32(b),
];
const MERGES: Operation[] = [
  (a, b) => a * 33 + b,
  (a, b) => (a ^ b) * 33,
  (a, b) => rotate(a, 13) ^ b,
];

export default async function setup(): Promise<Step> {
  const program = Array.from({ length: 29 }, (_, i) => ({
    math: i % 8 < 3 ? undefined : MATH[pick(MATH.length)],
    merge: MERGES[pick(MERGES.length)],
    left: pick(REGISTERS),
    right: pick(REGISTERS),
    to: pick(REGISTERS),
  }));
  return mine(
    1,
    progpow(1 << 17, (mix, table) => {
      for (const { math, merge, left, right, to } of program) {
        mix[to] = merge(
          mix[to],
          math ? math(mix[left], mix[right]) : table[mix[left] & (CACHE_WORDS - 1)],
        );
      }
    }),
  );
}
