// The compiler as a worker of the app. An empty request only loads it.

import { type Progress, madeInThisBrowser, siteFile } from "./site";
import { type Bytes, type Store, Tools } from "./tools";

/** An answer, a download's progress, or why the worker cannot go on. */
export type Posted = Bytes | [done: number, total: number] | string;

const post = (message: Posted): void => self.postMessage(message);
const progress: Progress = (done, total) => post([done, total]);

const store: Store = {
  get: async (key) => (await madeInThisBrowser.get(key)) ?? siteFile(key, progress).catch(() => undefined),
  put: madeInThisBrowser.put,
};

async function load(): Promise<Tools> {
  const [llvm, system] = await Promise.all([siteFile("llvm", progress), siteFile("system", progress)]);
  if (!llvm || !system) throw new Error("the site was built without it");
  return new Tools(await WebAssembly.compile(llvm), system.buffer, store);
}

let loaded: Promise<Tools> | undefined;

self.onmessage = async ({ data }: MessageEvent<Bytes>) => {
  try {
    const tools = await (loaded ??= load());
    post(data.length > 0 ? await tools.answer(data) : data);
  } catch (error) {
    post(error instanceof Error ? error.message : String(error));
  }
};
