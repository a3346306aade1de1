// Encrypts a large download chunk by chunk, as an end-to-end encrypted drive does, with
// XChaCha20-Poly1305 from @noble/ciphers.

import { xchacha20poly1305 } from "@noble/ciphers/chacha";
import { randomBytes } from "@noble/hashes/utils";
import type { Step } from "../../../harness/workload";
import { download, stream } from "../_stream";

export default async function setup(): Promise<Step> {
  return stream(download(), () => {
    const key = randomBytes(32);
    return { update: (chunk) => xchacha20poly1305(key, randomBytes(24)).encrypt(chunk) };
  });
}
