// What the Rust page imports. web/page/src/host.rs declares the same items.

import copy from "clipboard-copy";
import type { Act, State } from "./lesson/types.ts";

export { showCrash } from "./crash.ts";
export { Editor } from "./editor.ts";
export { showHeat } from "./editor-heat.ts";
export { markMatches } from "./find.ts";
export { droppedFolder, pickedFolder, pickShader } from "./folders.ts";
export { WorkerPool } from "./worker-pool.ts";
export { drawLine } from "./line.ts";
export { describeProgress, workspaceOfLesson } from "./progress.ts";
export * as library from "./storage/library.ts";

export function download(name: string, content: Uint8Array<ArrayBuffer> | Blob | string): void {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  anchor.download = name;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

export function coreCount(): number {
  return navigator.hardwareConcurrency;
}

/** Saves what an element shows: its picture if it has just one, and else its text. */
export function downloadView(name: string, root: HTMLElement): void {
  const [picture, ...others] = root.querySelectorAll<HTMLCanvasElement>("canvas:not([hidden])");
  if (!picture || others.length > 0) return download(`${name}.txt`, root.innerText);
  picture.toBlob((png) => {
    if (png) download(`${name}.png`, png);
  });
}

/** What draws a lesson is fetched when the first one opens. */
export function showLesson(root: Element, state: string, board: string, act: Act): void {
  import("./lesson/pane.ts").then(
    ({ show }) => show(root, state, board, act),
    () => root.replaceChildren((JSON.parse(state) as State).markdown),
  );
}

export function fetchLesson(name: string): Promise<string | undefined> {
  return fetchText(new URL(`lessons/${name}.md`, import.meta.url).href);
}

/** All that draws on the GPU is fetched when the preview first does so. */
export async function openGpu(): Promise<unknown> {
  const { Gpu } = await import("./live/gpu.ts");
  return new Gpu();
}

/** The palette is fetched when it first opens. */
export function openPalette(commands: string, choose: (index: number) => void): void {
  void import("./palette.ts").then(({ open }) => open(commands, choose));
}

export function galleryPictureUrl(example: string): string {
  return new URL(`gallery/${example}.png`, import.meta.url).href;
}

/** Where build/bundle.ts puts the file that has this path in the repository. */
export function passSourceUrl(path: string): string {
  return new URL(`${path}.txt`, import.meta.url).href;
}

/** Gives `undefined` if the server is away, or lacks the file. */
export async function fetchText(url: string): Promise<string | undefined> {
  try {
    const response = await fetch(url);
    return response.ok ? await response.text() : undefined;
  } catch {
    return undefined;
  }
}

/** Rejects if the browser has no clipboard or refuses it. */
export function copyText(text: string): Promise<void> {
  return copy(text);
}

/** By the next frame the page has drawn what it is changing now. */
function later(selector: string, act: (element: HTMLElement) => void): void {
  requestAnimationFrame(() => {
    const element = document.querySelector<HTMLElement>(selector);
    if (element) act(element);
  });
}

export function focusLater(selector: string): void {
  later(selector, (element) => element.focus({ preventScroll: true }));
}

export function clickLater(selector: string): void {
  later(selector, (element) => element.click());
}

/** Draws the eye to an element that may have been there all along. */
export function flashLater(selector: string): void {
  const FLASH_MS = 900;
  later(selector, (element) => {
    element.animate({ boxShadow: ["0 0 0 3px var(--accent)", "0 0 0 3px transparent"] }, FLASH_MS);
  });
}

/** Scrolls no further than it must, and never the page that holds this one in a frame. */
export function revealLater(selector: string): void {
  if (window.parent !== window && !document.hasFocus()) return;
  later(selector, (element) => element.scrollIntoView({ block: "nearest", inline: "nearest" }));
}

/** Scrolls the pane alone. On a phone, scrolling the page would take the user from their pane. */
export function revealInPaneLater(selector: string): void {
  later(selector, (element) => {
    const area = element.closest(".scroll-area");
    if (!area) return;
    const own = element.getBoundingClientRect();
    const { top, bottom, height } = area.getBoundingClientRect();
    if (own.top < top || own.bottom > bottom) area.scrollBy({ top: own.top - top - height / 3 });
  });
}

/**
 * Reports the element's size now and whenever it changes, until the returned function is called.
 */
export function watchSize(
  element: Element,
  report: (width: number, height: number) => void,
): () => void {
  const observer = new ResizeObserver(() => report(element.clientWidth, element.clientHeight));
  observer.observe(element);
  return () => observer.disconnect();
}

/** A screen ignores the alpha that a shader writes, and so does this. */
export function paint(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  rgba: Uint8Array,
): void {
  canvas.width = width;
  canvas.height = height;
  const opaque = new Uint8ClampedArray(rgba);
  for (let alpha = 3; alpha < opaque.length; alpha += 4) opaque[alpha] = 255;
  canvas.getContext("2d")?.putImageData(new ImageData(opaque, width, height), 0, 0);
}
