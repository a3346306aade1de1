// Double SHA-256 of four nonces at once, in wasm with SIMD.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/sha256d.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(16000, code);
}
