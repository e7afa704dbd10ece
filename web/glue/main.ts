// The page's entry point: starts the compiler's download, the Leptos page and the offline cache.

import { loadModule } from "./host.ts";

void loadModule("compiler").catch(() => {
  // The page reports the failure when it first needs the compiler.
});

const page = (await import(new URL("page.js", import.meta.url).href)) as { default(): Promise<unknown> };
await page.default();

// Caching everything for offline use waits until the page has loaded both its workers, which need the network more.
new MutationObserver(() => {
  // Browsers offer no service worker on plain HTTP or in private windows; the page then needs the network.
  navigator.serviceWorker?.register("offline.js").catch(() => undefined);
}).observe(document.body, { attributeFilter: ["data-runner"] });
