// Estimates the odds of straights and flushes by dealing cards as bit masks with xoshiro128**.

import type { Step } from "../../../harness/workload";

const HANDS = 100_000;

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

function hasFiveCards(ranks: number): boolean {
  let rest = ranks;
  for (let removed = 0; removed < 4; removed++) rest &= rest - 1;
  return rest !== 0;
}

export default async function setup(): Promise<Step> {
  const state = Int32Array.of(0x9e3779b9, 0x243f6a88, 0xb7e15162, 0x1234567);
  const xoshiro = () => {
    const result = Math.imul(rotate(Math.imul(state[1], 5), 7), 9);
    const shifted = state[1] << 9;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotate(state[3], 11);
    return result >>> 0;
  };
  const suits = new Int32Array(4);
  return () => {
    let straights = 0;
    let flushes = 0;
    for (let hand = 0; hand < HANDS; hand++) {
      suits.fill(0);
      for (let dealt = 0; dealt < 7;) {
        const card = xoshiro() % 52;
        const rank = 2 << (card >> 2);
        if (!(suits[card & 3] & rank)) dealt++;
        suits[card & 3] |= rank;
      }
      let ranks = suits[0] | suits[1] | suits[2] | suits[3];
      ranks |= ranks >> 13; // An ace also counts low.
      if (ranks & (ranks >> 1) & (ranks >> 2) & (ranks >> 3) & (ranks >> 4)) straights++;
      if (suits.some(hasFiveCards)) flushes++;
    }
    return [straights / HANDS, flushes / HANDS];
  };
}
