// Argon2d over 512 KiB, as Nimiq used it, with hash-wasm.

import { argon2d } from "hash-wasm";
import type { Step } from "../../../harness/workload";
import { mineAsync } from "../_job";

export default async function setup(): Promise<Step> {
  const cost = { iterations: 1, parallelism: 1, memorySize: 512, hashLength: 32 };
  return mineAsync(4, (password) => argon2d({ ...cost, password, salt: "made-up salt" }));
}
