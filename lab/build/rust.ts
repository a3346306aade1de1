// `import code from "./crate/src/lib.rs?rust-3"` compiles a Rust crate and gives the module's
// bytes. The suffixes `?rust-3-simd`, `?rust-z` and `?rust-1` choose other optimiser settings.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Plugin } from "esbuild";
import { LAB } from "./catalogue.ts";

const OUTPUT = resolve(LAB, "..", process.env.CARGO_TARGET_DIR ?? "target", "lab-wasm");
const TARGET = "wasm32-unknown-unknown";
/** The standard library is built from `rust-src`. */
const BUILD = `build --quiet --locked --release --target ${TARGET} -Zbuild-std=std,panic_abort`;

function compile(crate: string, setting: string): Uint8Array {
  const [level, simd] = setting.split("-");
  const output = join(OUTPUT, setting);
  execFileSync("cargo", BUILD.split(" "), {
    cwd: crate,
    env: {
      ...process.env,
      RUSTC_BOOTSTRAP: "1",
      CARGO_TARGET_DIR: output,
      CARGO_PROFILE_RELEASE_OPT_LEVEL: level,
      CARGO_ENCODED_RUSTFLAGS: simd ? "-Ctarget-feature=+simd128" : "",
    },
  });
  return readFileSync(join(output, TARGET, "release", "lab_miners.wasm"));
}

/** Adds the files of the crate to `sources`, since esbuild never sees them. */
export function rust(sources: string[]): Plugin {
  return {
    name: "rust",
    setup(build) {
      build.onLoad({ filter: /\.rs$/, namespace: "file" }, ({ path, suffix }) => {
        const crate = dirname(dirname(path));
        sources.push(join(crate, "Cargo.toml"), join(crate, "Cargo.lock"));
        sources.push(...readdirSync(dirname(path)).map((file) => join(dirname(path), file)));
        return { contents: compile(crate, suffix.replace("?rust-", "")), loader: "binary" };
      });
    },
  };
}
