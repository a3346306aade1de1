// Scrypt over 4 MiB in JavaScript, with @noble/hashes.

import { scrypt } from "@noble/hashes/scrypt";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(1, (header) => scrypt(header, header, { N: 4096, r: 8, p: 1, dkLen: 32 }));
}
