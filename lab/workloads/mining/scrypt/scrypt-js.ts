// Scrypt at Litecoin's cost in JavaScript, with scrypt-js.

import { syncScrypt } from "scrypt-js";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(4, (header) => syncScrypt(header, header, 1024, 1, 1, 32));
}
