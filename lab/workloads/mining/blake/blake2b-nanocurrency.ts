// Nano's BLAKE2b proof of work in wasm, on random block hashes at a threshold too low to be valid.

import { bytesToHex } from "@noble/hashes/utils";
import { computeWork } from "nanocurrency";
import type { Step } from "../../../harness/workload";
import { randomBytes } from "../_job";

export default async function setup(): Promise<Step> {
  return () => computeWork(bytesToHex(randomBytes(32)), { workThreshold: "fffe000000000000" });
}
