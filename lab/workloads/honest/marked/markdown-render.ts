// Turns Markdown into HTML with Marked, which is mostly regular expressions.

import { marked } from "marked";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { times } from "../sequence";
import { sentence, word } from "../text";

export default async function setup(): Promise<Step> {
  const random = seeded(25);
  const line = () => `${sentence(random)} **${word(random)}** [${word(random)}](#top) \`code\``;
  const section = () =>
    `## ${word(random)}\n\n${line()}\n${line()}\n\n- ${line()}\n- ${line()}\n\n> ${line()}\n`;
  const source = times(120, section).join("\n");
  return () => marked.parse(source);
}
