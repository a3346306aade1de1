// Searches Connect Four on 64-bit bitboards, in wasm.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/connect-four.ts?wasm";
import { runWasm } from "../wasm";

export default async function setup(): Promise<Step> {
  return runWasm(code);
}
