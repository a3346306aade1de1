// A light page: a text editor that is being typed in, with a live count of its words.

import type { Step } from "../../../harness/workload";
import { append, pause } from "../page";
import { seeded } from "../random";
import { cycle } from "../sequence";
import { prose } from "../text";

export default async function setup(): Promise<Step> {
  const random = seeded(72);
  const status = append("p");
  const editor = Object.assign(append("div"), {
    contentEditable: "true",
    innerText: prose(60, 72),
  });
  const typed = editor.appendChild(new Text());
  const key = cycle([...prose(40, 73)]);
  editor.focus();
  return () => {
    typed.appendData(key());
    getSelection()?.collapse(typed, typed.length);
    status.textContent = `${editor.textContent.split(/\s+/).length} words`;
    return pause(60 + random.below(180));
  };
}
