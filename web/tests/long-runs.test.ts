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

/** The page sees five cores, and a clock by which every run is slow. */
const CALL_FOR_HELP = `
  Object.defineProperty(navigator, "hardwareConcurrency", { value: 5 });
  let now = Date.now();
  Date.now = () => (now += 1000);`;

/** A worker that has reported progress is never heard to finish, so only helpers can end a run. */
const STALL_THE_LEADER = `
  window.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      let hasReported = false;
      this.addEventListener("message", (event) => {
        if (event.data.isLast && hasReported) event.stopImmediatePropagation();
        hasReported ||= event.data.isLast === false;
      });
    }
  };`;

const ONE_CORE = `Object.defineProperty(navigator, "hardwareConcurrency", { value: 1 });`;

/** What the preview shows in the end. */
async function outcome(arrive: Arrive, script: string, name: string, text: string) {
  const user = await arrive();
  await user.page.addInitScript(script);
  const preview = await open(user, name, text);
  await preview.locator("progress[data-done][value='1']").waitFor({ state: "attached" });
  const canvas = preview.locator("canvas").first();
  const pixels = await canvas.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  return { pixels, values: await preview.locator("tbody").allInnerTexts() };
}

visit("helpers draw the picture that one worker does", async (_, arrive) => {
  const alone = await outcome(arrive, ONE_CORE, "a.frag", picture(600));
  const shared = await outcome(arrive, CALL_FOR_HELP + STALL_THE_LEADER, "a.frag", picture(600));
  assert.deepEqual(shared, alone);
});

visit("helpers change nothing in a dispatch whose parts depend on others", async (_, arrive) => {
  const alone = await outcome(arrive, ONE_CORE, "a.comp", CHAIN);
  assert.notDeepEqual(alone.values, []);
  assert.deepEqual(await outcome(arrive, CALL_FOR_HELP, "a.comp", CHAIN), alone);
});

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
