// The page's entry point: starts the compiler's download, the Leptos page and the offline cache.

import { loadModule } from "./modules.ts";

/** The build sets this under `cargo xtask serve`. */
declare const RELOADS: boolean;
const RELOAD_CHECK_MS = 1000;

interface Bindings {
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
}

/** Trunk's own reloading needs an inline script, which the security policy forbids. */
async function reloadIfRebuilt(): Promise<void> {
  const release = import.meta.url.split("/").at(-2) ?? "";
  const response = await fetch("./", { cache: "no-store" });
  if (response.ok && !(await response.text()).includes(release)) location.reload();
}

// The server may have been stopped, or be between two builds.
if (RELOADS) setInterval(() => void reloadIfRebuilt().catch(() => undefined), RELOAD_CHECK_MS);

// All three downloads start at once.
const script = import(new URL("page.js", import.meta.url).href) as Promise<Bindings>;
const page = Promise.all([script, loadModule("page")]);
void loadModule("compiler").catch(() => {
  // The page reports the failure when it first needs the compiler.
});
await page.then(
  ([bindings, module]) => bindings.default({ module_or_path: module }),
  (error) => document.body.replaceChildren(`Shaderscope could not be loaded: ${String(error)}`),
);

// Caching everything for offline use waits until the page has loaded both its workers, which need
// the network more.
new MutationObserver(() => {
  // Browsers offer no service worker on plain HTTP or in private windows; the page then needs the
  // network.
  navigator.serviceWorker?.register("offline.js").catch(() => undefined);
}).observe(document.body, { attributeFilter: ["data-runner"] });
