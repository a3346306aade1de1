// Encodes a picture as AVIF with libaom, on one thread.

import load from "@jsquash/avif/codec/enc/avif_enc.js";
import wasm from "@jsquash/avif/codec/enc/avif_enc.wasm";
import { defaultOptions } from "@jsquash/avif/meta.js";
import type { Step } from "../../../harness/workload";
import { locatedAt } from "../asset";
import { photo } from "../image";

export default async function setup(): Promise<Step> {
  const codec = await load(locatedAt(wasm));
  const { data, width, height } = photo(128, 128, 2);
  return () => codec.encode(new Uint8Array(data.buffer), width, height, defaultOptions);
}
