// Compresses text with LZMA in plain JavaScript.

import { compress } from "lzma1";
import type { Step } from "../../../harness/workload";
import { compressible } from "../text";

export default async function setup(): Promise<Step> {
  const input = compressible(300, 20);
  return () => compress(input, 2);
}
