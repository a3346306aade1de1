// Packs files into a ZIP archive and unpacks them again with fflate.

import { unzipSync, zipSync } from "fflate";
import type { Step } from "../../../harness/workload";
import { times } from "../sequence";
import { compressible } from "../text";

export default async function setup(): Promise<Step> {
  const files = Object.fromEntries(times(8, (id) => [`${id}.txt`, compressible(300, id)]));
  return () => unzipSync(zipSync(files, { level: 3 }));
}
