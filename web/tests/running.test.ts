// The preview, the wave debugger, verifying and reducing.

import assert from "node:assert/strict";
import { example, sees, until, type Visitor } from "./harness.ts";
import { visit } from "./suite.ts";

const PAINTER = `#version 450
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Paint { float time; float green; };
void main() { colour = vec4(time, green, gl_FragCoord.x < 128.0 ? 0.0 : 1.0, 1.0); }`;

/** Its picture takes so long that no test sees the end of it. */
const SLOW_PAINTER = `#version 450
layout(location = 0) out vec4 colour;
void main() {
  float sum = 0.0;
  for (int i = 0; i < 10000; i++) sum = sqrt(sum + sin(gl_FragCoord.x * float(i)) + 1.0);
  colour = vec4(sum, 0.0, 1.0, 1.0);
}`;

function pixel(user: Visitor, x: number): Promise<number[]> {
  return user.page.evaluate(
    `[...document.querySelector("canvas").getContext("2d").getImageData(${x}, 9, 1, 1).data]`,
  );
}

visit(
  "the preview draws what the code computes, from the uniforms and the time given",
  async (user) => {
    await user.write(PAINTER);
    await user.choose("Panes", "Preview");
    const preview = user.pane("preview");
    const set = (label: RegExp, value: string) => user.enter(preview, label, value);
    await set(/green/, "0.2");
    await set(/^Time/, "0.6");
    await until(async () => String(await pixel(user, 9)) === "153,51,0,255");
    await user.pick(preview, "Chip", "cypress");
    await set(/green/, "1");
    await until(async () => String(await pixel(user, 200)) === "153,255,255,255");
  },
);

visit(
  "a slow picture appears coarse first, and typing goes on while it is refined",
  async (user) => {
    await user.write(SLOW_PAINTER);
    await user.choose("Panes", "Preview");
    const preview = user.pane("preview");
    await preview.locator("canvas").waitFor();
    // The last quad has a neighbour's colour long before its own turn comes.
    await until(async () => (await pixel(user, 255))[2] === 255);
    assert.ok(Number(await preview.locator("progress").getAttribute("value")) < 1);
    await user.write(PAINTER);
    assert.doesNotMatch(await user.copy("isa"), /v_sqrt/);
    await preview.getByLabel(/green/).waitFor();
    await user.press(preview, "Play");
    await until(async () => Number(await preview.getByLabel(/^Time/).inputValue()) >= 0.3);
  },
);

visit("the preview has buffers for compute and probe results for a test", async (user) => {
  await user.choose("Examples", "Scale and add");
  await user.edit("a * x[i] + y[i]", "1234.0");
  await sees(user.pane("preview").locator("tr"), /y\[1\].*1234/);
  await user.edit("1234.0", "float(gl_NumWorkGroups.x) * 1000.0");
  await user.enter(user.pane("preview"), "Workgroups in x", "3");
  await sees(user.pane("preview").locator("tr"), /y\[1\].*3000/);
  await user.choose("Examples", "OpenGL 2");
  await sees(user.pane("preview"), "2 of 2 probes pass");
  await user.edit("uv * 4.0", "uv * 2.0");
  await sees(user.pane("preview"), "1 of 2 probes pass");
});

visit(
  "a click on a pixel opens its wave, which steps both ways and stops at breakpoints",
  async (user) => {
    await user.choose("Examples", "Divergent branch");
    await user.choose("Panes", "Preview");
    await user
      .pane("preview")
      .locator("canvas")
      .click({ position: { x: 123, y: 100 } });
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
    await user.press(debug, "Step an instruction");
    await sees(debug.locator("tr.added"), /^v\d+0\.\d+/);
    await user.press(debug, "Back an instruction");
    await until(async () => (await registers()) === before);

    await user.press(debug, "Run to a breakpoint");
    await sees(debug.locator(".row.current"), "s_endpgm");
    await user.press(debug, "Run back to a breakpoint");
    await until(async () => (await registers()) === before);
  },
);

