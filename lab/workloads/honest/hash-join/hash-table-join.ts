// Joins two columns of random keys through an open-addressing hash table.

import type { Step } from "../../../harness/workload";
import { randomWords } from "../random";

const SLOTS = 1 << 19;
const EMPTY = 0;

/** The slot that holds `key`, or the empty one where it belongs. */
function slotOf(table: Uint32Array, key: number): number {
  let mixed = Math.imul(key ^ (key >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  let slot = (mixed ^ (mixed >>> 16)) & (SLOTS - 1);
  while (table[slot] !== EMPTY && table[slot] !== key) slot = (slot + 1) & (SLOTS - 1);
  return slot;
}

export default async function setup(): Promise<Step> {
  const keys = randomWords(450_000, 49);
  const left = keys.subarray(0, 300_000);
  const right = keys.subarray(150_000);
  const table = new Uint32Array(SLOTS);
  return () => {
    table.fill(EMPTY);
    for (let row = 0; row < left.length; row++) table[slotOf(table, left[row])] = left[row];
    let joined = 0;
    for (let row = 0; row < right.length; row++) {
      if (table[slotOf(table, right[row])] !== EMPTY) joined++;
    }
    return joined;
  };
}
