// Renders tracks through filters, reverb and a compressor with Web Audio, as an audio editor does.

import type { Step } from "../../../harness/workload";
import { times } from "../sequence";
import { music, SAMPLE_RATE } from "../sound";

function recording(seed: number): AudioBuffer {
  const buffer = new AudioBuffer({ length: SAMPLE_RATE, sampleRate: SAMPLE_RATE });
  buffer.copyToChannel(music(1, seed), 0);
  return buffer;
}

export default async function setup(): Promise<Step> {
  const [room, ...tracks] = times(7, recording);
  return () => {
    const studio = new OfflineAudioContext(2, SAMPLE_RATE, SAMPLE_RATE);
    const reverb = new ConvolverNode(studio, { buffer: room });
    reverb.connect(new DynamicsCompressorNode(studio)).connect(studio.destination);
    for (const [index, buffer] of tracks.entries()) {
      const source = new AudioBufferSourceNode(studio, { buffer });
      source
        .connect(new BiquadFilterNode(studio, { frequency: 500 * (index + 1) }))
        .connect(new StereoPannerNode(studio, { pan: index / 3 - 1 }))
        .connect(reverb);
      source.start();
    }
    return studio.startRendering();
  };
}
