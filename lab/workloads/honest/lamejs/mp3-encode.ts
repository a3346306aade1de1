// Encodes music as MP3 with the JavaScript port of LAME.

import { Mp3Encoder } from "@breezystack/lamejs";
import type { Step } from "../../../harness/workload";
import { music, SAMPLE_RATE } from "../sound";

export default async function setup(): Promise<Step> {
  const samples = Int16Array.from(music(1, 9), (sample) => sample * 32_767);
  const encoder = new Mp3Encoder(1, SAMPLE_RATE, 128);
  return () => encoder.encodeBuffer(samples);
}
