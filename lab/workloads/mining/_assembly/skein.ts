// Shaped like Skein-256: Threefish's 72 rounds chained over the header, with a simpler tweak.

import { HEADER, HEADER_BYTES, search } from "./job";

export { HEADER } from "./job";

const KEY = memory.data(5 * 8, 8);
const ROTATIONS = memory.data<u8>([14, 16, 52, 57, 23, 40, 5, 37, 25, 33, 46, 12, 58, 22, 32, 32]);

@inline
function key(index: u32): u64 {
  return load<u64>(KEY + (index % 5) * 8);
}

function chain(block: usize, tweak: u64): void {
  store<u64>(KEY, key(0) ^ key(1) ^ key(2) ^ key(3) ^ 0x1bd11bdaa9fc1a22, 32);
  let a = load<u64>(block);
  let b = load<u64>(block, 8);
  let c = load<u64>(block, 16);
  let d = load<u64>(block, 24);
  for (let group: u32 = 0; group < 18; group++) {
    a += key(group);
    b += key(group + 1) + tweak;
    c += key(group + 2);
    d += key(group + 3) + group;
    for (let round: u32 = 0; round < 4; round++) {
      const bits = ROTATIONS + (group & 1) * 8 + round * 2;
      a += b;
      c += d;
      const crossed = rotl<u64>(b, load<u8>(bits)) ^ a;
      b = rotl<u64>(d, load<u8>(bits, 1)) ^ c;
      d = crossed;
    }
  }
  store<u64>(KEY, a ^ load<u64>(block));
  store<u64>(KEY, b ^ load<u64>(block, 8), 8);
  store<u64>(KEY, c ^ load<u64>(block, 16), 16);
  store<u64>(KEY, d ^ load<u64>(block, 24), 24);
}

function hash(): u32 {
  memory.fill(KEY, 0, 32);
  chain(HEADER, 1);
  chain(HEADER + 32, 2);
  chain(HEADER + HEADER_BYTES - 32, 3);
  return load<u32>(KEY);
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
