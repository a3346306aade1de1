// Luffa-512 alone, from @dashevo/x11-hash-js.

import x11 from "@dashevo/x11-hash-js";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(50, (header) => x11.luffa([...header], 1, 1));
}
