// Shaped like Autolykos 2 over a table of 32 MiB, in JavaScript with @noble/hashes' BLAKE2b.

import { blake2b } from "@noble/hashes/blake2";
import type { Step } from "../../../harness/workload";
import { mine, randomWords } from "../_job";

const ELEMENTS = 1 << 20;

export default async function setup(): Promise<Step> {
  const table = new Uint32Array(randomWords(8 * ELEMENTS).buffer);
  const sum = new Uint32Array(8);
  const sumBytes = new Uint8Array(sum.buffer);
  return mine(300, (header) => {
    const seed = new DataView(blake2b(header).buffer);
    sum.fill(0);
    for (let i = 0; i < 32; i++) {
      const at = 8 * (seed.getUint32(i) % ELEMENTS);
      for (let limb = 0, carry = 0; limb < 8; limb++) {
        const total = sum[limb] + table[at + limb] + carry;
        sum[limb] = total;
        carry = total > 0xffffffff ? 1 : 0;
      }
    }
    return blake2b(sumBytes, { dkLen: 32 });
  });
}
