// Indexes documents and answers fuzzy queries with MiniSearch.

import MiniSearch from "minisearch";
import type { Step } from "../../../harness/workload";
import { orders } from "../text";

export default async function setup(): Promise<Step> {
  const documents = orders(1000, 35);
  return () => {
    const index = new MiniSearch({ fields: ["customer", "note"] });
    index.addAll(documents);
    return documents.slice(0, 5).map(({ note }) => index.search(note, { fuzzy: 0.3 }).length);
  };
}
