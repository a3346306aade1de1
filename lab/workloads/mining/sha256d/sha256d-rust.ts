// Double SHA-256 from RustCrypto, in Rust optimised for size.

import type { Step } from "../../../harness/workload";
import code from "../_rust/src/lib.rs?rust-z";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(2000, code, "sha256d");
}
