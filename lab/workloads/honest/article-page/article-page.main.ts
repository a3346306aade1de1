// A light page: a long article that its reader scrolls now and then.

import type { Step } from "../../../harness/workload";
import { append, pause } from "../page";
import { prose } from "../text";

const PARAGRAPHS = 80;

export default async function setup(): Promise<Step> {
  for (let id = 0; id < PARAGRAPHS; id++) append("p").textContent = prose(8, id);
  return () => {
    scrollTo(0, (scrollY + 120) % (document.body.scrollHeight / 2));
    return pause(700);
  };
}
