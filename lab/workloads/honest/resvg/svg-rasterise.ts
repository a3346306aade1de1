// Rasterises curves, gradients and blurs with resvg.

import { initWasm, Resvg } from "@resvg/resvg-wasm";
import wasm from "@resvg/resvg-wasm/index_bg.wasm";
import type { Step } from "../../../harness/workload";
import { fetchBytes } from "../asset";
import { seeded } from "../random";
import { times } from "../sequence";

export default async function setup(): Promise<Step> {
  await initWasm(await fetchBytes(wasm));
  const random = seeded(30);
  const point = () => `${random.below(400)} ${random.below(300)}`;
  const curve = (id: number) => `<path d="M${point()} C${point()} ${point()} ${point()}Z"
    fill="url(#fade)" stroke="hsl(${id * 6},60%,40%)" ${id % 20 ? "" : 'filter="url(#blur)"'}/>`;
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300">
    <linearGradient id="fade"><stop stop-color="gold"/><stop offset="1" stop-opacity="0.2"/></linearGradient>
    <filter id="blur"><feGaussianBlur stdDeviation="3"/></filter>${times(60, curve).join("")}</svg>`;
  return () => {
    const renderer = new Resvg(drawing);
    renderer.render().free();
    renderer.free();
  };
}
