// Runs a program from `_assembly`, whose whole step is inside the module.

import type { Step } from "../../harness/workload";

type Program = {
  memory: WebAssembly.Memory;
  /** Where the input goes, in the programs that take one. */
  INPUT: WebAssembly.Global;
  step(): unknown;
};

/** `input` must be of the size that the program sets aside for it. */
export async function runWasm(code: BufferSource, input?: ArrayLike<number>): Promise<Step> {
  const program = (await WebAssembly.instantiate(code)).instance.exports as Program;
  if (input) new Uint8Array(program.memory.buffer).set(input, program.INPUT.value);
  return () => program.step();
}
