// The ways in which a script is disguised. Each is applied to both classes alike.

import { transform } from "esbuild";
import obfuscator, { type ObfuscatorOptions } from "javascript-obfuscator";
import * as confuser from "js-confuser";
import { minify } from "terser";
import type { Side } from "./files.ts";

type Style = (code: string, seed: number) => Promise<string>;

const obfuscated =
  (options: ObfuscatorOptions): Style =>
  async (code, seed) =>
    obfuscator.obfuscate(code, { ...options, seed }).getObfuscatedCode();

const confused =
  (stringConcealing: boolean): Style =>
  async (code, seed) => {
    // It has no seed of its own.
    let state = (seed % 2147483646) + 1;
    Math.random = () => {
      state = (state * 48271) % 2147483647;
      return state / 2147483647;
    };
    return (await confuser.obfuscate(code, { target: "browser", preset: "low", stringConcealing }))
      .code;
  };

export const esbuild: Style = async (code) => (await transform(code, { minify: true })).code;

const TRAINED: Record<string, Style> = {
  terser: async (code) => (await minify(code, { module: true })).code ?? "",
  esbuild,
  "obfuscator-default": obfuscated({}),
  "obfuscator-base64": obfuscated({ stringArrayEncoding: ["base64"], stringArrayThreshold: 1 }),
  "obfuscator-medium": obfuscated({ optionsPreset: "medium-obfuscation" }),
};

export const STYLES: Record<Side, Record<string, Style>> = {
  training: TRAINED,
  test: {
    ...TRAINED,
    "obfuscator-high": obfuscated({ optionsPreset: "high-obfuscation" }),
    "confuser-low": confused(true),
    "confuser-plain-strings": confused(false),
  },
};

/** Restyles the script elements and handlers of one of our own pages. */
export async function restyledPage(
  page: string,
  style: (code: string) => Promise<string>,
): Promise<string> {
  const code =
    /(<script[^>]*>(?:<!\[CDATA\[)?)(.*?)(?=(?:\]\]>)?<\/script>)|( on\w+="|"javascript:)([^"]*)/gs;
  let result = page;
  for (const { 0: whole, 1: tag, 2: script, 3: attribute, 4: handler } of page.matchAll(code)) {
    if (script === "") continue;
    const restyled = await style(script ?? handler);
    const text = tag
      ? tag + restyled.replace(/<\/script/g, "<\\/script")
      : attribute + restyled.replace(/&/g, "&amp;").replace(/"/g, "&quot;");
    result = result.replace(whole, () => text);
  }
  return result;
}
