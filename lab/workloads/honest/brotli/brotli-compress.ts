// Compresses text with Brotli at a slow, thorough setting.
// The package's entry point looks for its WebAssembly beside itself, and it exports no other.

import type { Step } from "../../../harness/workload";
import init, { compress } from "../node_modules/brotli-wasm/pkg.web/brotli_wasm.js";
import wasm from "../node_modules/brotli-wasm/pkg.web/brotli_wasm_bg.wasm";
import { compressible } from "../text";

export default async function setup(): Promise<Step> {
  await init(wasm);
  const input = compressible(300, 16);
  return () => compress(input, { quality: 10 });
}
