// Compresses and unpacks text with LZ4 in plain JavaScript.

import { compress, decompress } from "lz4js";
import type { Step } from "../../../harness/workload";
import { compressible } from "../text";

export default async function setup(): Promise<Step> {
  const input = compressible(6000, 19);
  return () => decompress(compress(input));
}
