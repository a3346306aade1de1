// Runs the HPP lattice gas on a torus, with a bit plane for each direction and 128 cells to a vector.

import { fillRandom } from "./random";

// A row is 64 vectors of two lanes. Cell x of a lane's strip is bit x / 64 of vector x % 64, so a
// sideways move is the next vector, and needs a rotation only at the end of the row.
const ROW: u32 = 64 * 16;
const PLANE: u32 = 128 * ROW;
const EAST: u32 = 0;
const WEST: u32 = PLANE;
const NORTH: u32 = 2 * PLANE;
const SOUTH: u32 = 3 * PLANE;
const EVEN = heap.alloc(4 * PLANE);
const ODD = heap.alloc(4 * PLANE);
fillRandom(EVEN, 4 * PLANE);

function swapLanes(cells: v128): v128 {
  return i64x2.shuffle(cells, cells, 1, 0);
}

function advance(from: usize, to: usize): void {
  for (let at: u32 = 0; at < PLANE; at += 16) {
    const row = at & ~(ROW - 1);
    let east = v128.load(from + row + ((at - 16) & (ROW - 1)), EAST);
    let west = v128.load(from + row + ((at + 16) & (ROW - 1)), WEST);
    if (at == row) east = v128.or(i64x2.shl(east, 1), i64x2.shr_u(swapLanes(east), 63));
    if (at == row + ROW - 16) west = v128.or(i64x2.shr_u(west, 1), i64x2.shl(swapLanes(west), 63));
    const north = v128.load(from + ((at + ROW) & (PLANE - 1)), NORTH);
    const south = v128.load(from + ((at - ROW) & (PLANE - 1)), SOUTH);
    // Two particles that meet head on, and alone, leave at right angles.
    const turn = v128.andnot(
      v128.xor(east, north),
      v128.or(v128.xor(east, west), v128.xor(north, south)),
    );
    v128.store(to + at, v128.xor(east, turn), EAST);
    v128.store(to + at, v128.xor(west, turn), WEST);
    v128.store(to + at, v128.xor(north, turn), NORTH);
    v128.store(to + at, v128.xor(south, turn), SOUTH);
  }
}

export function step(): void {
  for (let tick = 0; tick < 160; tick += 2) {
    advance(EVEN, ODD);
    advance(ODD, EVEN);
  }
}
