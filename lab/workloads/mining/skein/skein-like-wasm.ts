// Shaped like Skein-256, in wasm with its rounds left as loops.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/skein.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(10000, code);
}
