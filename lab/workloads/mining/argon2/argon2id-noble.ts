// Argon2id over 256 KiB in JavaScript, with @noble/hashes.

import { argon2id } from "@noble/hashes/argon2";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(1, (header) => argon2id(header, header.subarray(0, 16), { t: 2, m: 256, p: 1 }));
}
