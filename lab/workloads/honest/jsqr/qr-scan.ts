// Finds and decodes a QR code in a grainy picture, as a camera page does for every frame.

import scan from "jsqr";
import qrcode from "qrcode-generator";
import type { Step } from "../../../harness/workload";
import { photo } from "../image";
import { prose } from "../text";

const MODULE_PIXELS = 5;
const MARGIN_MODULES = 6;

export default async function setup(): Promise<Step> {
  const code = qrcode(0, "M");
  code.addData(prose(2, 37));
  code.make();
  const modules = code.getModuleCount();
  const side = MODULE_PIXELS * (modules + 2 * MARGIN_MODULES);
  const moduleAt = (pixel: number) => Math.floor(pixel / MODULE_PIXELS) - MARGIN_MODULES;
  const frame = photo(side, side, 37).data.map((value, offset) => {
    const row = moduleAt(offset / 4 / side);
    const column = moduleAt((offset / 4) % side);
    const inside = Math.min(row, column) >= 0 && Math.max(row, column) < modules;
    return value / 8 + (inside && code.isDark(row, column) ? 0 : 200);
  });
  return () => {
    if (!scan(frame, side, side)) throw new Error("the QR code was not found");
  };
}
