// Computes the spectrogram of music with a radix-4 FFT.

import FFT from "fft.js";
import type { Step } from "../../../harness/workload";
import { music } from "../sound";

const SIZE = 2048;

export default async function setup(): Promise<Step> {
  const samples = music(2, 33);
  const fft = new FFT(SIZE);
  const taper = Float64Array.from({ length: SIZE }, (_, i) => Math.sin((Math.PI * i) / SIZE) ** 2);
  const frame = new Float64Array(SIZE);
  const spectrum = new Float64Array(2 * SIZE);
  const power = new Float64Array(SIZE / 2);
  return () => {
    for (let start = 0; start + SIZE <= samples.length; start += SIZE / 4) {
      for (let i = 0; i < SIZE; i++) frame[i] = samples[start + i] * taper[i];
      fft.realTransform(spectrum, frame);
      for (let i = 0; i < power.length; i++)
        power[i] = spectrum[2 * i] ** 2 + spectrum[2 * i + 1] ** 2;
    }
    return power;
  };
}
