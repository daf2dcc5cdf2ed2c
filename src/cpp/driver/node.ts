// The compiler as a child of the command: `node driver.mjs PACKAGE_FOLDER CACHE_FOLDER`.
// Requests come on standard input and answers go to standard output, each after its length.

/// <reference types="node" />

import { readFile, rename, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Worker, parentPort, workerData } from "node:worker_threads";
import { type Bytes, type Store, Tools } from "./tools";

/** Clang recurses as deeply as templates and expressions nest. */
const STACK_MIB = 64;

function folderStore(folder: string): Store {
  return {
    async get(key) {
      const path = join(folder, key);
      // The date tells the command what is still in use.
      await utimes(path, new Date(), new Date()).catch(() => undefined);
      return readFile(path).catch(() => undefined);
    },
    async put(key, bytes) {
      const unfinished = join(folder, `${key}.${process.pid}`);
      // A cache that cannot be written costs only time.
      await writeFile(unfinished, bytes)
        .then(() => rename(unfinished, join(folder, key)))
        .catch(() => undefined);
    },
  };
}

async function load([packageFolder = "", cacheFolder = ""]: string[]): Promise<Tools> {
  const read = (name: string) => readFile(join(packageFolder, "gen", name));
  const [llvm, system] = await Promise.all([read("llvm.core.wasm"), read("llvm-resources.tar")]);
  return new Tools(new WebAssembly.Module(llvm), system.buffer, folderStore(cacheFolder));
}

/** The tools have a thread of their own, so that this one sees the command end even if they hang. */
function relay(): void {
  // Optimising 74 MB of wasm takes several times the processor time that it saves.
  for (const flag of ["--no-wasm-tier-up", "--no-wasm-dynamic-tiering", "--wasm-lazy-validation"]) setFlagsFromString(flag);
  const options = { workerData: process.argv.slice(2), resourceLimits: { stackSizeMb: STACK_MIB } };
  const worker = new Worker(new URL(import.meta.url), options);
  worker.on("message", (answer: Bytes) => {
    const length = Buffer.alloc(4);
    length.writeUInt32LE(answer.length);
    process.stdout.write(Buffer.concat([length, answer]));
  });
  let length: number | undefined;
  process.stdin.on("readable", () => {
    length ??= (process.stdin.read(4) as Buffer | null)?.readUInt32LE();
    const request = length === undefined ? null : (process.stdin.read(length) as Buffer | null);
    if (!request) return;
    length = undefined;
    worker.postMessage(request);
    process.stdin.read(0);
  });
  process.stdin.on("end", () => process.kill(process.pid));
}

if (parentPort) {
  const [port, tools] = [parentPort, load(workerData as string[])];
  port.on("message", async (request: Bytes) => port.postMessage(await (await tools).answer(request)));
} else {
  relay();
}
