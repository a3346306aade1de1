// Compiles modules for an older target with the TypeScript compiler, as a playground does.

import ts from "typescript";
import type { Step } from "../../../harness/workload";
import { cycle, times } from "../sequence";
import { javascript } from "../text";

export default async function setup(): Promise<Step> {
  const source = cycle(times(8, (seed) => javascript(15, seed)));
  const compilerOptions = {
    target: ts.ScriptTarget.ES5,
    downlevelIteration: true,
    sourceMap: true,
  };
  return () => ts.transpileModule(source(), { compilerOptions });
}
