// Runs joins, grouping, text scans and updates on an in-memory SQLite database.

import initSqlJs from "sql.js";
import wasm from "sql.js/dist/sql-wasm-browser.wasm";
import type { Step } from "../../../harness/workload";
import { locatedAt } from "../asset";
import { cycle } from "../sequence";
import { orders } from "../text";

const QUERIES = [
  "SELECT region, count(*), avg(price) FROM orders GROUP BY region ORDER BY 3",
  "SELECT count(*) FROM orders WHERE note LIKE '%ven%tor%'",
  "SELECT sum(b.price) FROM orders a JOIN orders b ON b.id = a.id / 2 WHERE a.region < 20",
  "SELECT customer, sum(price) FROM orders GROUP BY customer ORDER BY 2 DESC LIMIT 20",
  "UPDATE orders SET price = 1000 - price WHERE region % 7 = 0",
];

export default async function setup(): Promise<Step> {
  const database = new (await initSqlJs(locatedAt(wasm))).Database();
  database.run(`CREATE TABLE orders (id INTEGER PRIMARY KEY, customer, region, price, note);
    CREATE INDEX by_customer ON orders (customer);
    BEGIN`);
  const insert = database.prepare("INSERT INTO orders VALUES (?, ?, ?, ?, ?)");
  for (const order of orders(10_000, 1)) insert.run(Object.values(order));
  insert.free();
  database.run("COMMIT");
  const query = cycle(QUERIES);
  return () => database.exec(query());
}