visit(
  "the debugger follows a chosen invocation on either chip, by keyboard, and a link keeps its place",
  async (user, arrive) => {
    await user.choose("Examples", "Scale and add");
    await user.choose("Panes", "Debugger");
    const debug = user.pane("debugger");
    await user.enter(debug, "x", "37");
    await sees(debug.locator("td.chosen"), /^37$/);
    await user.pick(debug, "Chip", "cypress");
    await sees(debug.locator("tr"), /^R0\.x3637/);

    const listing = debug.getByRole("group", { name: "Listing" });
    for (const key of ["ArrowRight", "ArrowRight", "ArrowLeft", "Home", "ArrowDown", "b"])
      await listing.press(key);
    await sees(debug.locator(".count"), /^1 \//);
    await debug.locator(".lanes i").nth(9).click();
    await sees(debug.locator("td.chosen"), /^9$/);
    await user.press(debug, "float");

    const reader = await arrive();
    await reader.go(await user.share());
    await sees(reader.pane("debugger").locator("td.chosen"), "00000009");
    await sees(reader.pane("debugger").locator(".count"), /^1 \//);
    await reader.pane("debugger").locator(".breakpoint.set").waitFor();
  },
);

visit(
  "verify names the faulty pass and shows its diff, and reduce keeps the fault",
  async (user) => {
    await user.choose("Examples", "A miscompile");
    const triage = user.pane("triage");
    await user.press(triage, "Verify");
    await sees(triage.locator(".verdict"), /First bad pass: opt_algebraic.*pixel/s);
    await sees(user.pane("nir").locator(".row.added"), "ishr");
    assert.match(
      String(await user.download(() => user.press(triage, "Save a bug report"))),
      /First bad pass\s+```\nopt_algebraic/,
    );

    await sees(triage.locator("figure"), "Differs");

    await user.press(triage, "Reduce");
    await sees(triage.locator(".reduction"), "done");
    await user.press(triage, "Open in the editor");
    assert.doesNotMatch(await user.copy("source"), /vignette/);

    await user.press(user.page, "Switch off");
    await user.press(triage, "Verify");
    await sees(triage.locator(".verdict"), "No fault found on gfx1030");
  },
);

visit(
  "a validator's verdict is for the pane's chip, and lasts only as long as the code",
  async (user) => {
    await user.choose("Examples", "Clauses across");
    await (await user.menu("Lessons")).getByLabel("stale-block-ids").check();
    await user.choose("Panes", "Triage");
    const triage = user.pane("triage");
    await user.pick(triage, "Chip", "cypress");
    await user.press(triage, "Verify");
    await sees(triage.locator(".verdict"), "First bad pass: schedule_clauses");
    const report = async () =>
      String(await user.download(() => user.choose("Export", "Bug report")));
    assert.match(await report(), /--target cypress --fault stale-block-ids.*schedule_clauses/s);

    await user.write(PAINTER);
    assert.equal(await triage.locator(".verdict").innerText(), "");
    assert.doesNotMatch(await report(), /First bad pass/);
  },
);

visit("reducing keeps a pattern or a compiler error, and can be stopped", async (user) => {
  await user.choose("Examples", "A miscompile");
  const triage = user.pane("triage");
  const reduce = async (what: string, text: string, state: string) => {
    await user.pick(triage, "What to keep", what, state);
    await triage.getByLabel("Text to keep").fill(text);
    await user.press(triage, "Reduce", state);
  };
  await reduce("keep text in the nir", "ishr", "ready");
  await sees(triage.locator(".reduction"), /→ \d lines.*done/);
  await user.edit("warm, cold", "warm, frost", "error");
  await reduce("keep a compiler error", "frost", "error");
  await sees(triage.locator(".reduction"), /→ \d lines.*done.*frost/s);

  await user.write(example("temple.frag"));
  // A quick machine would be done before Stop is pressed, so a job with progress loses its end.
  for (const worker of user.page.workers()) {
    await worker.evaluate(`{
      const post = self.postMessage.bind(self);
      let hasProgress = false;
      self.postMessage = (message, ...rest) => {
        hasProgress ||= message.isLast === false;
        if (!(hasProgress && message.isLast)) post(message, ...rest);
      };
    } void 0`);
  }
  await reduce("keep text in the isa", "v_sqrt_f32", "ready");
  await sees(triage.locator(".reduction"), "attempts");
  await user.press(triage, "Stop");
  await triage.getByRole("button", { name: "Reduce" }).waitFor();
  assert.doesNotMatch(await triage.locator(".reduction small").innerText(), /done/);
});
