// Sharpens a photograph with integer shifts and adds, in wasm SIMD.

import type { Step } from "../../../harness/workload";
import code from "../_assembly/unsharp.ts?wasm";
import { photo } from "../image";
import { runWasm } from "../wasm";

export default async function setup(): Promise<Step> {
  return runWasm(code, photo(512, 512, 61).data);
}
