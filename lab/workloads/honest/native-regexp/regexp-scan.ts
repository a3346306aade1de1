// Searches and rewrites text with the browser's own regular expression compiler.

import type { Step } from "../../../harness/workload";
import { prose } from "../text";

const PATTERNS = [
  /\b(\w+) \1\b/g,
  /\w*(?:ven|tor)\w*ing\b/gi,
  /^(?:\w+ ){9,}\w+\.$/gm,
  /[aeiou]{2}\w+?ly/g,
];

export default async function setup(): Promise<Step> {
  const text = prose(5000, 39);
  return () => PATTERNS.map((pattern) => text.replace(pattern, "<$&>").length);
}
