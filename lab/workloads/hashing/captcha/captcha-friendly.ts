// Solves Friendly Captcha's BLAKE2b puzzles with its own wasm solver, friendly-pow.

import { getWasmSolver } from "friendly-pow/api/wasm";
import { difficultyToThreshold } from "friendly-pow/encoding";
import url from "friendly-pow/wasm/optimized.wasm";
import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  const solve = await getWasmSolver(
    await WebAssembly.compile(await (await fetch(url)).arrayBuffer()),
  );
  return () => {
    const puzzle = new Uint8Array(128);
    crypto.getRandomValues(puzzle.subarray(0, 32));
    return solve(puzzle, difficultyToThreshold(120));
  };
}
