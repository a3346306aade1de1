// A light page: a chat room in which a few messages arrive each second.

import type { Step } from "../../../harness/workload";
import { append, pause } from "../page";
import { seeded } from "../random";
import { sentence, word } from "../text";

const KEPT_MESSAGES = 50;

export default async function setup(): Promise<Step> {
  const random = seeded(42);
  const log = append("ul");
  return () => {
    append("li", log).textContent = `${word(random)}: ${sentence(random)}`;
    if (log.childElementCount > KEPT_MESSAGES) log.firstElementChild?.remove();
    return pause(100 + random.below(500));
  };
}
