// Double SHA-256 with crypto-js, which allocates several objects for each hash.

import CryptoJS from "crypto-js";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  const { SHA256, lib } = CryptoJS;
  return mine(500, (header) => SHA256(SHA256(lib.WordArray.create(header))).toString());
}
