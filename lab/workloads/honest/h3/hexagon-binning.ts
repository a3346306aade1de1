// Bins map positions into H3 hexagons, whose indexes are packed 64-bit words.

import { cellToBoundary, gridDisk, latLngToCell } from "h3-js";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { times } from "../sequence";

export default async function setup(): Promise<Step> {
  const random = seeded(32);
  const places = times(400, () => [120 * random.unit() - 60, 360 * random.unit() - 180]);
  return () =>
    places.map(([latitude, longitude]) => {
      const cell = latLngToCell(latitude, longitude, 9);
      return gridDisk(cell, 2).length + cellToBoundary(cell).length;
    });
}
