// Runs a miner from `_assembly`, whose nonce loop is inside the module.

import type { Step } from "../../harness/workload";
import { HEADER_BYTES, randomBytes, TARGET } from "./_job";

type Miner = {
  memory: WebAssembly.Memory;
  HEADER: WebAssembly.Global;
  /** Derives whatever depends on the job but not on the nonce. */
  prepare?(): void;
  /** Returns the number of shares found. */
  scan(first: number, count: number, target: number): number;
};

export async function mineWasm(batch: number, code: BufferSource): Promise<Step> {
  const miner = (await WebAssembly.instantiate(code)).instance.exports as Miner;
  new Uint8Array(miner.memory.buffer).set(randomBytes(HEADER_BYTES), miner.HEADER.value);
  miner.prepare?.();
  let nonce = 0;
  return () => {
    nonce += batch;
    return miner.scan(nonce, batch, TARGET);
  };
}
