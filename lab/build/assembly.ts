// `import code from "./x.ts?wasm"` compiles AssemblyScript and gives the module's bytes. The
// suffixes `?wasm-small` and `?wasm-unoptimised` choose other optimiser settings.

import { readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Plugin } from "esbuild";

const COMMON = "--runtime stub --enable simd --noAssert --use abort= --outFile out.wasm";
const SETTINGS: Record<string, string> = {
  "?wasm": "--optimizeLevel 3",
  "?wasm-small": "--optimizeLevel 2 --shrinkLevel 2",
  "?wasm-unoptimised": "--optimizeLevel 0",
};

async function compile(file: string, setting: string): Promise<Uint8Array> {
  // The compiler takes a second to load, and most builds do not need it.
  const { default: asc } = await import("assemblyscript/asc");
  let code: Uint8Array | undefined;
  const { error, stderr } = await asc.main(
    [relative(".", file), ...`${COMMON} ${setting}`.split(" ")],
    {
      writeFile(_name, contents) {
        if (typeof contents !== "string") code = contents;
      },
    },
  );
  if (error || !code) throw new Error(`${error}\n${stderr}`);
  return code;
}

/** Adds the files that the compiler may have read to `sources`, since esbuild never sees them. */
export function assemblyScript(sources: string[]): Plugin {
  return {
    name: "assemblyscript",
    setup(build) {
      build.onLoad({ filter: /\.ts$/, namespace: "file" }, async ({ path, suffix }) => {
        const setting = SETTINGS[suffix];
        if (!setting) return undefined;
        sources.push(...readdirSync(dirname(path)).map((file) => join(dirname(path), file)));
        return { contents: await compile(path, setting), loader: "binary" };
      });
    },
  };
}
