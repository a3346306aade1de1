// Changes the interest rate in a spreadsheet of loans, and recalculates all that depends on it.

import { HyperFormula } from "hyperformula";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { orders } from "../text";

export default async function setup(): Promise<Step> {
  const random = seeded(56);
  const loans = orders(400, 56).map(({ customer, price, region }, index) => {
    const row = index + 2;
    return [
      customer,
      price,
      `=ROUND(PMT($A$1/12, ${12 + region}, -B${row}), 2)`,
      `=SUM(C$2:C${row})`,
      `=IF(C${row}>AVERAGE(C$2:C$401), UPPER(A${row}), A${row}&" "&C${row})`,
    ];
  });
  const book = HyperFormula.buildFromArray([[0.05], ...loans], { licenseKey: "gpl-v3" });
  return () => book.setCellContents({ sheet: 0, row: 0, col: 0 }, 0.01 + random.unit() / 10);
}
