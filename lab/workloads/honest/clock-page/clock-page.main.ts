// A light page: a world clock that ticks twice a second.

import type { Step } from "../../../harness/workload";
import { append, pause } from "../page";

export default async function setup(): Promise<Step> {
  const clocks = ["UTC", "Asia/Tokyo", "America/Lima"].map((timeZone) => ({
    face: append("h1"),
    format: new Intl.DateTimeFormat("en", { timeZone, timeStyle: "long" }),
  }));
  return () => {
    for (const { face, format } of clocks) face.textContent = format.format();
    return pause(500);
  };
}
