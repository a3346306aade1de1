// Runs a bit-packed lattice gas, in wasm SIMD.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/lattice-gas.ts?wasm";
import { runWasm } from "../wasm";

export default async function setup(): Promise<Step> {
  return runWasm(code);
}
