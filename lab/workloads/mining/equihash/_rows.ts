// The list that an Equihash solver starts from: BLAKE2b of the header and a counter, cut into rows.

import { blake2b } from "@noble/hashes/blake2";

/** Fills `words` with the hashes. */
export function generate(header: Uint8Array, words: Int32Array): void {
  const bytes = new Uint8Array(words.buffer);
  const prefix = blake2b.create({}).update(header);
  for (let at = 0; at < bytes.length; at += 64) {
    bytes.set(
      prefix
        .clone()
        .update(new Uint8Array(Uint32Array.of(at).buffer))
        .digest(),
      at,
    );
  }
}
