// Double SHA-256 with hash-wasm, where crossing into wasm costs as much as the hash.

import { createSHA256 } from "hash-wasm";
import type { Step } from "../../../harness/workload";
import { hashing } from "../_hash-wasm";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  const sha256 = hashing(await createSHA256());
  return mine(2000, (header) => sha256(sha256(header)));
}
