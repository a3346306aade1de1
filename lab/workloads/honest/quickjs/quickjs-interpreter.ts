// Runs a script of objects, strings and recursion inside the QuickJS interpreter.

import variant from "@jitl/quickjs-wasmfile-release-sync";
import wasm from "@jitl/quickjs-wasmfile-release-sync/wasm?url";
import { newQuickJSWASMModuleFromVariant, newVariant } from "quickjs-emscripten-core";
import type { Step } from "../../../harness/workload";

const SCRIPT = `
  const tree = (depth) => depth ? { left: tree(depth - 1), right: tree(depth - 1) } : {};
  const size = (node) => node.left ? 1 + size(node.left) + size(node.right) : 1;
  const names = Array.from({ length: 3000 }, (_, i) => "item" + (i * 7919) % 3001);
  size(tree(13)) + names.sort().join().toUpperCase().split("1").length`;

export default async function setup(): Promise<Step> {
  const engine = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmLocation: wasm }));
  return () => engine.evalCode(SCRIPT);
}
