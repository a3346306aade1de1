// Squares numbers of 65,536 digits by a number-theoretic transform, in wasm.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/ntt.ts?wasm";
import { runWasm } from "../wasm";

export default async function setup(): Promise<Step> {
  return runWasm(code);
}
