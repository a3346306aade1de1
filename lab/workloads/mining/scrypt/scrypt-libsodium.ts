// Scrypt with Litecoin's costs, in libsodium's Emscripten build.

import sodium from "libsodium-wrappers-sumo";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  await sodium.ready;
  return mine(10, (header) =>
    sodium.crypto_pwhash_scryptsalsa208sha256_ll(header, header, 1024, 1, 1, 32),
  );
}
