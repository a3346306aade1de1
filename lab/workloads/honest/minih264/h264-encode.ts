// Encodes a panning shot as H.264 clips with minih264, as a video editor's export does.

import type * as Library from "h264-mp4-encoder";
import script from "h264-mp4-encoder/embuild/dist/h264-mp4-encoder.web.js?url";
import type { Step } from "../../../harness/workload";
import { runScript } from "../asset";
import { photo } from "../image";

const WIDTH = 480;
const HEIGHT = 272;
const CLIP_FRAMES = 120;

export default async function setup(): Promise<Step> {
  const library = await runScript<typeof Library>(script, "HME", { window: globalThis });
  const encoder = await library.createH264MP4Encoder();
  Object.assign(encoder, { width: WIDTH, height: HEIGHT, quantizationParameter: 26 });
  const scene = photo(WIDTH, HEIGHT + CLIP_FRAMES, 53).data;
  let frame = 0;
  return () => {
    if (frame === 0) encoder.initialize();
    encoder.addFrameRgba(scene.subarray(4 * WIDTH * frame, 4 * WIDTH * (frame + HEIGHT)));
    frame = (frame + 1) % CLIP_FRAMES;
    if (frame === 0) encoder.finalize();
  };
}
