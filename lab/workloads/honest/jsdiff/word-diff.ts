// Compares two drafts of a text word by word.

import { diffWords } from "diff";
import type { Step } from "../../../harness/workload";
import { prose } from "../text";

export default async function setup(): Promise<Step> {
  const draft = prose(200, 34);
  const revision = draft.replace(/\b[a-f]\w{5,}/g, "changed");
  return () => diffWords(draft, revision);
}
