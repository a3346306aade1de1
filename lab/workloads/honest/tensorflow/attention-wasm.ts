// Runs a transformer's attention layer with SIMD WebAssembly kernels.

import type { Step } from "../../../harness/workload";
import { attention } from "./_networks";
import { selectWasmBackend } from "./_wasm";

export default async function setup(): Promise<Step> {
  await selectWasmBackend();
  return attention(192, 256);
}
