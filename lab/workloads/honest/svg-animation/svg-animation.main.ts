// Lets CSS animate many SVG shapes, which keeps style and paint busy with almost no script.

import type { Step } from "../../../harness/workload";
import { append, nextFrame } from "../page";
import { seeded } from "../random";
import { times } from "../sequence";

const STYLE = `
  @keyframes sway { to { fill: gold; stroke-dashoffset: 90; transform: rotate(40deg) scale(1.3) } }
  ellipse { fill: teal; stroke: navy; stroke-dasharray: 9; animation: sway infinite alternate }`;

export default async function setup(): Promise<Step> {
  const random = seeded(62);
  const shapes = times(
    150,
    () => `<ellipse cx="${random.below(800)}" cy="${random.below(500)}" rx="24" ry="12"
      style="animation-duration: ${1 + 3 * random.unit()}s"/>`,
  );
  append("style").textContent = STYLE;
  append("div").innerHTML = `<svg width="800" height="600">${shapes.join("")}</svg>`;
  return nextFrame;
}
