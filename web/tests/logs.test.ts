// Logs in the form that Mesa writes them.

import assert from "node:assert/strict";
import { sees } from "./harness.ts";
import { visit } from "./suite.ts";

const acoStep = (title: string, operation: string) => `After ${title}:
ACO shader stage: SW (FS), HW (PIXEL_SHADER)
BB0
/* logical preds: / linear preds: / kind: uniform, top-level, */
	 v1: %1 = ${operation} 2.0, %0
BB1
/* logical preds: BB0, / linear preds: BB0, / kind: uniform, top-level, export_end, */
	s_endpgm

`;

const LOG = `<img src=x onerror=alert(1)> a line of the program's own
shader: MESA_SHADER_FRAGMENT
name: <img src=x>
decl_function main () (entrypoint)

impl main {
    con block b0:  // preds:
    con 32    %0 = load_const (0x3f800000 = 1.000000)
    con 32    %1 = fsqrt %0
              // succs: b1
    block b1:
}

${acoStep("Instruction Selection", "v_mul_f32")}${acoStep("RA", "v_add_f32")}`;

visit("the empty log pane says how to get a log", async (user) => {
  await user.choose("Open", "Open a log from Mesa");
  await sees(user.pane("log"), /RADV_DEBUG.*AMD_DEBUG.*R600_DEBUG.*R600_NIR_DEBUG/s);
});

visit("a log splits into steps with diffs and a graph, sits beside our output, and shares one step", async (user, arrive) => {
  await user.drop("radv.log", LOG);
  const log = user.pane("log");
  await sees(log, "Mesa's output");
  await sees(log.locator(".row .t-opcode"), "fsqrt");
  await sees(log.locator(".row"), "<img src=x>");
  assert.equal(await user.page.locator("img").count(), 0);

  await log.getByLabel("Step", { exact: true }).selectOption({ index: 2 });
  await user.pick(log, "View", "Diff");
  await sees(log.locator(".row.added"), "v_add_f32");
  await user.pick(log, "View", "Graph");
  await sees(log.locator(".node .badge"), "export_end");
  await user.press(log, "Show beside our output");
  assert.ok(await user.pane("aco").isVisible());

  const reader = await arrive();
  await reader.go(await user.clipboardAfter(() => user.press(log, "this step")));
  await sees(reader.pane("log"), "v_add_f32");
  assert.equal(await reader.pane("log").getByLabel("Step", { exact: true }).locator("option").count(), 1);
});

visit("a log pasted into the editor opens as a log, and leaves the source alone", async (user) => {
  await user.paste(LOG);
  await sees(user.pane("log"), "fsqrt");
  await user.press(user.pane("log"), "Show beside our output");
  await sees(user.pane("source"), "normalize");
});
