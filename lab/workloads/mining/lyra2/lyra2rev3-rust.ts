// Lyra2REv3 from the lyra2 crate, in Rust optimised for size.

import type { Step } from "../../../harness/workload";
import code from "../_rust/src/lib.rs?rust-z";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(50, code, "lyra2rev3");
}
