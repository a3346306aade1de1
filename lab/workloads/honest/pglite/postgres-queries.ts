// Runs joins, window functions and text searches on PostgreSQL compiled to WebAssembly.

import { PGlite } from "@electric-sql/pglite";
import type { Step } from "../../../harness/workload";
import { fetchBytes } from "../asset";
// The package does not export these two files.
import files from "../node_modules/@electric-sql/pglite/dist/pglite.data";
import wasm from "../node_modules/@electric-sql/pglite/dist/pglite.wasm";
import { cycle } from "../sequence";
import { orders } from "../text";

const QUERIES = [
  "SELECT region, count(*), stddev(price) FROM orders GROUP BY region ORDER BY 3",
  "SELECT id, rank() OVER (PARTITION BY region ORDER BY price) FROM orders ORDER BY 2 LIMIT 20",
  "SELECT count(*) FROM orders WHERE note ~ 'ven.*tor'",
  "SELECT sum(b.price) FROM orders a JOIN orders b ON b.id = a.id / 2 WHERE a.region < 20",
];

export default async function setup(): Promise<Step> {
  const database = await PGlite.create({
    wasmModule: await WebAssembly.compile(await fetchBytes(wasm)),
    fsBundle: new Blob([await fetchBytes(files)]),
  });
  await database.query(
    `CREATE TABLE orders AS SELECT * FROM json_to_recordset($1)
      AS fields (id int, region int, price numeric, note text)`,
    [orders(5000, 54)],
  );
  const query = cycle(QUERIES);
  return () => database.query(query());
}
