// Minifies a JavaScript module with Terser.

import { minify } from "terser";
import type { Step } from "../../../harness/workload";
import { javascript } from "../text";

export default async function setup(): Promise<Step> {
  const source = javascript(20, 24);
  return () => minify(source, { module: true });
}
