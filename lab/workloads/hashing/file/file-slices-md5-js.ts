// Fingerprints a file slice by slice, as an uploader does, with spark-md5.

import SparkMD5 from "spark-md5";
import type { Step } from "../../../harness/workload";
import { fileSlices, stream } from "../_stream";

export default async function setup(): Promise<Step> {
  return stream(fileSlices(), () => {
    const hasher = new SparkMD5.ArrayBuffer();
    return { update: (chunk) => hasher.append(chunk.slice().buffer), finish: () => hasher.end() };
  });
}
