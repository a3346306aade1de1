// Redraws four moving lines with Chart.js on every frame, as a trading screen does.

import { Chart } from "chart.js/auto";
import type { Step } from "../../../harness/workload";
import { addCanvas, nextFrame } from "../page";
import { seeded } from "../random";
import { times } from "../sequence";

const POINTS = 150;

export default async function setup(): Promise<Step> {
  const random = seeded(61);
  const datasets = times(4, (id) => ({ label: `Fund ${id}`, data: times(POINTS, random.unit) }));
  const chart = new Chart(addCanvas(800, 500), {
    type: "line",
    data: { labels: times(POINTS, String), datasets },
    options: { animation: false, responsive: false },
  });
  return () => {
    for (const { data } of datasets) {
      data.push(data[POINTS - 1] + random.unit() - 0.5);
      data.shift();
    }
    chart.update();
    return nextFrame();
  };
}
