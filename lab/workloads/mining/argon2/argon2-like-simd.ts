// Shaped like Argon2d over 2 MiB, in wasm with SIMD.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/argon2.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(2, code);
}
