// BLAKE2s in JavaScript, with blakejs.

import { blake2s } from "blakejs";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(1000, (header) => blake2s(header));
}
