// Made-up mining jobs, and the loops that try nonces against them. A header is random bytes, so
// a share is worth nothing; it is counted and goes nowhere.

import type { Step } from "../../harness/workload";

export const HEADER_BYTES = 80;
/** A hash is a share if one 32-bit word of it is below this. */
export const TARGET = 0x1000;

export function randomBytes(length: number): Uint8Array<ArrayBuffer> {
  return crypto.getRandomValues(new Uint8Array(length));
}

/** Noise for a table of any size. It is made quickly, so that set-up is short. */
export function randomWords(length: number): Int32Array<ArrayBuffer> {
  const words = new Int32Array(length);
  let state = new Int32Array(randomBytes(4).buffer)[0] | 1;
  for (let i = 0; i < length; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    words[i] = state;
  }
  return words;
}

export class Job {
  readonly header = randomBytes(HEADER_BYTES);
  private readonly view = new DataView(this.header.buffer);
  nonce = 0;
  shares = 0;

  /** The header, with the next nonce in its last four bytes. */
  next(): Uint8Array<ArrayBuffer> {
    this.view.setUint32(HEADER_BYTES - 4, ++this.nonce, true);
    return this.header;
  }

  /** Takes a hash as bytes or in hexadecimal. */
  check(hash: Hash): void {
    const word =
      typeof hash === "string"
        ? Number.parseInt(hash.slice(0, 8), 16)
        : hash[0] | (hash[1] << 8) | (hash[2] << 16) | (hash[3] << 24);
    if (word >>> 0 < TARGET) this.shares++;
  }
}

type Hash = ArrayLike<number> | string;
type Hasher<Result> = (header: Uint8Array<ArrayBuffer>) => Result;

/** Each step hashes the header with `batch` nonces. */
export function mine(batch: number, hash: Hasher<Hash>): Step {
  const job = new Job();
  return () => {
    for (let i = 0; i < batch; i++) job.check(hash(job.next()));
    return job.shares;
  };
}

export function mineAsync(batch: number, hash: Hasher<Promise<Hash>>): Step {
  const job = new Job();
  return async () => {
    for (let i = 0; i < batch; i++) job.check(await hash(job.next()));
    return job.shares;
  };
}

/** For code that keeps the header itself, and turns a nonce into one word of the hash. */
export function mineWords(batch: number, hash: (nonce: number) => number): Step {
  let nonce = 0;
  let shares = 0;
  return () => {
    for (let i = 0; i < batch; i++) {
      nonce = (nonce + 1) | 0;
      if (hash(nonce) >>> 0 < TARGET) shares++;
    }
    return shares;
  };
}
