// Calls a hasher from hash-wasm once for each nonce, from JavaScript.

import type { IHasher } from "hash-wasm";

export function hashing(hasher: IHasher): (data: Uint8Array) => Uint8Array {
  return (data) => hasher.init().update(data).digest("binary");
}
