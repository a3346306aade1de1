// Decodes, shrinks and encodes photographs with the browser's own codecs, as an upload form does.

import type { Step } from "../../../harness/workload";
import { photo } from "../image";
import { cycle } from "../sequence";

function encode(picture: ImageBitmap, width: number, height: number, type: string): Promise<Blob> {
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d")?.drawImage(picture, 0, 0, width, height);
  picture.close();
  return canvas.convertToBlob({ type });
}

export default async function setup(): Promise<Step> {
  const original = await encode(
    await createImageBitmap(photo(640, 480, 67)),
    1280,
    960,
    "image/jpeg",
  );
  const type = cycle(["image/jpeg", "image/png"]);
  return async () => encode(await createImageBitmap(original), 400, 300, type());
}
