// Scrypt at Litecoin's cost, with hash-wasm.

import { scrypt } from "hash-wasm";
import type { Step } from "../../../harness/workload";
import { mineAsync } from "../_job";

export default async function setup(): Promise<Step> {
  const cost = { costFactor: 1024, blockSize: 1, parallelism: 1, hashLength: 32 };
  return mineAsync(4, (header) => scrypt({ ...cost, password: header, salt: header }));
}
