// Double SHA-256 as a careful miner writes it: typed arrays, no allocation, and the header's
// first block hashed only once.

import { IV256, K256 } from "../_sha2-constants";

const IV = Int32Array.from(IV256);
const K = Int32Array.from(K256);

const rotate = (x: number, bits: number) => (x >>> bits) | (x << (32 - bits));

/** Compresses the first 16 words of `w`, and uses the rest for the schedule. */
function compress(from: Int32Array, w: Int32Array, to: Int32Array): void {
  for (let i = 16; i < 64; i++) {
    const x = w[i - 15];
    const y = w[i - 2];
    const s0 = rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3);
    const s1 = rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10);
    w[i] = (w[i - 16] + s0 + w[i - 7] + s1) | 0;
  }
  let a = from[0];
  let b = from[1];
  let c = from[2];
  let d = from[3];
  let e = from[4];
  let f = from[5];
  let g = from[6];
  let h = from[7];
  for (let i = 0; i < 64; i++) {
    const s1 = rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25);
    const s0 = rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22);
    const t1 = (h + s1 + (g ^ (e & (f ^ g))) + K[i] + w[i]) | 0;
    const t2 = (s0 + ((a & b) | (c & (a | b)))) | 0;
    h = g;
    g = f;
    f = e;
    e = (d + t1) | 0;
    d = c;
    c = b;
    b = a;
    a = (t1 + t2) | 0;
  }
  to[0] = from[0] + a;
  to[1] = from[1] + b;
  to[2] = from[2] + c;
  to[3] = from[3] + d;
  to[4] = from[4] + e;
  to[5] = from[5] + f;
  to[6] = from[6] + g;
  to[7] = from[7] + h;
}

/** Returns a function from a nonce to the last word of the hash. */
export function sha256d(header: Uint8Array): (nonce: number) => number {
  const view = new DataView(header.buffer);
  const words = Array.from({ length: 20 }, (_, i) => view.getInt32(i * 4));
  const [first, second] = [new Int32Array(64), new Int32Array(64)];
  const [midstate, hash] = [new Int32Array(8), new Int32Array(8)];
  first.set(words.slice(0, 16));
  compress(IV, first, midstate);
  first.fill(0).set([...words.slice(16), 1 << 31]);
  first[15] = 640;
  second[8] = 1 << 31;
  second[15] = 256;
  return (nonce) => {
    first[3] = nonce;
    compress(midstate, first, second);
    compress(IV, second, hash);
    return hash[7];
  };
}
