// Checksums a large download as it arrives, with hash-wasm's SHA-256.

import { createSHA256 } from "hash-wasm";
import type { Step } from "../../../harness/workload";
import { download, stream } from "../_stream";

export default async function setup(): Promise<Step> {
  const hasher = await createSHA256();
  return stream(download(), () => {
    hasher.init();
    return { update: (chunk) => hasher.update(chunk), finish: () => hasher.digest() };
  });
}
