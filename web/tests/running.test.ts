// The preview, the wave debugger, verifying and reducing.

import assert from "node:assert/strict";
import { sees, until, type Visitor } from "./harness.ts";
import { visit } from "./suite.ts";

const PAINTER = `#version 450
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Paint { float time; float green; };
void main() { colour = vec4(time, green, gl_FragCoord.x < 128.0 ? 0.0 : 1.0, 1.0); }`;

function pixel(user: Visitor, x: number): Promise<number[]> {
  return user.page.evaluate(`[...document.querySelector("canvas").getContext("2d").getImageData(${x}, 9, 1, 1).data]`);
}

visit("the preview draws what the code computes, from the uniforms and the time given", async (user) => {
  await user.write(PAINTER);
  await user.choose("Panes", "Preview");
  const preview = user.pane("preview");
  const set = async (label: RegExp, value: string) => {
    await preview.getByLabel(label).first().fill(value);
    await user.page.keyboard.press("Enter");
  };
  await set(/green/, "0.2");
  await set(/^Time/, "0.6");
  await until(async () => String(await pixel(user, 9)) === "153,51,0,255");
  await user.pick(preview, "Chip", "cypress");
  await set(/green/, "1");
  await until(async () => String(await pixel(user, 200)) === "153,255,255,255");
});

visit("the preview has buffers for compute and probe results for a test", async (user) => {
  await user.choose("Examples", "Scale and add");
  await user.edit("a * x[i] + y[i]", "1234.0");
  await sees(user.pane("preview").locator("tr"), /y\[1\].*1234/);
  await user.choose("Examples", "OpenGL 2");
  await sees(user.pane("preview"), "2 of 2 probes pass");
  await user.edit("uv * 4.0", "uv * 2.0");
  await sees(user.pane("preview"), "1 of 2 probes pass");
});

visit("a click on a pixel opens its wave, which steps both ways and stops at breakpoints", async (user) => {
  await user.choose("Examples", "Divergent branch");
  await user.choose("Panes", "Preview");
  await user.pane("preview").locator("canvas").click({ position: { x: 123, y: 100 } });
  const debug = user.pane("debugger");
  await sees(debug.locator(".count"), /^0 \/ [1-9]/);
  await user.press(debug, "Maximise");
  const active = () => debug.locator(".lanes .on").count();
  const all = await active();

  await debug.locator(".row", { hasText: "v_sqrt_f32" }).locator(".breakpoint").click();
  await user.press(debug, "Run to a breakpoint");
  await sees(debug.locator(".row.current"), "v_sqrt_f32");
  await sees(debug.locator(".where"), "sqrt(p.y)");
  assert.ok((await active()) > 0 && (await active()) < all);

  const registers = () => debug.locator("tbody").innerText();
  const before = await registers();
  await user.press(debug, "Step");
  await sees(debug.locator("tr.added"), /^v\d+0\.\d+/);
  await user.press(debug, "Back");
  assert.equal(await registers(), before);
});

visit("verify names the faulty pass and shows its diff, and reduce keeps the fault", async (user) => {
  await user.choose("Examples", "A miscompile");
  const triage = user.pane("triage");
  await user.press(triage, "Verify");
  await sees(triage.locator(".verdict"), /First bad pass: opt_algebraic.*pixel/s);
  await sees(user.pane("nir").locator(".row.added"), "ishr");
  assert.match(String(await user.download(() => user.press(triage, "Save a bug report"))), /First bad pass\s+```\nopt_algebraic/);

  await user.press(triage, "Reduce");
  await sees(triage.locator(".reduction"), "done");
  await user.press(triage, "Open in the editor");
  assert.doesNotMatch(await user.copy("source"), /vignette/);

  await user.press(user.page, "Switch off");
  await user.press(triage, "Verify");
  await sees(triage.locator(".verdict"), "No fault found");
});
