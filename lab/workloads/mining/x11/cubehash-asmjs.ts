// CubeHash-512, one of the hashes of X11, in asm.js.

import type { Step } from "../../../harness/workload";
import { mine } from "../_job";
import { cubehash } from "./_cubehash";

export default async function setup(): Promise<Step> {
  return mine(1000, cubehash());
}
