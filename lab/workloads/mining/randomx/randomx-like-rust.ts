// RandomX in light mode, interpreted by the rustdom-x crate, but without the rounding modes, which
// wasm lacks. Whole hashes make long steps. It is Rust optimised for speed.

import type { Step } from "../../../harness/workload";
import code from "../_rust/src/lib.rs?rust-3";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(1, code, "randomx");
}
