// Counts words and compares lines in CPython, as a notebook in the browser does.

import { loadPyodide } from "pyodide";
import script from "pyodide/pyodide.asm.js?url";
import wasm from "pyodide/pyodide.asm.wasm";
import lockFileURL from "pyodide/pyodide-lock.json?url";
import stdLibURL from "pyodide/python_stdlib.zip?url";
import type { Step } from "../../../harness/workload";
import { runScript } from "../asset";
import { prose } from "../text";

const PROGRAM = `
import collections, difflib

def analyse(text):
    words = text.split()
    pairs = collections.Counter(zip(words, words[1:]))
    lines = text.splitlines()[:30]
    likeness = [difflib.SequenceMatcher(None, a, b).ratio() for a, b in zip(lines, lines[1:])]
    return max(likeness) * pairs.most_common(10)[0][1]

analyse`;

export default async function setup(): Promise<Step> {
  await runScript(script, "_createPyodideModule");
  // Pyodide appends a file name to `indexURL`, which the `#` makes harmless.
  const python = await loadPyodide({ indexURL: `${wasm}#`, lockFileURL, stdLibURL });
  const analyse: (text: string) => number = python.runPython(PROGRAM);
  const text = prose(400, 55);
  return () => analyse(text);
}
