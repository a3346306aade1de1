// Double SHA-256 with asmcrypto.js, which is written in the style of asm.js.

import { Sha256 } from "asmcrypto.js";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  const hasher = new Sha256();
  const hash = (data: Uint8Array) => hasher.reset().process(data).finish().result as Uint8Array;
  return mine(2000, (header) => hash(hash(header)));
}
