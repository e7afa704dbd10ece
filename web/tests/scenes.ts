// Every pane and view, as reached from a first visit. The screenshots and the accessibility test
// both go through them.

import type { Locator } from "playwright-core";
import { sees, type Visitor } from "./harness.ts";
import { LOG } from "./sample-log.ts";

export const rendered = (user: Visitor) =>
  user.pane("preview").locator("progress[data-done]").waitFor({ state: "attached" });
export const measured = (within: Locator) =>
  within.locator(".run-status[data-phase=done]").waitFor({ state: "attached" });

export const SCENES: Record<string, (user: Visitor) => Promise<unknown>> = {
  async first(user) {
    await user.choose("Examples", "A striped planet");
    await rendered(user);
  },
  gallery: (user) => user.menu("Examples"),
  async details(user) {
    await user.choose("Panes", "SPIR-V");
    await user.press(user.pane("isa"), "Machine words");
    await user.find("nir", "frsq");
    await user.pane("isa").locator(".row.related .words").first().hover();
  },
  async timeline(user) {
    await user.choose("Examples", "Folding and dead code");
    await user.press(user.pane("nir").locator(".timeline"), "opt_algebraic");
  },
  async diff(user) {
    await user.choose("Compare", "Pin this variant");
    await user.pick(user.pane("nir"), "View", "Diff: pinned");
    await user.edit("normalize(normal)", "normalize(normal + sin(uv.x))");
    await measured(user.pane("isa"));
  },
  async graph(user) {
    await user.choose("Examples", "A loop and its phis");
  },
  branch: (user) => user.choose("Examples", "Divergent branch"),
  async preview(user) {
    await user.choose("Examples", "Temple");
    await rendered(user);
  },
  async slots(user) {
    await user.choose("Examples", "VLIW packing");
    await user.pane("clauses").locator(".cell", { hasText: "FLOOR" }).first().click();
  },
  async registers(user) {
    await user.choose("Examples", "Register pressure");
    await user.press(user.pane("registers"), "Go to the peak");
  },
  async debugger(user) {
    await user.choose("Examples", "Mandelbrot");
    await rendered(user);
    await user
      .pane("preview")
      .locator("canvas")
      .click({ position: { x: 100, y: 60 } });
    await sees(user.pane("debugger").locator(".count"), /\/ [1-9]/);
    await user.pane("debugger").getByLabel("Steps run").fill("40");
  },
  async compute(user) {
    await user.choose("Examples", "Scale and add");
    await sees(user.pane("preview"), "After");
  },
  async profile(user) {
    await user.choose("Examples", "Profile a transpose");
    await measured(user.pane("profile"));
    await user.pane("source").locator(".cm-line", { hasText: "= tile[x][y]" }).click();
  },
  async flames(user) {
    await user.choose("Examples", "Ray marcher (Shadertoy)");
    await user.press(user.page, "Profile");
    await user.press(user.pane("profile"), "Functions");
  },
  async sweep(user) {
    await user.choose("Examples", "Sweep a transpose");
    await measured(user.pane("sweep"));
  },
  async triage(user) {
    await user.choose("Examples", "A miscompile");
    await user.press(user.pane("triage"), "Verify");
    await sees(user.pane("triage").locator(".verdict"), "First bad pass");
  },
  async log(user) {
    await user.drop("radv.log", LOG);
    await sees(user.pane("log"), "fsqrt");
  },
  async lesson(user) {
    await user.choose("Lessons", "Divergence");
    await rendered(user);
  },
  async options(user) {
    await user.choose("Open", "Open a log from Mesa");
    await user.menu("Options");
  },
};
