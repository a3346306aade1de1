// The header and the nonce loop of every AssemblyScript miner. `../_wasm.ts` is the other side.

export const HEADER_BYTES = 80;
export const HEADER = memory.data(HEADER_BYTES, 16);

/** Counts the nonces for which `hash`, which reads the header, is below the target. */
export function search(first: u32, count: u32, target: u32, hash: () => u32): u32 {
  let shares: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(HEADER, first + i, HEADER_BYTES - 4);
    if (hash() < target) shares++;
  }
  return shares;
}
