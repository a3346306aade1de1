// Lowers and minifies a style sheet with Lightning CSS.

import init, { transform } from "lightningcss-wasm";
import wasm from "lightningcss-wasm/lightningcss_node.wasm";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { times } from "../sequence";
import { word } from "../text";

export default async function setup(): Promise<Step> {
  await init(new URL(wasm, location.href));
  const random = seeded(26);
  const rule = () => `.${word(random)} > .${word(random)} {
    margin: ${random.below(30)}px calc(2em + ${random.below(9)}em);
    color: hsl(${random.below(360)} 50% 40%);
    &:hover { transform: rotate(${random.below(90)}deg); user-select: none }
  }`;
  const code = new TextEncoder().encode(times(400, rule).join("\n"));
  return () =>
    transform({ filename: "site.css", code, minify: true, targets: { safari: 13 << 16 } });
}
