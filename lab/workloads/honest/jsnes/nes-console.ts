// Emulates a games console with JSNES, frame by frame. Our cartridge scrolls tiles and plays a tone.

import { NES } from "jsnes";
import type { Step } from "../../../harness/workload";
import { randomWords } from "../random";

const HEADER = [0x4e, 0x45, 0x53, 0x1a, 1, 1];
const CODE_AT = 16;
const TILES_AT = CODE_AT + 0x4000;
const RESET_VECTOR_AT = TILES_AT - 4;

const load = (value: number) => [0xa9, value];
const store = (address: number) => [0x8d, address & 0xff, address >> 8];
const poke = (address: number, value: number) => [...load(value), ...store(address)];
const START = [
  [poke(0x2006, 0x20), poke(0x2006, 0)],
  [0x8e, 0x07, 0x20, 0xe8, 0xd0, 0xfa], // Writes 256 tile numbers to the screen.
  [poke(0x4015, 1), poke(0x4000, 0xbf), poke(0x4002, 0xfd), poke(0x4003, 0)], // Starts the tone.
  [poke(0x2001, 0x1e)], // Shows the picture.
].flat(2);
const EACH_FRAME = [
  [0xfe, 0x00, 0x02, 0xe8, 0xd0, 0xfa], // Moves every sprite.
  [0x2c, 0x02, 0x20, 0x10, 0xfb], // Waits for the frame to end.
  poke(0x4014, 2), // Uploads the sprites.
  [0xc8, 0x98, ...store(0x2005), ...store(0x2005)], // Scrolls.
  [0x4c, START.length, 0x80],
].flat();

export default async function setup(): Promise<Step> {
  const cartridge = new Uint8Array(TILES_AT + 0x2000);
  cartridge.set(HEADER);
  cartridge.set([...START, ...EACH_FRAME], CODE_AT);
  cartridge.set([0x00, 0x80], RESET_VECTOR_AT);
  cartridge.set(randomWords(0x2000, 70), TILES_AT);
  const nes = new NES({ onAudioSample() {} });
  nes.loadROM(String.fromCharCode(...cartridge));
  return () => nes.frame();
}
