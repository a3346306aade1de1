// Keccak-256 in wasm optimised for size.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/keccak.ts?wasm-small";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(5000, code);
}
