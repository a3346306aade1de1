// Reads the synthetic families. In a `.pair` file, a line that starts with "- " belongs to the
// malicious script alone, and one with "+ " to its honest twin. «NAME text» is the text, encoded.

import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { LAB } from "../build/catalogue.ts";
import { list, type Side, walk } from "./files.ts";

const codes = (text: string) => [...Buffer.from(text)];
const hex = (text: string, prefix: string) =>
  Buffer.from(text).toString("hex").replace(/../g, `${prefix}$&`);
const base64 = (text: string) => Buffer.from(text).toString("base64");

const ENCODINGS: Record<string, (text: string) => string> = {
  base64,
  junk: (text) => base64(text).replace(/.{5}/g, "$&#~"),
  hex: (text) => hex(text, ""),
  percent: (text) => hex(text, "%"),
  escape: (text) => hex(text, "\\x"),
  codes: (text) => codes(text).join(","),
  spaced: (text) => codes(text).join("z"),
  xor: (text) =>
    codes(text)
      .map((code) => code ^ 157)
      .join(","),
  shift: (text) => String.fromCharCode(...codes(text).map((code) => code + 1)),
  reverse: (text) => [...text].reverse().join(""),
};

export interface Pair {
  name: string;
  side: Side;
  /** `js`, `html`, `svg` or `wat`. */
  language: string;
  bad: string;
  twin: string;
}

function expanded(text: string): string {
  const next = text.replace(/«(\w+) ([^«»]*)»/g, (_, name, inner) => ENCODINGS[name](inner));
  return next === text ? text : expanded(next);
}

export function pairs(): Pair[] {
  const folder = join(LAB, "scripts", "families");
  const heldOut = list(join(LAB, "scripts", "final-test.txt"));
  return walk(folder).map((path) => {
    const [name, language] = relative(folder, path).split(".");
    const text = readFileSync(path, "utf8");
    const without = (lines: RegExp) => expanded(text.replace(lines, "").replace(/^[-+] /gm, ""));
    return {
      name: name.replace("/", "-"),
      side: heldOut.includes(name) ? "test" : "training",
      language,
      bad: without(/^\+ .*\n/gm),
      twin: without(/^- .*\n/gm),
    };
  });
}
