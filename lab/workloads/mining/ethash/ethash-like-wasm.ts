// Shaped like Ethash over a 32 MiB dataset, in wasm that mostly waits for memory.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/ethash.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(300, code);
}
