// Grows percolation clusters with a SplitMix generator, in wasm.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/percolation.ts?wasm";
import { runWasm } from "../wasm";

export default async function setup(): Promise<Step> {
  return runWasm(code);
}
