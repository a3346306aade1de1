// Sorts moving points by Morton code, in wasm optimised for size.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/morton.ts?wasm-small";
import { runWasm } from "../wasm";

export default async function setup(): Promise<Step> {
  return runWasm(code);
}
