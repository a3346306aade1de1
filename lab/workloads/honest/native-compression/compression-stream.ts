// Packs and unpacks a file with the browser's own gzip streams.

import type { Step } from "../../../harness/workload";
import { compressible } from "../text";

export default async function setup(): Promise<Step> {
  const file = compressible(3000, 66);
  return () =>
    new Response(
      new Response(file).body
        ?.pipeThrough(new CompressionStream("gzip"))
        .pipeThrough(new DecompressionStream("gzip")),
    ).arrayBuffer();
}
