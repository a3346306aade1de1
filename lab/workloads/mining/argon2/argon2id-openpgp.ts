// Argon2id over 1 MiB with OpenPGP.js's argon2id package, which is C compiled to wasm with SIMD.

import url from "argon2id/dist/simd.wasm";
import load from "argon2id/lib/setup.js";
import type { Step } from "../../../harness/workload";
import { mine, randomBytes } from "../_job";

export default async function setup(): Promise<Step> {
  const code = await (await fetch(url)).arrayBuffer();
  const instantiate = (imports: WebAssembly.Imports) => WebAssembly.instantiate(code, imports);
  const argon2id = await load(instantiate, instantiate);
  const cost = {
    salt: randomBytes(16),
    parallelism: 1,
    passes: 3,
    memorySize: 1024,
    tagLength: 32,
  };
  return mine(2, (password) => argon2id({ ...cost, password }));
}
