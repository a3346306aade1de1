// Generates text with the statistics of the real thing: prose, records, and source code.

import { type Random, seeded } from "./random";
import { times } from "./sequence";

const SYLLABLES = "the an re in on ti er al st or ca de mo li fi pa su ven tor ing ly ex".split(
  " ",
);
const spelling = seeded(1);
const VOCABULARY = times(4000, () =>
  times(1 + spelling.below(4), () => spelling.pick(SYLLABLES)).join(""),
);

/** Favours the first words of the vocabulary, as a language has a few very common ones. */
export function word(random: Random): string {
  return VOCABULARY[Math.floor(VOCABULARY.length ** random.unit()) - 1];
}

export function sentence(random: Random): string {
  return `${times(5 + random.below(10), () => word(random)).join(" ")}.`;
}

export function prose(lines: number, seed: number): string {
  const random = seeded(seed);
  return times(lines, () => sentence(random)).join("\n");
}

export interface Order {
  id: number;
  customer: string;
  region: number;
  price: number;
  note: string;
}

export function orders(count: number, seed: number): Order[] {
  const random = seeded(seed);
  return times(count, (id) => ({
    id,
    customer: word(random),
    region: random.below(40),
    price: random.below(100_000) / 100,
    note: sentence(random),
  }));
}

/** Half prose and half JSON, about 150 bytes for each of `lines`. */
export function compressible(lines: number, seed: number): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(prose(lines, seed) + JSON.stringify(orders(lines / 2, seed)));
}

export function javascript(functions: number, seed: number): string {
  const random = seeded(seed);
  const expression = (depth: number): string =>
    depth === 0
      ? random.pick(["total", "item.price", "index", `${random.below(99)}`, `item.${word(random)}`])
      : `(${expression(depth - 1)} ${random.pick(["+", "-", "*", "&&", "<"])} ${expression(depth - 1)})`;
  return times(
    functions,
    (id) => `export function ${word(random)}${id}(items, total = 0) {
  for (const [index, item] of items.entries()) {
    if (${expression(2)}) total += ${expression(3)};
    else console.log("${sentence(random)}", { index, value: ${expression(1)} });
  }
  return items.filter((item, index) => ${expression(2)});
}`,
  ).join("\n");
}
