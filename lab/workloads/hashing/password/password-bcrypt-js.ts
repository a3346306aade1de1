// Hashes passwords with bcryptjs, at its default cost of 10.

import { hashSync } from "bcryptjs";
import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  return () => hashSync("correct horse battery staple", 10);
}
