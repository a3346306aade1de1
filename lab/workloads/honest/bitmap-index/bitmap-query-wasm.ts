// Queries a million rows through bit-sliced indexes, in wasm.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/bitmap-index.ts?wasm";
import { runWasm } from "../wasm";

export default async function setup(): Promise<Step> {
  return runWasm(code);
}
