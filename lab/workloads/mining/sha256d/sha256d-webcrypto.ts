// Double SHA-256 with WebCrypto, so the hash is native code and most time goes on promises.

import type { Step } from "../../../harness/workload";
import { mineAsync } from "../_job";

export default async function setup(): Promise<Step> {
  const sha256 = (data: BufferSource) => crypto.subtle.digest("SHA-256", data);
  return mineAsync(100, async (header) => new Uint8Array(await sha256(await sha256(header))));
}
