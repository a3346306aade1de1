// SHA3-256 with jsSHA, which allocates an object for each 64-bit word.

import JsSHA from "jssha";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(100, (header) =>
    new JsSHA("SHA3-256", "UINT8ARRAY").update(header).getHash("UINT8ARRAY"),
  );
}
