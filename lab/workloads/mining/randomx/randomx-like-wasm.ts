// Shaped like RandomX, interpreted in wasm.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/randomx.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(1, code);
}
