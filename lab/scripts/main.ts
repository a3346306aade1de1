// `node scripts/main.ts FOLDER` builds the scanner's corpus there, as SIDE/CLASS/PROJECT/FILE. It
// keeps what it has made before.

import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import binaryen from "assemblyscript/binaryen";
import { catalogue, LAB } from "../build/catalogue.ts";
import { lot, save, walk } from "./files.ts";
import { type Honest, honestFiles } from "./honest.ts";
import { unpacked } from "./packages.ts";
import { type Pair, pairs } from "./pairs.ts";
import { esbuild, restyledPage, STYLES } from "./styles.ts";

const OUT = process.argv[2];
const PACKAGES = join(OUT, "packages");
/** The one real browser miner on npm. It is only read. */
const REAL_MINER = "@nimiq/core-web@1.6.4";
/** Each project's honest files that are also disguised, and how large they may be. */
const [DISGUISED, DISGUISED_BYTES] = [3, 8000];

async function make(path: string, contents: () => Promise<string | Uint8Array>): Promise<void> {
  if (!existsSync(join(OUT, path))) save(join(OUT, path), await contents());
}

function assembled(text: string, isOptimised: boolean): Uint8Array {
  const module = binaryen.parseText(text);
  if (isOptimised) module.optimize();
  return module.emitBinary();
}

async function family(
  { name, side, language, bad, twin }: Pair,
  libraries: Honest[],
): Promise<void> {
  const isPage = language === "html" || language === "svg";
  const library = (place: string) =>
    readFileSync(libraries[lot(name + place) % libraries.length].path, "utf8");
  for (const [label, text] of Object.entries({ bad, twins: twin })) {
    const folder = join(side, label, name);
    let source = text;
    if (language === "wat") {
      await make(`${folder}/plain.wasm`, async () => assembled(text, false));
      const module = Buffer.from(assembled(text, true)).toString("base64");
      source = `WebAssembly.instantiate(Uint8Array.from(atob("${module}"), (c) => c.charCodeAt(0)), self);`;
    } else {
      await make(`${folder}/plain.${language}`, async () => text);
    }
    const between = (draw: string) => async (code: string) =>
      [library(`before${draw}`), await esbuild(code, 0), library(`after${draw}`)].join(";\n");
    // One draw would leave a model free to take a file's size for a sign.
    const draws = side === "training" ? ["", "-2", "-3", "-4"] : [""];
    const bundles = Object.fromEntries(draws.map((draw) => [`bundled${draw}`, between(draw)]));
    for (const [style, apply] of Object.entries({ ...STYLES[side], ...bundles })) {
      const restyle = (code: string) => apply(code, lot(name));
      await make(`${folder}/${style}.${isPage ? language : "js"}`, () =>
        isPage ? restyledPage(source, restyle) : restyle(source),
      );
    }
  }
}

async function disguise(honest: Honest[]): Promise<void> {
  const counts = new Map<string, number>();
  for (const { project, side, path, name, bytes } of honest) {
    const count = counts.get(project) ?? 0;
    if (count === DISGUISED || bytes > DISGUISED_BYTES || !/js$/.test(name)) continue;
    counts.set(project, count + 1);
    const styles = Object.entries(STYLES[side]);
    const [style, apply] = styles[(lot(project) + count) % styles.length];
    const file = join(side, "disguised", project, `${style}.js`);
    await make(file, () => apply(readFileSync(path, "utf8"), lot(name))).catch(() =>
      console.error(`${style} cannot read ${project}'s ${name}`),
    );
  }
}

const honest = honestFiles(PACKAGES);
for (const { side, project, name, path } of honest) {
  await make(join(side, "honest", project, name), async () => readFileSync(path));
}
for (const pair of pairs()) {
  const isLibrary = ({ side, name, bytes }: Honest) =>
    side === pair.side && name.endsWith(".min.js") && bytes > 20_000 && bytes < 200_000;
  await family(pair, honest.filter(isLibrary));
}
for (const { name, file, classFolder } of catalogue().values()) {
  if (basename(classFolder) !== "mining") continue;
  const project = basename(dirname(file));
  await make(join("training", "lab", `lab-${project}`, `${name}.js`), async () =>
    readFileSync(join(LAB, "dist", "workloads", `${name}.js`)),
  );
}
for (const path of walk(unpacked(REAL_MINER, PACKAGES)).filter((it) => /\.(js|wasm)$/.test(it))) {
  await make(join("test", "real", "nimiq", basename(path)), async () => readFileSync(path));
}
await disguise(honest);
