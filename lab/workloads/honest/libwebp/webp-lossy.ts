// Encodes a picture as lossy WebP, which is mostly vector transforms.

import type { Step } from "../../../harness/workload";
import { photo } from "../image";
import { encoder } from "./_encoder";

export default async function setup(): Promise<Step> {
  return encoder(photo(400, 300, 4), { quality: 80 });
}
