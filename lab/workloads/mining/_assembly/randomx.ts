// Shaped like a RandomX interpreter: random programs of integer, floating-point and branch
// instructions over a scratchpad that AES fills. There is no dataset.

import { encryptRound } from "./aes";
import { search } from "./job";
import { absorbHeader, finish, squeeze, STATE } from "./sponge";
import { multiplyHigh } from "./wide";

export { HEADER } from "./job";

const PAD_BYTES = 1 << 21;
const PROGRAM_BYTES = 256 * 8;
const PAD = heap.alloc(PAD_BYTES);
const PROGRAM = memory.data(PROGRAM_BYTES, 16);
/** The eight integer registers are the start of the Keccak state. */
const INTEGERS = STATE;
const FLOATS = memory.data(8 * 8, 16);

@inline
function padAddress(value: u64): usize {
  return PAD + (u32(value) & (PAD_BYTES - 8));
}

function interpret(): void {
  for (let at = PROGRAM; at < PROGRAM + PROGRAM_BYTES; at += 8) {
    const to = INTEGERS + (load<u8>(at, 1) & 56);
    const real = FLOATS + (load<u8>(at, 1) & 56);
    const constant = u64(load<i32>(at, 4));
    const a = load<u64>(to);
    const b = load<u64>(INTEGERS + (load<u8>(at, 2) & 56)) + constant;
    switch (load<u8>(at) % 14) {
      case 0: store<u64>(to, a + (b << (constant & 3))); break;
      case 1: store<u64>(to, a - load<u64>(padAddress(b))); break;
      case 2: store<u64>(to, a * (b | 1)); break;
      case 3: store<u64>(to, multiplyHigh(a, b) ^ b); break;
      case 4: store<u64>(to, a ^ load<u64>(padAddress(b))); break;
      case 5: store<u64>(to, rotr<u64>(a, b)); break;
      case 6: store<u64>(padAddress(a), b); break;
      case 7: if ((b & 0xff00) == 0) at += 8; break;
      case 8: store<f64>(real, load<f64>(real) + f64(load<i32>(padAddress(b)))); break;
      case 9: store<f64>(real, load<f64>(real) - f64(i32(b))); break;
      case 10: store<f64>(real, load<f64>(real) * 1.618033988749895); break;
      case 11: store<f64>(real, load<f64>(real) / f64(load<i32>(padAddress(b)) | 1)); break;
      case 12: store<f64>(real, sqrt<f64>(abs<f64>(load<f64>(real)))); break;
      default: store<u64>(to, a ^ load<u64>(real));
    }
  }
}

function fillPad(): void {
  for (let at = 0; at < PAD_BYTES; at += 16) {
    const block = STATE + (at & 48);
    encryptRound(block, load<u64>(STATE, 64), load<u64>(STATE, 72));
    v128.store(PAD + at, v128.load(block));
  }
}

function hash(): u32 {
  absorbHeader();
  fillPad();
  for (let program = 0; program < 8; program++) {
    squeeze(PROGRAM, PROGRAM_BYTES);
    for (let iteration = 0; iteration < 1024; iteration++) {
      for (let i = 0; i < 64; i += 8) {
        const word = load<u64>(padAddress(load<u64>(INTEGERS + i)));
        store<u64>(INTEGERS + i, load<u64>(INTEGERS + i) ^ word);
        store<f64>(FLOATS + i, f64(i32(word)));
      }
      interpret();
    }
  }
  return finish();
}

export function scan(first: u32, count: u32, target: u32): u32 {
  return search(first, count, target, hash);
}
