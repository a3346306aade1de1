// Encodes and decodes 20 ms packets of sound with libopus, as both ends of a call do.

import script from "opusscript/build/opusscript_native_wasm.js?url";
import wasm from "opusscript/build/opusscript_native_wasm.wasm";
import type { Step } from "../../../harness/workload";
import { fetchBytes, runScript } from "../asset";
import { cycle, times } from "../sequence";
import { music } from "../sound";

const RATE = 48_000;
const FRAME = RATE / 50;
const FOR_MUSIC = 2049;
const BUFFER_BYTES = 32_768;

interface Codec {
  _encode(sound: number, bytes: number, packet: number, samples: number): number;
  _decode(packet: number, bytes: number, sound: number): number;
}

interface Opus {
  HEAPU16: Uint16Array;
  _malloc(bytes: number): number;
  OpusScriptHandler: new (rate: number, channels: number, application: number) => Codec;
}

export default async function setup(): Promise<Step> {
  const load = await runScript<(options: object) => Opus>(script, "Module");
  const opus = load({ wasmBinary: await fetchBytes(wasm) });
  const codec = new opus.OpusScriptHandler(RATE, 1, FOR_MUSIC);
  const [input, packet, output] = times(3, () => opus._malloc(BUFFER_BYTES));
  const sound = Int16Array.from(music(3, 52), (sample) => sample * 32_767);
  const frame = cycle(
    times(130, (index) => new Uint8Array(sound.buffer, 2 * FRAME * index, 2 * FRAME)),
  );
  return () => {
    for (let sent = 0; sent < 25; sent++) {
      // The binding takes one byte in each 16-bit word.
      opus.HEAPU16.set(frame(), input / 2);
      const bytes = codec._encode(input, 2 * FRAME, packet, FRAME);
      if (bytes < 0 || codec._decode(packet, bytes, output) !== FRAME)
        throw new Error("bad packet");
    }
  };
}
