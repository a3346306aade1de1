// Finds the outlines in camera frames with OpenCV, as a document scanner does.

import type * as OpenCv from "@techstark/opencv-js";
import script from "@techstark/opencv-js/dist/opencv.js?url";
import type { Step } from "../../../harness/workload";
import { runScript } from "../asset";
import { photo } from "../image";

export default async function setup(): Promise<Step> {
  const module = { exports: {} as typeof OpenCv & { onRuntimeInitialized(): void } };
  // The exports have a `then` that never settles, so they must not pass through a promise.
  await runScript(script, "undefined", { module });
  const cv = module.exports;
  await new Promise<void>((resolve) => {
    cv.onRuntimeInitialized = resolve;
  });
  const frame = cv.matFromImageData(photo(640, 480, 51));
  const [grey, edges, nesting] = [new cv.Mat(), new cv.Mat(), new cv.Mat()];
  const outlines = new cv.MatVector();
  return () => {
    cv.cvtColor(frame, grey, cv.COLOR_RGBA2GRAY);
    cv.GaussianBlur(grey, grey, new cv.Size(5, 5), 0);
    cv.Canny(grey, edges, 30, 90);
    cv.findContours(edges, outlines, nesting, cv.RETR_LIST, cv.CHAIN_APPROX_SIMPLE);
  };
}
