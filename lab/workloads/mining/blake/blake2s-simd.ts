// BLAKE2s of four nonces at once, in wasm with SIMD.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/blake2s.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(40000, code);
}
