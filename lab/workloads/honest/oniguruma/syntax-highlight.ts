// Splits source code into tokens with Oniguruma, as an editor's highlighter does.

import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import wasm from "vscode-oniguruma/release/onig.wasm";
import type { Step } from "../../../harness/workload";
import { fetchBytes } from "../asset";
import { javascript } from "../text";

const GRAMMAR = [
  /\b(?:export|function|const|for|of|if|else|return)\b/,
  /"(?:[^"\\]|\\.)*"/,
  /\b\d+(?:\.\d+)?\b/,
  /[a-z_]\w*(?=\s*\()/,
  /(?<=\.)\w+/,
  /=>|&&|[-+*<=]=?/,
];

export default async function setup(): Promise<Step> {
  await loadWASM((await fetchBytes(wasm)).buffer);
  const scanner = new OnigScanner(GRAMMAR.map((pattern) => pattern.source));
  const lines = javascript(100, 36)
    .split("\n")
    .map((line) => new OnigString(line));
  return () => {
    for (const line of lines) {
      let token = scanner.findNextMatchSync(line, 0);
      while (token) token = scanner.findNextMatchSync(line, token.captureIndices[0].end);
    }
  };
}
