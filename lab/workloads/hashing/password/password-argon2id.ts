// Derives keys from passwords, as a password manager does when it unlocks: Argon2id at OWASP's
// recommended cost, with hash-wasm.

import { argon2id } from "hash-wasm";
import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  const cost = { memorySize: 19 * 1024, iterations: 2, parallelism: 1, hashLength: 32 };
  return () =>
    argon2id({ ...cost, password: "correct horse battery staple", salt: crypto.randomUUID() });
}
