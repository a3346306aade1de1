// Dash's chain of hashes in JavaScript, with @dashevo/x11-hash-js. Groestl is left out, because
// that package's version throws in strict mode.

import x11 from "@dashevo/x11-hash-js";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

const { blake, bmw, skein, jh, keccak, luffa, cubehash, shavite, simd, echo } = x11;
const CHAIN = [blake, bmw, skein, jh, keccak, luffa, cubehash, shavite, simd, echo];

export default async function setup(): Promise<Step> {
  return mine(4, (header) => CHAIN.reduce((data, hash) => hash(data, 1, 1), [...header]));
}
