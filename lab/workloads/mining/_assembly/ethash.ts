// Shaped like Ethash with its dataset in memory: 64 dependent reads folded together with FNV,
// between two Keccak permutations.

import { search } from "./job";
import { absorbHeader, finish, squeeze, STATE } from "./sponge";

export { HEADER } from "./job";

const PAGE_BYTES = 128;
const PAGES: u32 = 262139;
const DATASET = heap.alloc(PAGES * PAGE_BYTES);
const MIX = memory.data(PAGE_BYTES, 16);

@inline
function fnv(a: u32, b: u32): u32 {
  return (a * 0x01000193) ^ b;
}

export function prepare(): void {
  absorbHeader();
  squeeze(DATASET, PAGES * PAGE_BYTES);
}

function hash(): u32 {
  absorbHeader();
  memory.copy(MIX, STATE, PAGE_BYTES);
  const seed = load<u32>(STATE);
  for (let access: u32 = 0; access < 64; access++) {
    const page = fnv(access ^ seed, load<u32>(MIX + (access % 32) * 4)) % PAGES;
    for (let i = 0; i < PAGE_BYTES; i += 4) {
      store<u32>(MIX + i, fnv(load<u32>(MIX + i), load<u32>(DATASET + page * PAGE_BYTES + i)));
    }
  }
  for (let i = 0; i < PAGE_BYTES; i += 16) {
    const half = fnv(load<u32>(MIX + i), load<u32>(MIX + i, 4));
    store<u32>(STATE + 64 + i / 4, fnv(fnv(half, load<u32>(MIX + i, 8)), load<u32>(MIX + i, 12)));
  }
  return finish();
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
