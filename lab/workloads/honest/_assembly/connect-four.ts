// Searches Connect Four positions by alpha-beta, on bitboards and with a transposition table.

import { below } from "./random";

// Seven bits to a column, of which the top one stays empty.
const BOTTOM: u64 = 0x40810204081;
const BOARD: u64 = BOTTOM * 63;
const CENTRE_FIRST = memory.data<u8>([3, 2, 4, 1, 5, 0, 6]);
const WIN = 50;
const TABLE_BITS: u64 = 17;
/** An entry is a position's key, the depth searched, and a byte for the score's upper bound. */
const TABLE = heap.alloc(8 << usize(TABLE_BITS));
let nodes: u32 = 0;

@inline
function gaps(stones: u64, stride: u64): u64 {
  const before = stones << stride;
  const after = stones >> stride;
  return (
    (before & (before << stride) & (after | (before << (2 * stride)))) |
    (after & (after >> stride) & (before | (after >> (2 * stride))))
  );
}

/** The empty cells that would complete a line of four. */
function threats(stones: u64, filled: u64): u64 {
  const vertical = (stones << 1) & (stones << 2) & (stones << 3);
  return (vertical | gaps(stones, 6) | gaps(stones, 7) | gaps(stones, 8)) & (BOARD ^ filled);
}

function playable(filled: u64): u64 {
  return (filled + BOTTOM) & BOARD;
}

function column(index: u32): u64 {
  return u64(63) << u64(7 * index);
}

function search(mine: u64, filled: u64, depth: i32, alpha: i32, beta: i32): i32 {
  nodes++;
  let moves = playable(filled);
  if (moves == 0) return 0;
  const chances = threats(mine, filled);
  if (chances & moves) return WIN;
  const dangers = threats(mine ^ filled, filled);
  if (moves & dangers) moves &= dangers;
  moves &= ~(dangers >> 1);
  if (moves == 0) return -WIN;
  if (depth == 0) return i32(popcnt<u64>(chances)) - i32(popcnt<u64>(dangers));

  const key = ((mine + filled) << 5) | u64(depth);
  const slot = TABLE + (usize((key * 0x9e3779b97f4a7c15) >> (64 - TABLE_BITS)) << 3);
  if (load<u64>(slot) >> 8 == key) beta = min(beta, i32(load<i8>(slot)));
  if (alpha >= beta) return beta;
  for (let turn = 0; turn < 7; turn++) {
    const move = moves & column(load<u8>(CENTRE_FIRST + turn));
    if (move == 0) continue;
    alpha = max(alpha, -search(mine ^ filled, filled | move, depth - 1, -beta, -alpha));
    if (alpha >= beta) return alpha;
  }
  store<u64>(slot, (key << 8) | u64(alpha & 255));
  return alpha;
}

/** Scores random openings of six moves, and returns the sum of the scores. */
export function step(): i32 {
  let total = 0;
  for (nodes = 0; nodes < 100000; ) {
    let mine: u64 = 0;
    let filled: u64 = 0;
    for (let ply = 0; ply < 6; ply++) {
      mine ^= filled;
      filled |= playable(filled) & column(below(7));
    }
    total += search(mine, filled, 8, -WIN, WIN);
  }
  return total;
}
