// The service worker. The page itself comes from the network whenever it can, so a new release shows at once; every
// other file has its contents' hash in its name, so a kept copy is never stale.

declare const self: ServiceWorkerGlobalScope;
declare const RELEASE: string;
declare const FILES: string[];

// Several copies of the site may share one origin.
const FAMILY = `dagscope ${self.registration.scope} `;
const CACHE = FAMILY + RELEASE;
/** A lecture hall's network often hangs instead of failing. */
const PATIENCE_MS = 4000;

async function keepRelease(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: file === "index.html" ? "no-cache" : "default" })));
  await self.skipWaiting();
}

/** The release before this one stays, as a tab that is still open may start a worker from it. */
async function dropOldReleases(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function page(request: Request): Promise<Response> {
  const fresh = fetch(request, { cache: "no-cache" });
  const kept = await caches.match("index.html", { cacheName: CACHE });
  if (!kept) return fresh;
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([fresh.catch(() => kept), late]);
}

async function file(request: Request): Promise<Response> {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(keepRelease()));
self.addEventListener("activate", (event) => event.waitUntil(dropOldReleases()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(self.registration.scope)) return;
  const path = new URL(request.url).pathname.slice(new URL(self.registration.scope).pathname.length);
  if (path === "" || path === "index.html") event.respondWith(page(request));
  else if (request.mode !== "navigate") event.respondWith(file(request));
});

export {};
