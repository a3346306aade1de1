// A light page: a player that shows 30 ready-made frames a second on a canvas.

import type { Step } from "../../../harness/workload";
import { photo } from "../image";
import { addCanvas, append, pause } from "../page";
import { cycle, times } from "../sequence";

const FRAME_MS = 1000 / 30;

export default async function setup(): Promise<Step> {
  const screen = addCanvas(640, 360);
  const progress = append("progress");
  const frame = cycle(
    await Promise.all(times(6, (seed) => createImageBitmap(photo(320, 180, seed)))),
  );
  return () => {
    screen.drawImage(frame(), 0, 0, 640, 360);
    progress.value = (performance.now() / 60_000) % 1;
    return pause(FRAME_MS - (performance.now() % FRAME_MS));
  };
}
