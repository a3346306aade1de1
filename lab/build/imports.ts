// Kinds of import that esbuild does not know by itself.

import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import type { Plugin } from "esbuild";

/** Many packages import Node's modules on a path that a browser never takes. */
export const emptyBuiltins: Plugin = {
  name: "empty-builtins",
  setup(build) {
    build.onResolve({ filter: /^[a-z]/ }, ({ path }) =>
      isBuiltin(path) ? { path, namespace: "builtin" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, () => ({
      contents: "module.exports = {};",
    }));
  },
};

/** `import url from "any/file?url"` copies the file and gives its URL. */
export const urlSuffix: Plugin = {
  name: "url-suffix",
  setup(build) {
    build.onResolve({ filter: /\?url$/ }, async ({ path, kind, resolveDir }) => {
      const found = await build.resolve(path.replace(/\?url$/, ""), { kind, resolveDir });
      return found.errors.length > 0
        ? { errors: found.errors }
        : { path: found.path, suffix: "?url" };
    });
    build.onLoad({ filter: /./, namespace: "file" }, async ({ path, suffix }) =>
      suffix === "?url" ? { contents: await readFile(path), loader: "file" } : undefined,
    );
  },
};
