// Small tools for building lists and walking them endlessly.

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Returns a function that gives each item in turn and then starts again. */
export function cycle<T>(items: readonly T[]): () => T {
  let turn = 0;
  return () => items[turn++ % items.length];
}
