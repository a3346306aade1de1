// Encodes a picture as a progressive JPEG with MozJPEG.

import wasm from "@jsquash/jpeg/codec/enc/mozjpeg_enc.wasm";
import encode, { init } from "@jsquash/jpeg/encode.js";
import type { Step } from "../../../harness/workload";
import { locatedAt } from "../asset";
import { photo } from "../image";

export default async function setup(): Promise<Step> {
  await init(locatedAt(wasm));
  const image = photo(400, 300, 3);
  return () => encode(image);
}
