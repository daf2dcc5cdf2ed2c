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

/** These have no hash in their names. */
const isPage = (file: string): boolean => /\.(?:html|txt)$/.test(file);

async function keepRelease(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: isPage(file) ? "no-cache" : "default" })));
  await self.skipWaiting();
}

/** The release before this one stays, as a tab that is still open may start a worker from it. */
async function dropOldReleases(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function page(request: Request, name: string): Promise<Response> {
  const fresh = fetch(request, { cache: "no-cache" });
  const stored = await caches.match(name, { cacheName: CACHE });
  if (!stored) return fresh;
  // A browser refuses to show a response that came by way of a redirect, so this copy does not remember one.
  const kept = new Response(stored.body, stored);
  const unlessFailed = fresh.then((answer) => (answer.status >= 400 ? kept : answer)).catch(() => kept);
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([unlessFailed, late]);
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
  const name = path || "index.html";
  if (isPage(name) && FILES.includes(name)) event.respondWith(page(request, name));
  // The compiler keeps its own files, and only once they are needed.
  else if (request.mode !== "navigate" && !path.startsWith("compiler/")) event.respondWith(file(request));
});

export {};
