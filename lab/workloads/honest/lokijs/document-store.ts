// Filters, sorts and updates documents in a LokiJS collection.

import Loki from "lokijs";
import type { Step } from "../../../harness/workload";
import { type Order, orders } from "../text";

export default async function setup(): Promise<Step> {
  const store = new Loki("shop").addCollection<Order>("orders", { indices: ["region"] });
  store.insert(orders(15_000, 22));
  let turn = 0;
  return () => {
    const region = turn++ % 40;
    store.findAndUpdate({ region }, (order) => {
      order.price = 1000 - order.price;
    });
    return store
      .chain()
      .find({ price: { $gt: region * 20 } })
      .simplesort("customer")
      .limit(50)
      .data();
  };
}
