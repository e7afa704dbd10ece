// The views of measured runs. Each is a function of the page's state and of a worker's result.
//
// They are written with Preact, and not with Leptos as the other panes are, because they can then
// be fetched apart from the page's wasm module, which the first output waits for.

import { render } from "preact";
import { LikenessView } from "./likeness.tsx";
import { ProfileView } from "./profile.tsx";
import { SweepView } from "./sweep.tsx";
import type { Kind, Send, State } from "./types.ts";

const VIEWS = { profile: ProfileView, sweep: SweepView, likeness: LikenessView };

export function draw(
  root: Element,
  kind: Kind,
  state: unknown,
  result: unknown,
  obey: (command: string) => void,
): void {
  const View = VIEWS[kind];
  const send: Send = (command) => obey(JSON.stringify(command));
  // The result's type goes with the kind.
  render(<View state={state as State} result={result as never} send={send} />, root);
}

export function clear(root: Element): void {
  render(null, root);
}
