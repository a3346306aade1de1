// Tells whether something that was built is still up to date.

import { statSync } from "node:fs";

function modified(file: string): number | undefined {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs;
}

/** False too if the output or any input is missing. */
export function isFresh(output: string, inputs: string[]): boolean {
  const built = modified(output);
  return built !== undefined && inputs.every((input) => (modified(input) ?? Infinity) <= built);
}
