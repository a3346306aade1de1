// Encodes a picture as JPEG XL, on one thread.

import load from "@jsquash/jxl/codec/enc/jxl_enc.js";
import wasm from "@jsquash/jxl/codec/enc/jxl_enc.wasm";
import { defaultOptions } from "@jsquash/jxl/meta.js";
import type { Step } from "../../../harness/workload";
import { locatedAt } from "../asset";
import { photo } from "../image";

export default async function setup(): Promise<Step> {
  const codec = await load(locatedAt(wasm));
  const { data, width, height } = photo(160, 128, 6);
  return () => codec.encode(data, width, height, defaultOptions);
}
