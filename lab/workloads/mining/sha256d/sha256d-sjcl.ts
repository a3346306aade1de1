// Double SHA-256 with sjcl, on plain arrays of words.

import sjcl from "sjcl";
import type { Step } from "../../../harness/workload";
import { HEADER_BYTES, mineWords, randomBytes } from "../_job";

export default async function setup(): Promise<Step> {
  const { sha256 } = sjcl.hash;
  const words = [...new Int32Array(randomBytes(HEADER_BYTES - 4).buffer)];
  return mineWords(1000, (nonce) => sha256.hash(sha256.hash([...words, nonce]))[7]);
}
