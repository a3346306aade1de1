// Monte Carlo neutron transport with a 64-bit xoshiro generator, in wasm.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/transport.ts?wasm";
import { runWasm } from "../wasm";

export default async function setup(): Promise<Step> {
  return runWasm(code);
}
