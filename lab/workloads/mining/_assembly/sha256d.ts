// Double SHA-256 of four nonces at once, from a midstate.

import { get, IV, loadBlock, put, rotate, searchLanes, spread, WORDS } from "./lanes";

export { HEADER } from "./job";

const K = memory.data(64 * 4);
const START = memory.data(8 * 16, 16);
const MIDSTATE = memory.data(8 * 16, 16);
const STATE = memory.data(8 * 16, 16);

@inline
function sum(a: v128, b: v128, c: v128): v128 {
  return i32x4.add(i32x4.add(a, b), c);
}

@inline
function xor(a: v128, b: v128, c: v128): v128 {
  return v128.xor(v128.xor(a, b), c);
}

function compress(from: usize, to: usize): void {
  for (let i = 16; i < 64; i++) {
    const x = get(WORDS, i - 15);
    const y = get(WORDS, i - 2);
    const s0 = xor(rotate(x, 7), rotate(x, 18), i32x4.shr_u(x, 3));
    const s1 = xor(rotate(y, 17), rotate(y, 19), i32x4.shr_u(y, 10));
    put(WORDS, i, sum(i32x4.add(s0, s1), get(WORDS, i - 16), get(WORDS, i - 7)));
  }
  let a = get(from, 0), b = get(from, 1), c = get(from, 2), d = get(from, 3);
  let e = get(from, 4), f = get(from, 5), g = get(from, 6), h = get(from, 7);
  for (let i = 0; i < 64; i++) {
    const s1 = xor(rotate(e, 6), rotate(e, 11), rotate(e, 25));
    const s0 = xor(rotate(a, 2), rotate(a, 13), rotate(a, 22));
    const t = sum(sum(h, s1, v128.bitselect(f, g, e)), spread(K, i), get(WORDS, i));
    const majority = v128.bitselect(c, a, v128.xor(a, b));
    h = g; g = f; f = e; e = i32x4.add(d, t);
    d = c; c = b; b = a; a = sum(t, s0, majority);
  }
  put(to, 0, a); put(to, 1, b); put(to, 2, c); put(to, 3, d);
  put(to, 4, e); put(to, 5, f); put(to, 6, g); put(to, 7, h);
  for (let i = 0; i < 8; i++) put(to, i, i32x4.add(get(to, i), get(from, i)));
}

function pad(words: i32, bits: i32): void {
  put(WORDS, words, i32x4.splat(1 << 31));
  put(WORDS, 15, i32x4.splat(bits));
}

function hash(nonces: v128): v128 {
  loadBlock(16, 3, true);
  put(WORDS, 3, nonces);
  pad(4, 640);
  compress(MIDSTATE, STATE);
  memory.copy(WORDS, STATE, 8 * 16);
  pad(8, 256);
  compress(START, STATE);
  return get(STATE, 7);
}

export function prepare(): void {
  for (let n = 2, found = 0; found < 64; n++) {
    let factor = 2;
    while (n % factor != 0) factor++;
    if (factor == n) store<u32>(K + (found++ << 2), <u32>(<u64>(Math.cbrt(n) * 4294967296.0)));
  }
  for (let i = 0; i < 8; i++) put(START, i, spread(IV, i));
  loadBlock(0, 16, true);
  compress(START, MIDSTATE);
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return searchLanes(first, count, target, hash);
}
