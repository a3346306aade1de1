// Seeded randomness for building inputs, so that every run of a workload does the same work.

export interface Random {
  /** A number from 0 up to, but not including, 1. */
  unit(): number;
  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number;
  pick<T>(items: readonly T[]): T;
}

export function seeded(seed: number): Random {
  let state = seed >>> 0;
  const unit = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const below = (limit: number) => Math.floor(unit() * limit);
  return { unit, below, pick: (items) => items[below(items.length)] };
}

/** Words in which all 32 bits are evenly spread, unlike the generator's weak low ones. */
export function randomWords(count: number, seed: number): Uint32Array {
  const random = seeded(seed);
  return Uint32Array.from(
    { length: count },
    () => (random.below(65536) << 16) | random.below(65536),
  );
}
