// Checksums a large download as it arrives, with BLAKE3 in JavaScript from @noble/hashes.

import { blake3 } from "@noble/hashes/blake3";
import type { Step } from "../../../harness/workload";
import { download, stream } from "../_stream";

export default async function setup(): Promise<Step> {
  return stream(download(), () => {
    const hasher = blake3.create({});
    return { update: (chunk) => hasher.update(chunk), finish: () => hasher.digest() };
  });
}
