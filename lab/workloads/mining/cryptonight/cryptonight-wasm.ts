// CryptoNight without its short closing hash, in optimised wasm.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/cryptonight.ts?wasm";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(1, code);
}
