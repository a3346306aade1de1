// Bundles one entry point into dist, unless nothing that it was made from has changed.

import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { build } from "esbuild";
import { assemblyScript } from "./assembly.ts";
import { LAB } from "./catalogue.ts";
import { isFresh } from "./freshness.ts";
import { emptyBuiltins, urlSuffix } from "./imports.ts";
import { obfuscate } from "./obfuscate.ts";
import { rust } from "./rust.ts";

const DIST = join(LAB, "dist");
const ASSETS = [".wasm", ".bin", ".data", ".ttf", ".onnx"];
const BUILD_FILES = [
  join(LAB, "package-lock.json"),
  ...readdirSync(join(LAB, "build")).map((file) => join(LAB, "build", file)),
];

/** Renames into place, because a browser may be loading the file. */
function publish(file: string, contents: string | Uint8Array): void {
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, contents);
  renameSync(draft, file);
}

/** `out` is the path under dist, without its extension. Returns whether there was work to do. */
export async function bundle(entry: string, out: string): Promise<boolean> {
  const record = join(DIST, "inputs", `${out}.json`);
  if (existsSync(record)) {
    const inputs: string[] = JSON.parse(readFileSync(record, "utf8"));
    if (inputs.includes(entry) && isFresh(record, [...inputs, ...BUILD_FILES])) return false;
  }

  const sources: string[] = [];
  const { outputFiles, metafile } = await build({
    entryPoints: [{ in: entry, out }],
    absWorkingDir: LAB,
    outdir: DIST,
    publicPath: "/",
    assetNames: "assets/[name]-[hash]",
    bundle: true,
    format: "esm",
    target: "es2022",
    define: { global: "globalThis" },
    loader: { ".html": "copy", ...Object.fromEntries(ASSETS.map((ext) => [ext, "file"])) },
    plugins: [emptyBuiltins, urlSuffix, assemblyScript(sources), rust(sources)],
    logLevel: "silent",
    metafile: true,
    write: false,
  });
  for (const file of outputFiles) {
    const disguised = file.path.endsWith("-obfuscated.js");
    publish(file.path, disguised ? await obfuscate(file.text) : file.contents);
  }

  const inputs = Object.keys(metafile.inputs)
    .map((input) => resolve(LAB, input.replace(/\?.*/, "")))
    .filter((input) => existsSync(input));
  publish(record, JSON.stringify([...inputs, ...sources, ...outputFiles.map(({ path }) => path)]));
  return true;
}
