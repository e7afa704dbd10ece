// What the Rust page imports. web/page/src/host.rs declares the same items.

export { Editor } from "./editor.ts";
export { Lane, loadModule } from "./lane.ts";

export function download(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  anchor.download = name;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

/** Rejects if the browser has no clipboard or refuses it. */
export async function copyText(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

/** Reports the element's height now and whenever it changes, until the returned function is called. */
export function watchHeight(element: Element, report: (height: number) => void): () => void {
  const observer = new ResizeObserver(() => report(element.clientHeight));
  observer.observe(element);
  return () => observer.disconnect();
}

export function paint(canvas: HTMLCanvasElement, width: number, height: number, rgba: Uint8Array): void {
  canvas.width = width;
  canvas.height = height;
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(rgba), width, height), 0, 0);
}
