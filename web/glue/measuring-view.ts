// The page's handle on a profile, a sweep or a verdict. Their code is fetched when the first opens.

import type { Kind } from "./measuring/types.ts";

export class MeasuringView {
  private views?: typeof import("./measuring/views.tsx");
  private root?: Element;
  private obey: (command: string) => void = () => undefined;
  private state: unknown;
  private result: unknown;

  constructor(private readonly kind: Kind) {}

  mount(root: Element, obey: (command: string) => void): void {
    this.root = root;
    this.obey = obey;
    import("./measuring/views.tsx").then(
      (views) => {
        this.views = views;
        this.draw();
      },
      () => root.replaceChildren("This view could not be downloaded. Reload the page to retry."),
    );
  }

  showState(json: string): void {
    this.state = JSON.parse(json);
    this.draw();
  }

  showResult(json: string): void {
    this.result = JSON.parse(json);
    this.draw();
  }

  destroy(): void {
    if (this.root) this.views?.clear(this.root);
    this.root = undefined;
  }

  private draw(): void {
    const { root, kind, state, result, obey } = this;
    if (root && state) this.views?.draw(root, kind, state, result, obey);
  }
}
