// Renders a list with Preact on every frame, while its prices change and its rows trade places.

import { h, render } from "preact";
import type { Step } from "../../../harness/workload";
import { append, nextFrame } from "../page";
import { seeded } from "../random";
import { type Order, orders } from "../text";

function Row({ customer, price, note }: Order) {
  return h("li", { title: note }, h("b", null, customer), " ", h("span", null, price.toFixed(2)));
}

export default async function setup(): Promise<Step> {
  const random = seeded(60);
  const rows = orders(400, 60);
  const list = append("ol");
  return () => {
    for (let change = 0; change < 10; change++) random.pick(rows).price = 1000 * random.unit();
    rows.sort((a, b) => b.price - a.price);
    render(
      rows.map((row) => h(Row, { key: row.id, ...row })),
      list,
    );
    return nextFrame();
  };
}
