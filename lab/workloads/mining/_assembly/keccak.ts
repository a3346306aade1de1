// Keccak-256 of the header.

import { search } from "./job";
import { absorbHeader, STATE } from "./sponge";

export { HEADER } from "./job";

function hash(): u32 {
  absorbHeader();
  return load<u32>(STATE);
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
