// A proof of work that takes the end of 4 KiB of ChaCha20 key stream, in libsodium's Emscripten
// build.

import sodium from "libsodium-wrappers-sumo";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  await sodium.ready;
  return mine(300, (header) =>
    sodium.crypto_stream_chacha20(4096, header.subarray(-32), header.subarray(0, 8)).subarray(-32),
  );
}
