// The service worker: keeps one whole release, so that the page works offline.
//
// Every file but index.html lives in a folder named after the release's hash, so two releases can
// never mix.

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
  addEventListener<Name extends keyof WorkerEvents>(
    name: Name,
    listener: (event: WorkerEvents[Name]) => void,
  ): void;
};

/** How long the server has to answer before the kept copy does. */
const TIMEOUT_MS = 3000;
const TOO_MANY_REQUESTS = 429;
const HOME = scope.registration.scope;
const CACHE = `${HOME} ${RELEASE}`;

async function keepRelease(): Promise<void> {
  const home = await fetch(HOME, { cache: "reload" });
  const html = await home.clone().text();
  if (!html.includes(RELEASE)) throw new Error("the site changed while it was being cached");
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => new Request(file, { priority: "low" })));
  await cache.put(HOME, home);
}

/** Runs once no tab uses the previous release. */
async function dropOtherReleases(): Promise<void> {
  const stale = (await caches.keys()).filter(
    (name) => name.startsWith(`${HOME} `) && name !== CACHE,
  );
  await Promise.all(stale.map((name) => caches.delete(name)));
  await scope.clients.claim();
}

async function answer(request: Request): Promise<Response> {
  // A pass's source opens in a tab too, but it is a file of the release and not the page.
  const isPage = request.mode === "navigate" && !request.url.startsWith(`${HOME}release-`);
  if (!isPage) return (await caches.match(request)) ?? fetch(request);
  const kept = await caches.match(HOME, { cacheName: CACHE });
  if (!kept) return fetch(request);
  // The network goes first here, so that a reload picks up a new release.
  const timeout = new Promise<Response>((done) => setTimeout(done, TIMEOUT_MS, kept));
  return Promise.race([fetchWhole(request).catch(() => kept), timeout]);
}

/**
 * Rejects if the server is in trouble, and waits for the body too, since a server may hang after
 * its headers.
 */
async function fetchWhole(request: Request): Promise<Response> {
  const response = await fetch(request);
  const isInTrouble = response.status >= 500 || response.status === TOO_MANY_REQUESTS;
  if (isInTrouble) throw new Error(`the server answered ${response.status}`);
  await response.clone().arrayBuffer();
  return response;
}

scope.addEventListener("install", (event) => event.waitUntil(keepRelease()));
scope.addEventListener("activate", (event) => event.waitUntil(dropOtherReleases()));
scope.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export {};
