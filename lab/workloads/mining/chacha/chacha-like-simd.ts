// Shaped like a ChaCha20-based proof of work, in wasm with SIMD.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/chacha.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(50000, code);
}
