// Checksums a file through its stream, with hash-wasm's SHA-1.

import { createSHA1 } from "hash-wasm";
import type { Step } from "../../../harness/workload";
import { fileStream, stream } from "../_stream";

export default async function setup(): Promise<Step> {
  const hasher = await createSHA1();
  return stream(fileStream(), () => {
    hasher.init();
    return { update: (chunk) => hasher.update(chunk), finish: () => hasher.digest() };
  });
}
