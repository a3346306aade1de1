// Decodes a JPEG in plain JavaScript.

import { decode } from "jpeg-js";
import type { Step } from "../../../harness/workload";
import { photo } from "../image";

export default async function setup(): Promise<Step> {
  const canvas = new OffscreenCanvas(480, 360);
  canvas.getContext("2d")?.putImageData(photo(canvas.width, canvas.height, 8), 0, 0);
  const file = await (await canvas.convertToBlob({ type: "image/jpeg" })).arrayBuffer();
  return () => decode(file, { useTArray: true });
}
