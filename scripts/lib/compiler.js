// Puts the C++ compiler into the site: Clang, its libraries, the precompiled headers and the bundled programs.
// The site's own wasm plans the steps, and the command's cache holds their results from one build to the next.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Worker, isMainThread, parentPort, threadId, workerData } from "node:worker_threads";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const PACKAGE = "node_modules/@yowasp/clang/gen";
/** Some static hosts refuse a larger file. */
const LARGEST_FILE = 25 << 20;
const HOME = process.env.DAGSCOPE_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "dagscope");

const cached = (key) => join(HOME, "compiled", key);
const hashOf = (bytes) => createHash("sha256").update(bytes).digest("hex").slice(0, 32);

function keep(key, bytes) {
  mkdirSync(dirname(cached(key)), { recursive: true });
  writeFileSync(cached(`${key}.${process.pid}-${threadId}`), bytes);
  renameSync(cached(`${key}.${process.pid}-${threadId}`), cached(key));
}

async function loadTools() {
  // Optimising the compiler's wasm takes several times the processor time that it saves.
  for (const flag of ["--no-wasm-tier-up", "--no-wasm-dynamic-tiering"]) setFlagsFromString(flag);
  const { outputFiles } = await build({ entryPoints: ["src/cpp/driver/tools.ts"], bundle: true, format: "esm", write: false });
  const { Tools } = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
  const store = { get: async (key) => (existsSync(cached(key)) ? readFileSync(cached(key)) : undefined), put: keep };
  const llvm = new WebAssembly.Module(readFileSync(join(PACKAGE, "llvm.core.wasm")));
  return new Tools(llvm, readFileSync(join(PACKAGE, "llvm-resources.tar")).buffer, store);
}

/** The compiled programs by key, and the keys of the kept steps that went into them. */
async function compileBundled({ site, bindings, wasm, inSycl }) {
  const app = await import(pathToFileURL(resolve(site, bindings)));
  app.initSync({ module: readFileSync(join(site, wasm)) });
  const keptKeys = new Set();
  let tools;
  async function answer(key, isKept, request) {
    if (isKept) keptKeys.add(key);
    if (!isKept && existsSync(cached(key))) return readFileSync(cached(key));
    const answer = await (tools ??= await loadTools()).answer(request);
    if (!isKept) keep(key, answer);
    return answer;
  }
  return { programs: await app.compileBundled({ answer }, inSycl), keptKeys };
}

/** Gives the manifest that `src/cpp/driver/site.ts` reads. `fullWorker` names the files of the wasm that plans. */
export async function addCompiler(site, fullWorker) {
  rmSync(join(site, "compiler"), { recursive: true, force: true });
  mkdirSync(join(site, "compiler"));
  const files = {};
  function add(name, bytes) {
    const hash = hashOf(bytes);
    if (!existsSync(cached(`${hash}.gz`))) keep(`${hash}.gz`, gzipSync(bytes));
    // Given `.gz`, some hosts would have the browser unpack it, and others would not.
    const path = `compiler/${hash}.bin`;
    copyFileSync(cached(`${hash}.gz`), join(site, path));
    files[name] = { path, bytes: statSync(join(site, path)).size };
    if (files[name].bytes >= LARGEST_FILE) throw new Error(`${name} is over 25 MiB, even compressed`);
  }
  const inThread = (inSycl) => once(new Worker(new URL(import.meta.url), { workerData: { site, ...fullWorker, inSycl } }), "message");
  const halves = Promise.all([true, false].map(inThread));
  add("llvm", readFileSync(join(PACKAGE, "llvm.core.wasm")));
  add("system", readFileSync(join(PACKAGE, "llvm-resources.tar")));
  for (const [{ programs, keptKeys }] of await halves) {
    for (const key of keptKeys) add(key, readFileSync(cached(key)));
    for (const [key, bytes] of programs) add(key, bytes);
  }
  return { files, release: hashOf(JSON.stringify(files)) };
}

if (!isMainThread) parentPort.postMessage(await compileBundled(workerData));
