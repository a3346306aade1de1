// Carves one solid out of another with Manifold, as a CAD page does.

import load from "manifold-3d";
import wasm from "manifold-3d/manifold.wasm";
import type { Step } from "../../../harness/workload";
import { locatedAt } from "../asset";

export default async function setup(): Promise<Step> {
  const library = await load(locatedAt(wasm));
  library.setup();
  const ball = library.Manifold.sphere(10, 64);
  let turn = 0;
  return () => {
    const tool = ball.translate([6 * Math.cos(++turn), 6 * Math.sin(turn), 3]);
    const carved = ball.subtract(tool);
    const volume = carved.volume();
    carved.delete();
    tool.delete();
    return volume;
  };
}
