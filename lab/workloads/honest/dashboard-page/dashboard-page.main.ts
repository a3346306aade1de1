// A light page: a dashboard that fetches its figures every second and redraws its bars.

import type { Step } from "../../../harness/workload";
import { addCanvas, append, pause } from "../page";
import { cycle, times } from "../sequence";
import { type Order, orders } from "../text";

export default async function setup(): Promise<Step> {
  const report = cycle(
    times(5, (seed) => URL.createObjectURL(new Blob([JSON.stringify(orders(500, seed))]))),
  );
  const headline = append("h1");
  const chart = addCanvas(800, 300);
  return async () => {
    const sales: Order[] = await (await fetch(report())).json();
    const totals: number[] = [];
    for (const { region, price } of sales) totals[region] = (totals[region] ?? 0) + price;
    headline.textContent = totals.reduce((sum, total) => sum + total).toLocaleString("en");
    chart.clearRect(0, 0, 800, 300);
    for (const [region, total] of totals.entries()) {
      chart.fillRect(20 * region, 300, 16, -total / 50);
      chart.fillText(`${region}`, 20 * region, 10);
    }
    await pause(1000);
  };
}
