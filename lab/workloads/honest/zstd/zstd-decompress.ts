// Unpacks Zstandard data, which keeps dense bit streams in registers.

import type { Step } from "../../../harness/workload";
import { compressible } from "../text";
import { loadZstd } from "./_codec";

export default async function setup(): Promise<Step> {
  const zstd = await loadZstd();
  const packed = zstd.compress(compressible(10_000, 18), 5);
  return () => zstd.decompress(packed);
}
