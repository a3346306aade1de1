// Cuts a font down to its European letters with HarfBuzz, through the library's C interface.

import fontUrl from "dejavu-fonts-ttf/ttf/DejaVuSans.ttf";
import wasm from "harfbuzzjs/dist/harfbuzz-subset.wasm";
import type { Step } from "../../../harness/workload";
import { fetchBytes } from "../asset";

type Exports = { memory: WebAssembly.Memory } & Record<
  "malloc" | "_initialize" | `hb_${string}`,
  (...values: number[]) => number
>;

const MEMORY_MODE_WRITABLE = 2;

export default async function setup(): Promise<Step> {
  const { instance } = await WebAssembly.instantiate(await fetchBytes(wasm));
  const hb = instance.exports as Exports;
  hb._initialize();
  const font = await fetchBytes(fontUrl);
  const address = hb.malloc(font.length);
  new Uint8Array(hb.memory.buffer).set(font, address);
  const face = hb.hb_face_create(
    hb.hb_blob_create(address, font.length, MEMORY_MODE_WRITABLE, 0, 0),
    0,
  );
  const request = hb.hb_subset_input_create_or_fail();
  const letters = hb.hb_subset_input_unicode_set(request);
  for (let letter = 0x20; letter < 0x500; letter++) hb.hb_set_add(letters, letter);
  return () => {
    const subset = hb.hb_subset_or_fail(face, request);
    if (!subset) throw new Error("HarfBuzz could not subset the font");
    hb.hb_face_destroy(subset);
  };
}
