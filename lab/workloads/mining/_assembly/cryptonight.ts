// The original CryptoNight up to its last Keccak permutation. The short closing hash (one of
// BLAKE, Groestl, JH and Skein) is left out, so no result is a valid share.

import { encryptRound, expandKey } from "./aes";
import { search } from "./job";
import { absorbHeader, finish, STATE } from "./sponge";
import { multiplyHigh } from "./wide";

export { HEADER } from "./job";

const PAD_BYTES = 1 << 21;
const ITERATIONS = 1 << 19;
const MASK = PAD_BYTES - 16;
const PAD = heap.alloc(PAD_BYTES);
const KEYS = memory.data(160, 16);
const TEXT = memory.data(128, 16);

function encryptText(): void {
  for (let key = KEYS; key < KEYS + 160; key += 16) {
    for (let block = TEXT; block < TEXT + 128; block += 16) {
      encryptRound(block, load<u64>(key), load<u64>(key, 8));
    }
  }
}

function explode(): void {
  expandKey(STATE, KEYS);
  memory.copy(TEXT, STATE + 64, 128);
  for (let at = 0; at < PAD_BYTES; at += 128) {
    encryptText();
    memory.copy(PAD + at, TEXT, 128);
  }
}

function walk(): void {
  let a0 = load<u64>(STATE) ^ load<u64>(STATE, 32);
  let a1 = load<u64>(STATE, 8) ^ load<u64>(STATE, 40);
  let b0 = load<u64>(STATE, 16) ^ load<u64>(STATE, 48);
  let b1 = load<u64>(STATE, 24) ^ load<u64>(STATE, 56);
  for (let i = 0; i < ITERATIONS; i++) {
    let at = PAD + (u32(a0) & MASK);
    encryptRound(at, a0, a1);
    const c0 = load<u64>(at);
    const c1 = load<u64>(at, 8);
    store<u64>(at, b0 ^ c0);
    store<u64>(at, b1 ^ c1, 8);

    at = PAD + (u32(c0) & MASK);
    const d0 = load<u64>(at);
    const d1 = load<u64>(at, 8);
    a0 += multiplyHigh(c0, d0);
    a1 += c0 * d0;
    store<u64>(at, a0);
    store<u64>(at, a1, 8);
    a0 ^= d0;
    a1 ^= d1;
    b0 = c0;
    b1 = c1;
  }
}

function implode(): void {
  expandKey(STATE + 32, KEYS);
  memory.copy(TEXT, STATE + 64, 128);
  for (let at = 0; at < PAD_BYTES; at += 128) {
    for (let i = 0; i < 128; i += 8) {
      store<u64>(TEXT + i, load<u64>(TEXT + i) ^ load<u64>(PAD + at + i));
    }
    encryptText();
  }
  memory.copy(STATE + 64, TEXT, 128);
}

function hash(): u32 {
  absorbHeader();
  explode();
  walk();
  implode();
  return finish();
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
