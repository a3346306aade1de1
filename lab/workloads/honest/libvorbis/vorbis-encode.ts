// Encodes stereo music as Ogg Vorbis.

import { createOggEncoder } from "wasm-media-encoders";
import type { Step } from "../../../harness/workload";
import { music, SAMPLE_RATE } from "../sound";

export default async function setup(): Promise<Step> {
  const encoder = await createOggEncoder();
  const channels = [music(1, 10), music(1, 11)];
  return () => {
    encoder.configure({ sampleRate: SAMPLE_RATE, channels: 2, vbrQuality: 5 });
    return encoder.encode(channels).length + encoder.finalize().length;
  };
}
