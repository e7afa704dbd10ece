// The service worker: keeps one whole release, so that the page works offline.
//
// Every file but index.html lives in a folder named after the release's hash, so two releases can never mix.

/** Both are filled in by the build. */
declare const RELEASE: string;
declare const FILES: string[];

interface WorkerEvents {
  install: { waitUntil(work: Promise<unknown>): void };
  activate: { waitUntil(work: Promise<unknown>): void };
  fetch: { request: Request; respondWith(response: Promise<Response>): void };
}

const scope = self as unknown as {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  addEventListener<Name extends keyof WorkerEvents>(name: Name, listener: (event: WorkerEvents[Name]) => void): void;
};

const HOME = scope.registration.scope;
const CACHE = `${HOME} ${RELEASE}`;

async function keepRelease(): Promise<void> {
  const home = await fetch(HOME, { cache: "reload" });
  if (!(await home.clone().text()).includes(RELEASE)) throw new Error("the site changed while it was being cached");
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES);
  await cache.put(HOME, home);
}

/** Runs once no tab uses the previous release. */
async function dropOtherReleases(): Promise<void> {
  const stale = (await caches.keys()).filter((name) => name.startsWith(`${HOME} `) && name !== CACHE);
  await Promise.all(stale.map((name) => caches.delete(name)));
  await scope.clients.claim();
}

async function answer(request: Request): Promise<Response> {
  if (request.mode !== "navigate") return (await caches.match(request)) ?? fetch(request);
  // The network goes first here, so that a reload picks up a new release.
  return fetch(request).catch(async () => (await caches.match(HOME, { cacheName: CACHE })) ?? Response.error());
}

scope.addEventListener("install", (event) => event.waitUntil(keepRelease()));
scope.addEventListener("activate", (event) => event.waitUntil(dropOtherReleases()));
scope.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export {};
