// Searches for the smallest PNG encoding of a picture with Oxipng, on one thread.

import init, { optimise_raw } from "@jsquash/oxipng/codec/pkg/squoosh_oxipng.js";
import wasm from "@jsquash/oxipng/codec/pkg/squoosh_oxipng_bg.wasm?url";
import type { Step } from "../../../harness/workload";
import { photo } from "../image";

export default async function setup(): Promise<Step> {
  await init(wasm);
  const { data, width, height } = photo(160, 120, 7);
  return () => optimise_raw(data, width, height, 2, false, false);
}
