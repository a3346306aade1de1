// Types for the parts that the workloads use of packages that ship none.

declare module "bzip2-wasm" {
  export default class BZip2 {
    wasmModule: unknown;
    compress(input: Uint8Array): Uint8Array;
    decompress(input: Uint8Array, unpackedLength: number): Uint8Array;
  }
}

declare module "bzip2-wasm/bzip2-1.0.8/bzip2.mjs" {
  export default function load(options: { locateFile: () => string }): Promise<unknown>;
}

declare module "js-chess-engine" {
  export class Game {
    aiMove(level: number): Record<string, string>;
    exportJson(): { isFinished: boolean; fullMove: number };
  }
}

declare module "gifenc" {
  type Palette = number[][];
  export function quantize(pixels: Uint8ClampedArray, colours: number): Palette;
  export function applyPalette(pixels: Uint8ClampedArray, palette: Palette): Uint8Array;
  export function GIFEncoder(): {
    writeFrame(
      frame: Uint8Array,
      width: number,
      height: number,
      options: { palette: Palette },
    ): void;
    finish(): void;
  };
}

declare module "jsnes" {
  export class NES {
    constructor(options: { onAudioSample(left: number, right: number): void });
    loadROM(bytes: string): void;
    frame(): void;
  }
}
