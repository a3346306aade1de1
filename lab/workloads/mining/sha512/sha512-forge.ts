// SHA-512 with node-forge, on binary strings and pairs of 32-bit words.

import forge from "node-forge";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

export default async function setup(): Promise<Step> {
  return mine(300, (header) =>
    forge.md.sha512
      .create()
      .update(String.fromCharCode(...header))
      .digest()
      .toHex(),
  );
}
