// Bundles the page into page.js and page.css. Usage: node build.js PAGE_FOLDER OUT_FOLDER
//
// Cargo runs a copy of it, beside packages that it has installed in a folder of its own.

import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const [page = ".", out = "dist"] = process.argv.slice(2);

await build({
  entryPoints: { page: join(resolve(page), "src/main.tsx") },
  outdir: out,
  nodePaths: [fileURLToPath(new URL("node_modules", import.meta.url))],
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  jsx: "automatic",
  logLevel: "warning",
});
