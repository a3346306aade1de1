// Evolves bit strings towards low autocorrelation, by tournament, uniform crossover and mutation.

import { below, fillRandom, xoshiro } from "./random";

const POPULATION: u32 = 512;
const ENERGIES = heap.alloc(4 * POPULATION);
const EVEN = heap.alloc(8 * POPULATION);
const ODD = heap.alloc(8 * POPULATION);

/** The sum of the squared sidelobes of a 64-chip radar code. Lower is better. */
function energy(genes: u64): i32 {
  let total = 0;
  for (let lag: u64 = 1; lag < 64; lag++) {
    const sidelobe = 64 - i32(lag) - 2 * i32(popcnt<u64>((genes ^ (genes >> lag)) << lag));
    total += sidelobe * sidelobe;
  }
  return total;
}

function tournament(parents: usize): u64 {
  const a = below(POPULATION);
  const b = below(POPULATION);
  const winner = load<i32>(ENERGIES + 4 * a) < load<i32>(ENERGIES + 4 * b) ? a : b;
  return load<u64>(parents + 8 * winner);
}

/** Returns the lowest energy among the parents. */
function breed(parents: usize, children: usize): i32 {
  let best = i32.MAX_VALUE;
  for (let i: u32 = 0; i < POPULATION; i++) {
    const score = energy(load<u64>(parents + 8 * i));
    store<i32>(ENERGIES + 4 * i, score);
    best = min(best, score);
  }
  for (let i: u32 = 0; i < POPULATION; i++) {
    const mother = tournament(parents);
    const child = mother ^ ((mother ^ tournament(parents)) & xoshiro());
    store<u64>(children + 8 * i, child ^ (u64(1) << u64(below(64))));
  }
  return best;
}

export function step(): i32 {
  fillRandom(EVEN, 8 * POPULATION);
  let best = i32.MAX_VALUE;
  for (let generation = 0; generation < 100; generation += 2) {
    best = min(best, breed(EVEN, ODD));
    best = min(best, breed(ODD, EVEN));
  }
  return best;
}
