// Lyra2REv2 from the lyra2 crate, in Rust optimised for speed with SIMD allowed.

import type { Step } from "../../../harness/workload";
import code from "../_rust/src/lib.rs?rust-3-simd";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(100, code, "lyra2rev2");
}
