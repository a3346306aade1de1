// Squares a long decimal number by a number-theoretic transform in Montgomery arithmetic.

import { below } from "./random";

const PRIME: u32 = 998244353;
const GENERATOR: u32 = 3;
/** Minus the inverse of the prime, modulo 2^32. */
const INVERSE: u32 = 998244351;
const SIZE: u32 = 1 << 16;
const BYTES: u32 = 4 * SIZE;
/** Small enough for every sum of products of limbs to stay below the prime. */
const BASE: u32 = 100;
const LIMBS = heap.alloc(BYTES);
const ROOTS = heap.alloc(BYTES / 2);
const INVERSE_ROOTS = heap.alloc(BYTES / 2);

function montgomery(value: u32): u32 {
  return u32((u64(value) << 32) % u64(PRIME));
}

function reduce(value: u32): u32 {
  return min(value, value - PRIME);
}

function multiply(a: u32, b: u32): u32 {
  const product = u64(a) * u64(b);
  return reduce(u32((product + u64(u32(product) * INVERSE) * u64(PRIME)) >> 32));
}

function power(base: u32, exponent: u32): u32 {
  let result = montgomery(1);
  for (; exponent != 0; exponent >>= 1) {
    if (exponent & 1) result = multiply(result, base);
    base = multiply(base, base);
  }
  return result;
}

const ROOT = power(montgomery(GENERATOR), (PRIME - 1) / SIZE);
for (let i: u32 = 0; i < SIZE / 2; i++) {
  store<u32>(ROOTS + 4 * i, power(ROOT, i));
  store<u32>(INVERSE_ROOTS + 4 * i, power(ROOT, SIZE - i));
}
/** Undoes the transform's factor of SIZE, and the 2^-32 that squaring plain values leaves. */
const SCALE = montgomery(power(montgomery(SIZE), PRIME - 2));

/** One layer of butterflies between limbs that are `span` bytes apart. */
function layer(span: u32, forward: bool): void {
  const stride = (2 * BYTES) / span;
  for (let block: u32 = 0; block < BYTES; block += 2 * span) {
    let root = forward ? ROOTS : INVERSE_ROOTS;
    for (let at = LIMBS + block; at < LIMBS + block + span; at += 4, root += stride) {
      const a = load<u32>(at);
      let b = load<u32>(at + span);
      if (!forward) b = multiply(b, load<u32>(root));
      const difference = reduce(a + PRIME - b);
      store<u32>(at, reduce(a + b));
      store<u32>(at + span, forward ? multiply(difference, load<u32>(root)) : difference);
    }
  }
}

/** Traps if the square is wrong modulo BASE - 1. */
export function step(): void {
  let limbSum: u64 = 0;
  for (let at: u32 = 0; at < BYTES; at += 4) {
    const limb: u32 = at < BYTES / 2 ? below(BASE) : 0;
    store<u32>(LIMBS + at, limb);
    limbSum += limb;
  }
  for (let span = BYTES / 2; span >= 4; span >>= 1) layer(span, true);
  for (let at = LIMBS; at < LIMBS + BYTES; at += 4) {
    store<u32>(at, multiply(multiply(load<u32>(at), load<u32>(at)), SCALE));
  }
  for (let span: u32 = 4; span < BYTES; span <<= 1) layer(span, false);
  let carry: u32 = 0;
  let squareSum: u64 = 0;
  for (let at = LIMBS; at < LIMBS + BYTES; at += 4) {
    carry += load<u32>(at);
    store<u32>(at, carry % BASE);
    squareSum += carry % BASE;
    carry /= BASE;
  }
  if ((limbSum * limbSum - squareSum) % (BASE - 1) != 0) unreachable();
}
