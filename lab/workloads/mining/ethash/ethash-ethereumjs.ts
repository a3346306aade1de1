// Ethash from a small cache, deriving each dataset item on demand, with @ethereumjs/ethash.

import { Ethash } from "@ethereumjs/ethash";
import type { Step } from "../../../harness/workload";
import { mine, randomBytes } from "../_job";

export default async function setup(): Promise<Step> {
  const ethash = new Ethash();
  ethash.mkcache(1021 * 64, randomBytes(32));
  return mine(1, (header) => ethash.run(header.slice(0, 32), header.slice(-8), 2 ** 30).hash);
}
