// Checksums a download that arrives at 5 MB/s, with @noble/hashes' SHA-256.

import { sha256 } from "@noble/hashes/sha2";
import type { Step } from "../../../harness/workload";
import { download, stream } from "../_stream";

export default async function setup(): Promise<Step> {
  return stream(download("/download?rate=5000000"), () => {
    const hasher = sha256.create();
    return { update: (chunk) => hasher.update(chunk), finish: () => hasher.digest() };
  });
}
