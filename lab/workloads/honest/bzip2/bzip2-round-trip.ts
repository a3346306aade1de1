// Compresses and unpacks text with bzip2.

import BZip2 from "bzip2-wasm";
import load from "bzip2-wasm/bzip2-1.0.8/bzip2.mjs";
import wasm from "bzip2-wasm/bzip2-1.0.8/bzip2.wasm";
import type { Step } from "../../../harness/workload";
import { locatedAt } from "../asset";
import { compressible } from "../text";

export default async function setup(): Promise<Step> {
  const bzip2 = new BZip2();
  // Its own init() cannot be told where the WebAssembly is.
  bzip2.wasmModule = await load(locatedAt(wasm));
  const input = compressible(1200, 21);
  return () => bzip2.decompress(bzip2.compress(input), input.length);
}
