// Packs and unpacks text with a binary arithmetic coder, in wasm.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/arithmetic-coder.ts?wasm";
import { compressible } from "../text";
import { runWasm } from "../wasm";

export default async function setup(): Promise<Step> {
  return runWasm(code, compressible(400, 62).subarray(0, 1 << 15));
}
