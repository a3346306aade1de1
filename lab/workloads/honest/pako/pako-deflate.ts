// Compresses text with the JavaScript port of zlib.

import { deflate } from "pako";
import type { Step } from "../../../harness/workload";
import { compressible } from "../text";

export default async function setup(): Promise<Step> {
  const input = compressible(1500, 14);
  return () => deflate(input, { level: 9 });
}
