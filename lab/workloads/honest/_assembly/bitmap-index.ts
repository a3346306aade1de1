// Answers "sum of price where age is in a range and day is before a date" from bit-sliced indexes.

import { below, fillRandom } from "./random";

const ROWS: u32 = 1 << 20;
const BITS: u32 = 12;
/** For each 64 rows, a column has one word for each bit of its values, lowest first. */
const GROUP: u32 = 8 * BITS;
const COLUMN: u32 = (ROWS / 64) * GROUP;

function column(): usize {
  const slices = heap.alloc(COLUMN);
  fillRandom(slices, COLUMN);
  return slices;
}

const AGE = column();
const DAY = column();
const PRICE = column();

/** The rows of a group whose value is below `limit`: those where subtracting it borrows. */
function lessThan(group: usize, limit: u32): u64 {
  let borrow: u64 = 0;
  for (let bit: u32 = 0; bit < BITS; bit++) {
    const wanted = -u64((limit >> bit) & 1);
    const differs = load<u64>(group + 8 * bit) ^ wanted;
    borrow ^= (borrow ^ wanted) & differs;
  }
  return borrow;
}

function query(youngest: u32, tooOld: u32, date: u32): u64 {
  let sum: u64 = 0;
  for (let at: u32 = 0; at < COLUMN; at += GROUP) {
    const rows =
      lessThan(AGE + at, tooOld) & ~lessThan(AGE + at, youngest) & lessThan(DAY + at, date);
    if (rows == 0) continue;
    for (let bit: u32 = 0; bit < BITS; bit++) {
      sum += popcnt<u64>(rows & load<u64>(PRICE + at + 8 * bit)) << u64(bit);
    }
  }
  return sum;
}

export function step(): f64 {
  let total: u64 = 0;
  for (let i = 0; i < 6; i++) total += query(below(2048), 2048 + below(2048), below(1 << BITS));
  return f64(total);
}
