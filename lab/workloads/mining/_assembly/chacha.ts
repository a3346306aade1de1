// Shaped like a ChaCha20-based proof of work, with the state in four 128-bit vectors. The header
// is key and counter, and the key stream is the hash.

import { HEADER, search } from "./job";

export { HEADER } from "./job";

@inline
function xorRotate(a: v128, b: v128, bits: i32): v128 {
  const x = v128.xor(a, b);
  return v128.or(i32x4.shl(x, bits), i32x4.shr_u(x, 32 - bits));
}

function hash(): u32 {
  let a = v128.xor(v128.load(HEADER), v128.load(HEADER, 16));
  let b = v128.load(HEADER, 32);
  let c = v128.load(HEADER, 48);
  let d = v128.load(HEADER, 64);
  for (let round = 0; round < 20; round++) {
    a = i32x4.add(a, b);
    d = xorRotate(d, a, 16);
    c = i32x4.add(c, d);
    b = xorRotate(b, c, 12);
    a = i32x4.add(a, b);
    d = xorRotate(d, a, 8);
    c = i32x4.add(c, d);
    b = xorRotate(b, c, 7);
    b = i32x4.shuffle(b, b, 1, 2, 3, 0);
    c = i32x4.shuffle(c, c, 2, 3, 0, 1);
    d = i32x4.shuffle(d, d, 3, 0, 1, 2);
  }
  return i32x4.extract_lane(a, 0) + load<u32>(HEADER);
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
