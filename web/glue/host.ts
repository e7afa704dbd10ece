// What the Rust page imports. web/page/src/host.rs declares the same items.

export { Editor } from "./editor.ts";
export { markMatches } from "./find.ts";
export { Lane } from "./lane.ts";
export { drawLine } from "./line.ts";

export function download(name: string, content: Uint8Array<ArrayBuffer> | Blob | string): void {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  anchor.download = name;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

/** Saves what an element shows: its picture if it has just one, and else its text. */
export function downloadView(name: string, root: HTMLElement): void {
  const [picture, ...others] = root.querySelectorAll<HTMLCanvasElement>("canvas:not([hidden])");
  if (picture && others.length === 0) picture.toBlob((png) => png && download(`${name}.png`, png));
  else download(`${name}.txt`, root.innerText);
}

/** The parser is fetched when the first lesson opens. */
export function showMarkdown(root: Element, markdown: string, follow: (commands: string) => void): void {
  import("./markdown.ts").then(
    ({ render }) => render(root, markdown, follow),
    () => root.replaceChildren(markdown),
  );
}

/** Rejects if the browser has no clipboard or refuses it. */
export async function copyText(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

/** Reports the element's size now and whenever it changes, until the returned function is called. */
export function watchSize(element: Element, report: (width: number, height: number) => void): () => void {
  const observer = new ResizeObserver(() => report(element.clientWidth, element.clientHeight));
  observer.observe(element);
  return () => observer.disconnect();
}

export function paint(canvas: HTMLCanvasElement, width: number, height: number, rgba: Uint8Array): void {
  canvas.width = width;
  canvas.height = height;
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(rgba), width, height), 0, 0);
}
