// The timeline, diffs, highlighting, the graph, the slot grid, registers and tooltips.

import assert from "node:assert/strict";
import { sees } from "./harness.ts";
import { visit } from "./suite.ts";

visit("the timeline explains, filters, steps and switches off passes", async (user) => {
  await user.choose("Examples", "Folding and dead code");
  const timeline = user.pane("nir").locator(".timeline");
  const rows = timeline.locator("ol li");
  const changed = await rows.count();
  await timeline.getByLabel("Hide unchanged").uncheck();
  assert.ok((await rows.count()) > changed);
  await timeline.getByLabel("Hide unchanged").check();

  await user.press(timeline, "spirv_to_nir");
  assert.match(await user.copy("nir"), /fcos/);
  await sees(timeline.locator(".explanation"), /SPIR-V.*instructions after it/);
  await timeline.locator("ol").press("ArrowDown");
  await user.settle();
  assert.equal(await rows.nth(1).getAttribute("aria-current"), "step");

  await user.pick(user.pane("nir"), "Pass", "last pass");
  await timeline.getByLabel("Search passes").fill("algebraic");
  await rows.first().getByRole("button").click();
  await sees(timeline.locator(".remarks li"), "folding.frag:");
  assert.match(await user.copy("nir"), /ishl/);
  await rows.first().getByRole("checkbox").click();
  await user.settle();
  await sees(timeline.locator(".explanation"), "Switched off");
  assert.match(await user.copy("nir"), /imul/);
});

visit("diffs compare with the previous pass, the previous edit and a pinned variant", async (user) => {
  const changes = async (kind: string, sign: string) => (await user.copy(kind)).split("\n").filter((line) => line.startsWith(sign));
  const [nir, isa] = [user.pane("nir"), user.pane("isa")];
  await user.pick(nir, "Pass", "lower_vars_to_ssa");
  await user.pick(nir, "View", "Diff: pass");
  await sees(nir.locator(".comparison"), /− after \w+.*\+ after lower_vars_to_ssa.*instructions/);
  assert.match((await changes("nir", "+")).join(), /phi/);

  await user.pick(nir, "Pass", "last pass");
  await user.pick(nir, "View", "Diff: edit");
  await user.edit("normalize(normal)", "normalize(normal + vec3(sin(uv.x), 0, 0))");
  assert.match((await changes("nir", "+")).join(), /fsin/);
  // Every later value was renumbered.
  assert.doesNotMatch((await changes("nir", "-")).join(), /store_output|fexp2/);

  await user.choose("Compare", "Pin this variant");
  await sees(isa.locator(".comparison"), "No change");
  await user.pick(user.page, "GCN or RDNA chip", "gfx900");
  await sees(isa.locator(".comparison"), /pinned: gfx1030.*now: gfx900.*\d+ → \d+/);
});

visit("a source line lights up its code in every pane, and a machine word its source", async (user) => {
  await user.pane("source").locator(".cm-line", { hasText: "pow(glint" }).click();
  for (const [kind, opcode] of Object.entries({ nir: "fexp2", aco: "v_exp_f32", isa: "v_exp_f32", clauses: "EXP_IEEE" })) {
    await sees(user.pane(kind).locator(".row.related"), new RegExp(`${opcode}|log`, "i"));
    assert.equal(await user.pane(kind).locator(".row.related", { hasText: /tex|sample/i }).count(), 0);
  }
  await user.page.mouse.move(0, 0);
  await user.find("isa", "v_rsq_f32");
  await sees(user.pane("source").locator(".related"), "normalize");
  await sees(user.pane("nir").locator(".row.related"), /fmul|ffma|frsq/);
});

visit("a value shows its definition, its uses, its divergence and its history", async (user) => {
  const details = user.pane("nir").locator(".details");
  const row = await user.find("nir", "frsq");
  await sees(details, /From\s*lit\.frag:17.*Divergent.*Reads.*Used by.*History\s*spirv_to_nir/s);
  await row.locator(".t-value").first().hover();
  await user.pane("nir").locator(".t-marked").nth(1).waitFor();
  await details.locator("dt:text('Used by') + dd button").first().click();
  await sees(user.pane("nir").locator(".row.selected"), "fmul");
});

visit("the graph has both kinds of edge, badges and loops, and pans and zooms", async (user) => {
  await user.choose("Examples", "Divergent branch");
  const aco = user.pane("aco");
  await sees(aco.locator(".node .badge"), "export_end");
  assert.ok((await aco.locator(".edge.logical").count()) > 0 && (await aco.locator(".edge.linear").count()) > 0);
  const node = async () => (await aco.locator(".node").first().boundingBox()) ?? assert.fail("no node");
  const before = await node();
  await user.press(aco, "Zoom in");
  const zoomed = await node();
  await aco.locator(".graph").press("ArrowDown");
  assert.ok(zoomed.width > before.width && (await node()).y < zoomed.y);

  await user.choose("Examples", "A loop and its phis");
  assert.equal(await user.pane("nir").locator(".edge.back").count(), 1);
});

visit("the slot grid shows groups, empty slots, block ids and why an instruction waited", async (user) => {
  await user.choose("Examples", "VLIW packing");
  const clauses = user.pane("clauses");
  assert.equal(await clauses.locator(".heading").textContent(), "xyzwt");
  await sees(clauses.locator(".clause"), /Block \d+.*from block \d+/);
  await sees(clauses.locator(".slots > .cell:nth-child(5)"), "RECIPSQRT");
  for (const mark of [".vacant", ".cell .t-local", ".cell .t-constant"]) await clauses.locator(mark).first().waitFor();
  await clauses.locator(".cell", { hasText: "FLOOR" }).click();
  await sees(clauses.locator(".details"), "Why");
  await user.pick(user.page, "R600 chip", "cayman");
  assert.equal(await clauses.locator(".heading").textContent(), "xyzw");
});

visit("the register pane shows demand and occupancy, and what is live at the peak", async (user) => {
  await user.choose("Examples", "Register pressure");
  const registers = user.pane("registers");
  await sees(registers, /Before scheduling\d+ VGPRs.*After scheduling\d+ VGPRs.*vgprs.*Occupancy/s);
  await sees(user.pane("source").locator(".cm-pressure span"), /\d\d/);
  await user.press(registers, "Go to the peak");
  await sees(registers.locator("caption"), "live at the peak");
  await sees(registers.locator("tr"), /taps\[i\].*pressure\.frag:14/);
  assert.ok(Number(await user.pane("isa").locator(".row.selected .pressure").getAttribute("data-live")) >= 40);
});

visit("tooltips explain opcodes, intrinsics, block kinds and machine words", async (user) => {
  const tooltip = user.page.getByRole("tooltip");
  for (const [kind, term] of Object.entries({ nir: "store_output", aco: "export_end", clauses: "MUL", isa: "v_rsq_f32" })) {
    await (await user.find(kind, term)).locator("[data-token]", { hasText: term }).first().hover();
    await sees(tooltip, new RegExp(`${term}\\w* \\w+`));
  }
  await user.pane("isa").locator(".row.selected .words").hover();
  await sees(tooltip.locator(".fields"), /src0/i);
});
