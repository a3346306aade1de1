// Runs a convolutional network with SIMD WebAssembly kernels.

import type { Step } from "../../../harness/workload";
import { convolutional } from "./_networks";
import { selectWasmBackend } from "./_wasm";

export default async function setup(): Promise<Step> {
  await selectWasmBackend();
  return convolutional(128);
}
