// Shaped like Cuckatoo's lean solver: SipHash defines a graph, whose leaf edges are trimmed with
// bitmaps. The survivors are hashed instead of searched for a cycle.

import { search } from "./job";
import { absorbHeader, finish, STATE } from "./sponge";

export { HEADER } from "./job";

const EDGES: u32 = 1 << 17;
const ALIVE = heap.alloc(EDGES / 8);
const TOUCHED = heap.alloc(EDGES / 8);

function endpoint(edge: u32, side: u32): u32 {
  const message = u64(2 * edge + side);
  let a = load<u64>(STATE);
  let b = load<u64>(STATE, 8);
  let c = load<u64>(STATE, 16);
  let d = load<u64>(STATE, 24) ^ message;
  for (let round = 0; round < 6; round++) {
    if (round == 2) {
      a ^= message;
      c ^= 0xff;
    }
    a += b;
    c += d;
    b = rotl<u64>(b, 13) ^ a;
    d = rotl<u64>(d, 16) ^ c;
    c += b;
    a = rotl<u64>(a, 32) + d;
    b = rotl<u64>(b, 17) ^ c;
    d = rotl<u64>(d, 21) ^ a;
    c = rotl<u64>(c, 32);
  }
  return u32(a ^ b ^ c ^ d) & (EDGES - 1);
}

function has(bitmap: usize, bit: u32): bool {
  return ((load<u8>(bitmap + (bit >> 3)) >> u8(bit & 7)) & 1) != 0;
}

function flip(bitmap: usize, bit: u32): void {
  store<u8>(bitmap + (bit >> 3), load<u8>(bitmap + (bit >> 3)) ^ (1 << u8(bit & 7)));
}

/** The first pass marks the nodes that have an edge; the second drops edges with no neighbour. */
function sweep(side: u32, marking: bool): void {
  for (let base: u32 = 0; base < EDGES; base += 64) {
    for (let bits = load<u64>(ALIVE + base / 8); bits != 0; bits &= bits - 1) {
      const edge = base + u32(ctz<u64>(bits));
      const node = endpoint(edge, side);
      if (marking) {
        if (!has(TOUCHED, node)) flip(TOUCHED, node);
      } else if (!has(TOUCHED, node ^ 1)) {
        flip(ALIVE, edge);
      }
    }
  }
}

function hash(): u32 {
  absorbHeader();
  memory.fill(ALIVE, 0xff, EDGES / 8);
  for (let round: u32 = 0; round < 40; round++) {
    memory.fill(TOUCHED, 0, EDGES / 8);
    sweep(round & 1, true);
    sweep(round & 1, false);
  }
  for (let at: u32 = 0; at < EDGES / 8; at += 8) {
    store<u64>(STATE + (at & 127), load<u64>(STATE + (at & 127)) ^ load<u64>(ALIVE + at));
  }
  return finish();
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
