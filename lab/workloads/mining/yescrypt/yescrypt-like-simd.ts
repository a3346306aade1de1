// Shaped like yescrypt over 2 MiB, in wasm with SIMD.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/yescrypt.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(2, code);
}
