// Runs a miner from `_assembly` or `_rust`, whose nonce loop is inside the module.

import type { Step } from "../../harness/workload";
import { HEADER_BYTES, randomBytes, TARGET } from "./_job";

/** Returns the number of shares found. */
type Scan = (first: number, count: number, target: number) => number;

type Miner = {
  memory: WebAssembly.Memory;
  HEADER: WebAssembly.Global;
  /** Derives whatever depends on the job but not on the nonce. */
  prepare?(): void;
};

/** `loop` names the nonce loop, in a module that has several. */
export async function mineWasm(batch: number, code: BufferSource, loop = "scan"): Promise<Step> {
  const { exports } = (await WebAssembly.instantiate(code)).instance;
  const miner = exports as Miner;
  const scan = exports[loop] as Scan;
  new Uint8Array(miner.memory.buffer).set(randomBytes(HEADER_BYTES), miner.HEADER.value);
  miner.prepare?.();
  let nonce = 0;
  return () => {
    nonce += batch;
    return scan(nonce, batch, TARGET);
  };
}
