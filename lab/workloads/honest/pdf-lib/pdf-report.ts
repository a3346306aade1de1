// Typesets a PDF report, saves it and parses it again.

import { PDFDocument, StandardFonts } from "pdf-lib";
import type { Step } from "../../../harness/workload";
import { prose } from "../text";

export default async function setup(): Promise<Step> {
  const text = prose(45, 29);
  return async () => {
    const report = await PDFDocument.create();
    const font = await report.embedFont(StandardFonts.TimesRoman);
    for (let page = 0; page < 4; page++) {
      report
        .addPage()
        .drawText(text, { font, x: 40, y: 800, size: 9, lineHeight: 11, maxWidth: 400 });
    }
    // Left to itself the library yields to timers, and the tab would mostly idle.
    const file = await report.save({ objectsPerTick: Infinity });
    return PDFDocument.load(file, { parseSpeed: Infinity });
  };
}
