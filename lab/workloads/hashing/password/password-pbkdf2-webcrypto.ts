// Derives keys from a password with WebCrypto's PBKDF2, at 100,000 rounds of SHA-256.

import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  const password = new TextEncoder().encode("correct horse battery staple");
  const key = await crypto.subtle.importKey("raw", password, "PBKDF2", false, ["deriveBits"]);
  return () => {
    const salt = crypto.getRandomValues(new Uint8Array(16));
    return crypto.subtle.deriveBits(
      { name: "PBKDF2", hash: "SHA-256", iterations: 100_000, salt },
      key,
      256,
    );
  };
}
