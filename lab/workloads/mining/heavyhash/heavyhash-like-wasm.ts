// Shaped like HeavyHash, in wasm that spends most of its time on a matrix product.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/heavyhash.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(1500, code);
}
