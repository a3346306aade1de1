// Picks a palette for each frame of an animation and encodes it as a GIF.

import { applyPalette, GIFEncoder, quantize } from "gifenc";
import type { Step } from "../../../harness/workload";
import { photo } from "../image";
import { cycle, times } from "../sequence";

export default async function setup(): Promise<Step> {
  const frame = cycle(times(4, (seed) => photo(160, 120, seed)));
  return () => {
    const { data, width, height } = frame();
    const palette = quantize(data, 128);
    const gif = GIFEncoder();
    gif.writeFrame(applyPalette(data, palette), width, height, { palette });
    gif.finish();
  };
}
