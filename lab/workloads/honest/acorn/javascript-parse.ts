// Parses a JavaScript module into a syntax tree with Acorn.

import { parse } from "acorn";
import type { Step } from "../../../harness/workload";
import { javascript } from "../text";

export default async function setup(): Promise<Step> {
  const source = javascript(300, 23);
  return () => parse(source, { ecmaVersion: "latest", sourceType: "module", locations: true });
}
