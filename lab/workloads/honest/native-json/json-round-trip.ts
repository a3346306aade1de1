// Serialises and parses records with the browser's own JSON code.

import type { Step } from "../../../harness/workload";
import { orders } from "../text";

export default async function setup(): Promise<Step> {
  const records = orders(8000, 38);
  return () => JSON.parse(JSON.stringify(records));
}
