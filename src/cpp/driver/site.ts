// The compiler's files on the site. Each is fetched when it is first needed, and then kept for offline use.

import type { Bytes } from "./tools";

/** `scripts/lib/compiler.js` writes this. Each file is in gzip's format, and has its contents' hash in its name. */
export interface Manifest {
  /** By `llvm`, `system`, a kept step's key or a bundled program's key. */
  files: Record<string, { path: string; bytes: number }>;
  /** Changes whenever any of the files does. */
  release: string;
}

declare const COMPILER: Manifest;

/** Called as the files that are on their way grow, and with two zeros once none is. */
export type Progress = (done: number, total: number) => void;

const address = (path: string): string => new URL(path, import.meta.url).href;
const madeHere = (key: string): string => address(`compiler/${COMPILER.release}/${key}`);

let opened: Promise<Cache | undefined> | undefined;

/** Undefined where nothing may be kept, as over plain HTTP. What only an earlier release needed is dropped. */
function cache(): Promise<Cache | undefined> {
  const open = async () => {
    const cache = await caches.open(`dagscope-compiler ${address("./")}`);
    const wanted = new Set(Object.values(COMPILER.files).map(({ path }) => address(path)));
    const stale = (await cache.keys()).filter(({ url }) => !wanted.has(url) && !url.startsWith(madeHere("")));
    await Promise.all(stale.map((request) => cache.delete(request)));
    return cache;
  };
  return (opened ??= open().catch(() => undefined));
}

async function keep(url: string, contents: Blob | Bytes): Promise<void> {
  // Without room, it is only fetched or made again.
  await (await cache())?.put(url, new Response(contents)).catch(() => undefined);
}

const arriving = { done: 0, total: 0, files: 0 };

async function download(url: string, bytes: number, progress: Progress): Promise<Blob> {
  Object.assign(arriving, { total: arriving.total + bytes, files: arriving.files + 1 });
  progress(arriving.done, arriving.total);
  try {
    const response = await fetch(url);
    if (!response.ok || !response.body) throw new Error(`the site answered ${response.status}`);
    const counter = new TransformStream<Bytes, Bytes>({
      transform(chunk, next) {
        progress((arriving.done += chunk.length), arriving.total);
        next.enqueue(chunk);
      },
    });
    const packed = await new Response(response.body.pipeThrough(counter)).blob();
    if (packed.size !== bytes) throw new Error("a file came cut off or changed");
    return packed;
  } finally {
    if (--arriving.files === 0) progress((arriving.done = 0), (arriving.total = 0));
  }
}

/** Undefined if the site has no such file. It fails if the file cannot be fetched. */
export async function siteFile(name: string, progress: Progress): Promise<Bytes | undefined> {
  const file = COMPILER.files[name];
  if (!file) return undefined;
  const url = address(file.path);
  let packed = await (await (await cache())?.match(url))?.blob();
  if (!packed) await keep(url, (packed = await download(url, file.bytes, progress)));
  return new Uint8Array(await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/** A step's output that the site does not have, or that could not be fetched. */
export const madeInThisBrowser = {
  async get(key: string): Promise<Bytes | undefined> {
    const kept = await (await cache())?.match(madeHere(key));
    return kept && new Uint8Array(await kept.arrayBuffer());
  },
  put: (key: string, bytes: Bytes): Promise<void> => keep(madeHere(key), bytes),
};
