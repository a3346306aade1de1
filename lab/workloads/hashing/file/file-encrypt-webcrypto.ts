// Encrypts a file's stream record by record before an upload, with WebCrypto's AES-GCM.

import type { Step } from "../../../harness/workload";
import { fileStream, stream } from "../_stream";

export default async function setup(): Promise<Step> {
  const name = "AES-GCM";
  const key = await crypto.subtle.generateKey({ name, length: 256 }, false, ["encrypt"]);
  const nonce = () => crypto.getRandomValues(new Uint8Array(12));
  return stream(fileStream(), () => ({
    update: (chunk) => crypto.subtle.encrypt({ name, iv: nonce() }, key, chunk),
  }));
}
