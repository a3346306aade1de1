// Double SHA-256 in tight JavaScript.

import type { Step } from "../../../harness/workload";
import { HEADER_BYTES, mineWords, randomBytes } from "../_job";
import { sha256d } from "./_midstate";

export default async function setup(): Promise<Step> {
  return mineWords(5000, sha256d(randomBytes(HEADER_BYTES)));
}
