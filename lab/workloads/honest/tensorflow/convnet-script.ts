// Runs a convolutional network with plain JavaScript kernels.

import type { Step } from "../../../harness/workload";
import "@tensorflow/tfjs-backend-cpu";
import { setBackend } from "@tensorflow/tfjs-core";
import { convolutional } from "./_networks";

export default async function setup(): Promise<Step> {
  await setBackend("cpu");
  return convolutional(48);
}
