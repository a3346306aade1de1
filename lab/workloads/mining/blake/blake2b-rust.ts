// BLAKE2b from RustCrypto, in Rust barely optimised.

import type { Step } from "../../../harness/workload";
import code from "../_rust/src/lib.rs?rust-1";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  return mineWasm(5000, code, "blake2b");
}
