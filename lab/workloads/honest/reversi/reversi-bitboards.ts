// Walks the game tree of Reversi on 64-bit boards held in BigInts.

import type { Step } from "../../../harness/workload";

const INNER_FILES = 0x7e7e7e7e7e7e7e7en;
const BOARD = 0xffffffffffffffffn;
const DIRECTIONS = [1n, -1n, 7n, -7n, 8n, -8n, 9n, -9n];

/** The unbroken lines of `theirs` that start next to `from` in one direction. */
function lines(from: bigint, theirs: bigint, direction: bigint): bigint {
  const passable = direction === 8n || direction === -8n ? theirs : theirs & INNER_FILES;
  let found = (from << direction) & passable;
  for (let length = 1; length < 6; length++) found |= (found << direction) & passable;
  return found;
}

function positions(mine: bigint, theirs: bigint, depth: number): number {
  if (depth === 0) return 1;
  let moves = 0n;
  for (const direction of DIRECTIONS) moves |= lines(mine, theirs, direction) << direction;
  let count = 0;
  for (moves &= BOARD & ~(mine | theirs); moves; moves &= moves - 1n) {
    const disc = moves & -moves;
    let flipped = 0n;
    for (const direction of DIRECTIONS) {
      const line = lines(disc, theirs, direction);
      if ((line << direction) & mine) flipped |= line;
    }
    count += positions(theirs ^ flipped, mine | disc | flipped, depth - 1);
  }
  return count;
}

export default async function setup(): Promise<Step> {
  return () => positions(0x0000000810000000n, 0x0000001008000000n, 5);
}
