// Rewrites a large table on every frame, which keeps style and layout busy.

import type { Step } from "../../../harness/workload";
import { append, nextFrame } from "../page";
import { seeded } from "../random";
import { times } from "../sequence";
import { word } from "../text";

export default async function setup(): Promise<Step> {
  const random = seeded(41);
  const table = append("table");
  const rows = times(120, () => table.insertRow());
  const cells = rows.flatMap((row) => times(8, () => row.insertCell()));
  return async () => {
    for (const cell of cells) {
      cell.textContent = `${word(random)} ${random.below(1000)}`;
      cell.style.color = random.pick(["green", "crimson", "black"]);
    }
    await nextFrame();
  };
}
