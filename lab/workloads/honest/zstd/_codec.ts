// Loads Zstandard by file path, since its package exports neither its WebAssembly nor its types.

import * as zstd from "../node_modules/@bokuweb/zstd-wasm/dist/web/index.web.js";
import wasm from "../node_modules/@bokuweb/zstd-wasm/dist/web/zstd.wasm";

export async function loadZstd(): Promise<typeof zstd> {
  await zstd.init(wasm);
  return zstd;
}
