// Keccak-256 in unrolled JavaScript, with js-sha3.

import { keccak256 } from "js-sha3";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(1000, (header) => keccak256.array(header));
}
