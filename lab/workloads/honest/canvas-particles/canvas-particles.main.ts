// Animates linked particles on a canvas, as decorative page backgrounds do.

import type { Step } from "../../../harness/workload";
import { addCanvas, nextFrame } from "../page";
import { seeded } from "../random";
import { times } from "../sequence";

export default async function setup(): Promise<Step> {
  const context = addCanvas(800, 600);
  const random = seeded(40);
  const orbits = times(700, () => ({
    across: random.unit(),
    down: random.unit(),
    phase: random.below(99),
  }));
  return async () => {
    const time = (await nextFrame()) / 2000;
    const dots = orbits.map(({ across, down, phase }) => ({
      x: 400 + 400 * Math.sin(across * time + phase),
      y: 300 + 300 * Math.cos(down * time + 2 * phase),
    }));
    context.clearRect(0, 0, 800, 600);
    for (const [index, dot] of dots.entries()) {
      context.strokeStyle = `hsl(${index} 70% 50% / 0.5)`;
      context.beginPath();
      context.arc(dot.x, dot.y, 2, 0, 2 * Math.PI);
      for (const other of dots.slice(0, index)) {
        if (Math.hypot(dot.x - other.x, dot.y - other.y) > 30) continue;
        context.moveTo(dot.x, dot.y);
        context.lineTo(other.x, other.y);
      }
      context.stroke();
    }
  };
}
