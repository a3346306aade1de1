// CryptoNight without its short closing hash, in wasm built with the optimiser off.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/cryptonight.ts?wasm-unoptimised";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(1, code);
}
