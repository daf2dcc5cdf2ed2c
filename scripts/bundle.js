// Trunk's last step: bundles the TypeScript and the style sheets into the site, and writes its service worker.
// Given a folder, it redoes a finished site, which shows a change of style without building any Rust.

import { createHash } from "node:crypto";
import { execSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

if (!existsSync("node_modules/esbuild")) execSync("npm ci --no-audit --no-fund", { stdio: "inherit" });
const { build } = await import("esbuild");
const { manualPage } = await import("./lib/manual.js");
const { addCompiler } = await import("./lib/compiler.js");
const { licences } = await import("./lib/licences.js");

const site = process.argv[2] ?? process.env.TRUNK_STAGING_DIR;
const SERVICE_WORKER = "offline.js";

/** Gives the name of the file that `entry` became. */
async function bundle(entry, options = {}) {
  const { metafile } = await build({
    entryPoints: [entry],
    outdir: site,
    entryNames: "[name]-[hash]",
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome123", "firefox128", "safari17.5"],
    loader: { ".woff2": "file", ".svg": "dataurl" },
    metafile: true,
    ...options,
  });
  return basename(Object.keys(metafile.outputs).find((name) => metafile.outputs[name].entryPoint));
}

function siteFiles() {
  const entries = readdirSync(site, { withFileTypes: true });
  return entries.filter((entry) => entry.isFile() && entry.name !== SERVICE_WORKER).map((entry) => entry.name);
}

/** Trunk leaves a worker's files without a hash, and one that is cached must never be taken for a later one. */
function hashed(stem, extension) {
  const path = join(site, stem + extension);
  if (!existsSync(path)) return siteFiles().find((name) => name.startsWith(`${stem}-`) && name.endsWith(extension));
  const name = `${stem}-${createHash("sha256").update(readFileSync(path)).digest("hex").slice(0, 16)}${extension}`;
  renameSync(path, join(site, name));
  return name;
}

for (const name of siteFiles()) if (/^(app|boot|compiler)-/.test(name)) rmSync(join(site, name));

const worker = await bundle("src/worker/boot.ts");
const bindings = siteFiles().find((name) => /^dagscope.*\.js$/.test(name));
const fullWorker = { bindings: hashed("full_worker", ".js"), wasm: hashed("full_worker_bg", ".wasm") };
const COMPILER = JSON.stringify(await addCompiler(site, fullWorker));
const compilerWorker = await bundle("src/cpp/driver/compiler.ts", { define: { COMPILER } });
const define = {
  WORKER_FILE: JSON.stringify(worker),
  BINDINGS_FILE: JSON.stringify(bindings),
  FULL_WORKER: JSON.stringify(fullWorker),
  COMPILER_WORKER_FILE: JSON.stringify(compilerWorker),
  COMPILER,
};
const [script, styles] = await Promise.all([bundle("src/ui/app.ts", { define }), bundle("src/ui/app.css")]);

const index = join(site, "index.html");
const page = readFileSync(index, "utf8")
  .replace(/(?<=id="app-script" src=")[^"]*/, script)
  .replace(/(?<=id="app-styles" href=")[^"]*/, styles);
writeFileSync(index, page);
const manual = manualPage(styles);
writeFileSync(join(site, "manual.html"), manual);

writeFileSync(join(site, "licences.txt"), licences());

const files = siteFiles().sort();
const release = createHash("sha256").update(page).update(manual).update(files.join()).digest("hex").slice(0, 16);
await bundle("src/ui/offline/offline.ts", {
  entryNames: "[name]",
  format: "iife",
  define: { RELEASE: JSON.stringify(release), FILES: JSON.stringify(files) },
});
