// Opens a PDF with pdf.js and extracts its text, as a viewer does for searching.

import { PDFDocument } from "pdf-lib";
import { extractText, getDocumentProxy } from "unpdf";
import type { Step } from "../../../harness/workload";
import { prose } from "../text";

const PAGES = 5;

export default async function setup(): Promise<Step> {
  const draft = await PDFDocument.create();
  for (let page = 0; page < PAGES; page++) {
    draft.addPage().drawText(prose(60, page), { x: 30, y: 800, size: 9, lineHeight: 12 });
  }
  const file = await draft.save();
  return async () => {
    const pdf = await getDocumentProxy(file.slice(), { verbosity: 0 });
    await extractText(pdf);
    await pdf.loadingTask.destroy();
  };
}
