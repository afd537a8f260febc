// Bundles the packing list of the framework that the scenario names.

import { readFile } from "node:fs/promises";
import { build } from "esbuild";
import { compile } from "svelte/compiler";

/** @type {import("esbuild").Plugin} */
const svelte = {
  name: "svelte",
  setup(bundler) {
    bundler.onLoad({ filter: /\.svelte$/ }, async ({ path }) => ({
      contents: compile(await readFile(path, "utf8"), { filename: path }).js.code,
    }));
  },
};

await build({
  entryPoints: ["./{{name}}.js"],
  outfile: "bundle.js",
  bundle: true,
  format: "esm",
  jsx: "automatic",
  loader: { ".js": "jsx" },
  define: { "process.env.NODE_ENV": '"production"' },
  plugins: [svelte],
});
