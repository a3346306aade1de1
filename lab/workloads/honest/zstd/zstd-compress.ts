// Compresses text with Zstandard at its default level, where hashed match tables do the work.

import type { Step } from "../../../harness/workload";
import { compressible } from "../text";
import { loadZstd } from "./_codec";

export default async function setup(): Promise<Step> {
  const zstd = await loadZstd();
  const input = compressible(6000, 17);
  return () => zstd.compress(input, 3);
}
