// The honest files: Debian's script libraries, popular npm packages, and those of the lab's pages.

import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { CLASS_FOLDERS, LAB } from "../build/catalogue.ts";
import { install } from "../build/install.ts";
import { list, type Side, sha256, walk } from "./files.ts";
import { unpacked } from "./packages.ts";

/** Smaller files are mostly one line of exports, and would flatter the rate of false alarms. */
const MIN_BYTES = 500;
/** A project gives its largest files, which are its bundles, and a draw of the others. */
const [LARGEST, DRAWN] = [10, 90];

export interface Honest {
  project: string;
  side: Side;
  path: string;
  /** Unique in its project. */
  name: string;
  bytes: number;
}

/** Plug-ins, scopes and Debian's copy of a library all fall under its first word. */
function projectOf(name: string): string {
  return (
    name
      .replace(/^(@|libjs-|node-|js-)+/, "")
      .split(/[^a-z0-9]/)[0]
      .replace(/js$/, "") || name
  );
}

/** Each with its files. Those for training come first. */
function sources(cache: string): [Side, string, string[]][] {
  const fetched = (side: Side, name: string) =>
    list(join(LAB, "scripts", `honest-${name}.txt`)).map((pin): [Side, string, string[]] => [
      side,
      pin,
      walk(unpacked(pin, cache)),
    ]);
  const installed = CLASS_FOLDERS.flatMap((folder) => {
    install(folder);
    return walk(join(folder, "node_modules"));
  }).map((path): [Side, string, string[]] => [
    "training",
    path.replace(/.*\/node_modules\//, ""),
    [path],
  ]);
  return [
    ...fetched("training", "debian"),
    ...fetched("training", "npm"),
    ...installed,
    ...fetched("test", "test"),
  ];
}

export function honestFiles(cache: string): Honest[] {
  const projects = new Map<string, Honest[]>();
  const seen = new Set<string>();
  for (const [side, source, paths] of sources(cache)) {
    const project = projectOf(source);
    if ((projects.get(project)?.[0].side ?? side) !== side) continue;
    for (const path of paths.filter((it) => /\.([cm]?js|html|wasm)$/.test(it)).sort()) {
      const bytes = statSync(path).size;
      const hash = sha256(readFileSync(path));
      if (bytes < MIN_BYTES || seen.has(hash)) continue;
      seen.add(hash);
      if (!projects.has(project)) projects.set(project, []);
      const name = `${hash.slice(0, 8)}-${basename(path)}`;
      projects.get(project)?.push({ project, side, path, name, bytes });
    }
  }
  return [...projects.values()].flatMap((files) => {
    files.sort((a, b) => b.bytes - a.bytes);
    const others = files.slice(LARGEST).sort((a, b) => (a.name < b.name ? -1 : 1));
    return [...files.slice(0, LARGEST), ...others.slice(0, DRAWN)];
  });
}
