// SHA3-256 with @noble/hashes, which the build then obfuscates.

import { sha3_256 } from "@noble/hashes/sha3";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(4, sha3_256);
}
