// A long preview: shared among workers, and stopped.

import assert from "node:assert/strict";
import { sees, type Visitor } from "./harness.ts";
import { rendered } from "./scenes.ts";
import { type Arrive, visit } from "./suite.ts";
import { columns, linkTo, source } from "./wire.ts";

const picture = (turns: number) => `#version 450
layout(location = 0) out vec4 colour;
void main() {
  vec2 at = gl_FragCoord.xy / 40.0;
  for (int i = 0; i < ${turns}; i++) at += sin(at.yx) / ${turns}.0;
  colour = vec4(fract(at), 0, 1);
}`;

/** Each workgroup goes on from the one before, so no part can be run apart from the others. */
const CHAIN = `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer State { uint state[64]; };
void main() {
  uint value = state[gl_LocalInvocationIndex];
  for (uint i = 0; i < 4000; i++) value = value * 1664525u + (value >> 7) + gl_WorkGroupID.x;
  state[gl_LocalInvocationIndex] = value;
}`;

async function open(user: Visitor, name: string, text: string) {
  const view = { columns: columns(["source"], ["preview"]) };
  const inputs = { workgroups: [256, 1, 1] };
  await user.go(linkTo(user.home, { sources: [source(name, text)], view, inputs }));
  return user.pane("preview");
}

/** What the preview shows in the end, on a machine that claims to have so many cores. */
async function outcome(arrive: Arrive, cores: number, name: string, text: string) {
  const user = await arrive();
  await user.page.addInitScript(
    `Object.defineProperty(navigator, "hardwareConcurrency", { value: ${cores} })`,
  );
  const preview = await open(user, name, text);
  await preview.locator("progress[data-done][value='1']").waitFor({ state: "attached" });
  const pixels = await preview
    .locator("canvas")
    .first()
    .evaluate<string>((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const values = await preview.locator("tbody").allInnerTexts();
  return { pixels, values };
}

visit(
  "helpers change no result, whether or not a run's parts are independent",
  async (_, arrive) => {
    for (const [name, text] of [
      ["a.frag", picture(600)],
      ["a.comp", CHAIN],
    ] as const) {
      const alone = await outcome(arrive, 1, name, text);
      assert.deepEqual(await outcome(arrive, 5, name, text), alone);
    }
  },
);

visit("a long preview can be stopped, and run again", async (user) => {
  const preview = await open(user, "a.frag", picture(1_000_000));
  await user.press(preview, "Stop");
  await rendered(user);
  await user.press(preview, "Stopped: run again");
  await sees(preview.getByRole("button"), /^Stop$/);
  await user.write(picture(1));
  await preview.locator("progress[data-done][value='1']").waitFor({ state: "attached" });
  assert.equal(await preview.getByRole("button", { name: "Stop" }).count(), 0);
});
