// Unpacks a gzip file, and checks its CRC, with the JavaScript port of zlib.

import { gzip, ungzip } from "pako";
import type { Step } from "../../../harness/workload";
import { compressible } from "../text";

export default async function setup(): Promise<Step> {
  const packed = gzip(compressible(6000, 15));
  return () => ungzip(packed);
}
