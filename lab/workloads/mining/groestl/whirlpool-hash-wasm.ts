// Whirlpool, which like Groestl is made of AES-style tables, with hash-wasm.

import { createWhirlpool } from "hash-wasm";
import type { Step } from "../../../harness/workload";
import { hashing } from "../_hash-wasm";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(2000, hashing(await createWhirlpool()));
}
