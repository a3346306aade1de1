// Decodes an MP3 stream with mpg123.

import { MPEGDecoder } from "mpg123-decoder";
import { createMp3Encoder } from "wasm-media-encoders";
import type { Step } from "../../../harness/workload";
import { music, SAMPLE_RATE } from "../sound";

export default async function setup(): Promise<Step> {
  const encoder = await createMp3Encoder();
  encoder.configure({ sampleRate: SAMPLE_RATE, channels: 2, bitrate: 192 });
  const parts = [encoder.encode([music(3, 12), music(3, 13)]).slice(), encoder.finalize().slice()];
  const stream = new Uint8Array(await new Blob(parts).arrayBuffer());
  const decoder = new MPEGDecoder();
  await decoder.ready;
  return () => decoder.decode(stream);
}
