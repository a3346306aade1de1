// Double SHA-512/256, as Radiant uses it, on pairs of 32-bit words with @noble/hashes.

import { sha512_256 } from "@noble/hashes/sha2";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(500, (header) => sha512_256(sha512_256(header)));
}
