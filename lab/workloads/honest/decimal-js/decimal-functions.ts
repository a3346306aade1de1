// Evaluates logarithms, roots and sines to 300 decimal digits.

import { Decimal } from "decimal.js";
import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  const Precise = Decimal.clone({ precision: 300 });
  let turn = 0;
  return () => new Precise(2 + (turn++ % 97)).ln().sqrt().sin().toString();
}
