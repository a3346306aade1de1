// Encodes a picture as lossless WebP, which is mostly match finding and entropy estimates.

import type { Step } from "../../../harness/workload";
import { photo } from "../image";
import { encoder } from "./_encoder";

export default async function setup(): Promise<Step> {
  return encoder(photo(200, 150, 5), { lossless: 1 });
}
