// Prepares the SIMD build of libwebp to encode one picture with the given options.

import load from "@jsquash/webp/codec/enc/webp_enc_simd.js";
import wasm from "@jsquash/webp/codec/enc/webp_enc_simd.wasm";
import { defaultOptions, type EncodeOptions } from "@jsquash/webp/meta.js";
import { locatedAt } from "../asset";

export async function encoder(image: ImageData, options: Partial<EncodeOptions>) {
  const codec = await load(locatedAt(wasm));
  return () =>
    codec.encode(image.data, image.width, image.height, { ...defaultOptions, ...options });
}
