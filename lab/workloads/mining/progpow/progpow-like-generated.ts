// Shaped like ProgPoW, with its random program turned into straight JavaScript for the JIT.

import type { Step } from "../../../harness/workload";
import { mine } from "../_job";
import { CACHE_WORDS, type Program, pick, progpow, REGISTERS } from "./_progpow";

const MATH = [
  "a + b",
  "Math.imul(a, b)",
  "((a >>> 0) * (b >>> 0)) / 4294967296",
  "Math.min(a >>> 0, b >>> 0)",
  "(a << b) | (a >>> -b)",
  "(a >>> b) | (a << -b)",
  "a & b",
  "a | b",
  "a ^ b",
  "Math.clz32(a) + Math.clz32(b)",
];

const register = () => `mix[${pick(REGISTERS)}]`;

function merge(value: string): string {
  const bits = 1 + pick(31);
  const to = register();
  const ways = [
    "Math.imul(a, 33) + b",
    "Math.imul(a ^ b, 33)",
    `((a << ${bits}) | (a >>> ${32 - bits})) ^ b`,
  ];
  return `b = (${value}) | 0; a = ${to}; ${to} = ${ways[pick(ways.length)]};`;
}

export default async function setup(): Promise<Step> {
  const lines = Array.from({ length: 18 }, (_, i) => {
    const read = i < 11 ? merge(`table[${register()} & ${CACHE_WORDS - 1}]`) : "";
    return `${read} a = ${register()}; b = ${register()}; ${merge(MATH[pick(MATH.length)])}`;
  });
  return mine(
    40,
    progpow(1 << 23, new Function("mix", "table", `let a, b; ${lines.join("\n")}`) as Program),
  );
}
