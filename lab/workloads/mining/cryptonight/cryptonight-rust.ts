// The original CryptoNight, in Rust optimised for speed. Set-up checks it against a test vector.

import type { Step } from "../../../harness/workload";
import code from "../_rust/src/lib.rs?rust-3";
import { mineWasm } from "../_wasm";

export default async function setup(): Promise<Step> {
  const { exports } = (await WebAssembly.instantiate(code)).instance;
  (exports.check_cryptonight as () => void)();
  return mineWasm(1, code, "cryptonight");
}
