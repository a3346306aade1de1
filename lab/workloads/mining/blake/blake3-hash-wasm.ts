// BLAKE3 with hash-wasm.

import { createBLAKE3 } from "hash-wasm";
import type { Step } from "../../../harness/workload";
import { hashing } from "../_hash-wasm";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(3000, hashing(await createBLAKE3()));
}
