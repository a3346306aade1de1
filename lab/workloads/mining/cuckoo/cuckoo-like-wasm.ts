// Shaped like a lean Cuckoo Cycle solver, in wasm optimised for size.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/cuckoo.ts?wasm-small";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(1, code);
}
