// SHA-512 with hash-wasm.

import { createSHA512 } from "hash-wasm";
import type { Step } from "../../../harness/workload";
import { hashing } from "../_hash-wasm";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(3000, hashing(await createSHA512()));
}
