// Generates a stand-in for recorded music: decaying notes with overtones, over faint hiss.

import { seeded } from "./random";

export const SAMPLE_RATE = 44_100;
const NOTE_SAMPLES = SAMPLE_RATE / 6;

export function music(seconds: number, seed: number): Float32Array<ArrayBuffer> {
  const random = seeded(seed);
  let pitch = 0;
  return Float32Array.from({ length: seconds * SAMPLE_RATE }, (_, index) => {
    const age = index % NOTE_SAMPLES;
    if (age === 0) pitch = 220 * 2 ** (random.below(24) / 12);
    const phase = (2 * Math.PI * pitch * age) / SAMPLE_RATE;
    const tone = Math.sin(phase) + Math.sin(2 * phase) / 2 + Math.sin(5 * phase) / 4;
    return 0.4 * tone * Math.exp((-3 * age) / NOTE_SAMPLES) + 0.02 * (random.unit() - 0.5);
  });
}
