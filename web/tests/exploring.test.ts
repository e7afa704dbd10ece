// The timeline, diffs, highlighting, the graph, the slot grid, registers and tooltips.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, sees, until } from "./harness.ts";
import { visit } from "./suite.ts";

visit("the timeline explains, filters, steps and switches off passes", async (user) => {
  await user.choose("Examples", "Folding and dead code");
  const timeline = user.pane("nir").locator(".timeline");
  const rows = timeline.locator("ol li");
  const changed = await rows.count();
  await timeline.getByLabel("Hide unchanged").uncheck();
  assert.ok((await rows.count()) > changed);
  await timeline.locator(".unchanged button").first().click();
  await sees(timeline.locator(".explanation"), "It changed nothing here");
  await timeline.getByLabel("Hide unchanged").check();
  assert.ok(
    new Set((await timeline.locator(".plot .area").getAttribute("d"))?.match(/V\d+/g)).size > 4,
    "the count rises and falls",
  );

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
  await user.press(user.page.locator(".banner", { hasText: "opt_algebraic" }), "Switch on");
  assert.match(await user.copy("nir"), /ishl/);
});

visit("a pass shows the example that opens its file, and links to that file", async (user) => {
  const fetched: string[] = [];
  user.page.on("request", (request) => fetched.push(request.url()));
  const pane = user.pane("nir");
  await user.pick(pane, "Pass", "opt_cse");
  await user.press(pane, "Pass timeline");

  const explanation = pane.locator(".explanation");
  await explanation.locator(".pass-example").waitFor();
  const link = explanation.getByRole("link");
  const source = readFileSync(join(ROOT, await link.innerText()), "utf8");
  const block = /^\/\/! ```example opt_cse\b.*\n([^]*?)\n\/\/! ```$/m.exec(source)?.[1] ?? "";
  const [before, after] = await Promise.all(
    [0, 1].map((side) =>
      explanation.locator(".excerpt").nth(side).locator("code").allTextContents(),
    ),
  );
  assert.equal([before, "=>", after].flat().join("\n"), block.replace(/^\/\/! ?/gm, ""));

  await user.edit("0.1", "0.25");
  assert.equal(fetched.filter((url) => url.endsWith(".rs.txt")).length, 1);

  const [tab] = await Promise.all([user.page.context().waitForEvent("page"), link.click()]);
  assert.equal(await tab.locator("pre").textContent(), source);
  await tab.close();

  await user.pick(pane, "Pass", "opt_dce");
  await sees(link, "dce.rs");
  // While the other file is being fetched there is no example at all.
  await until(async () => {
    const lines = await explanation.locator(".excerpt").first().locator("code").allTextContents();
    return lines.length > 0 && String(lines) !== String(before);
  });
});

visit("the site has the source of every pass on a timeline", async (user) => {
  for (const kind of ["nir", "aco", "clauses"]) {
    const pane = user.pane(kind);
    await user.press(pane, "Pass timeline");
    await pane.getByLabel("Hide unchanged").uncheck();
    await user.settle();
    const names = await pane.locator(".timeline ol button").allTextContents();
    // `opt_dce:2` is a later run of `opt_dce`.
    for (const name of names.filter((name) => !name.includes(":"))) {
      await pane
        .getByLabel("Pass", { exact: true })
        .selectOption({ index: names.indexOf(name) + 1 });
      await sees(pane.locator(".explanation b"), new RegExp(`^${name}$`));
      const url = (await pane.locator(".pass-source").getAttribute("href")) ?? "";
      assert.ok((await (await fetch(url)).text()).includes(`"${name}"`), url);
    }
  }
});

visit(
  "each back end has a timeline, and the arrow keys step through it from the listing",
  async (user) => {
    for (const [kind, first] of Object.entries({
      aco: "instruction_selection",
      clauses: "select_r600",
    })) {
      const pane = user.pane(kind);
      await user.press(pane, "Pass timeline");
      await user.press(pane.locator(".timeline"), first);
      const shown = () => pane.getByLabel("Pass", { exact: true }).inputValue();
      await pane.getByRole("group", { name: "Listing" }).press("ArrowRight");
      await until(async () => (await shown()) !== first);
      await pane.getByRole("group", { name: "Listing" }).press("ArrowLeft");
      await until(async () => (await shown()) === first);
    }
  },
);

visit(
  "diffs compare with the previous pass, the previous edit and a pinned variant",
  async (user) => {
    const changes = async (kind: string, sign: string) =>
      (await user.copy(kind)).split("\n").filter((line) => line.startsWith(sign));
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
    await sees(
      isa.locator(".comparison"),
      /pinned: lit.frag, gfx1030.*now: lit.frag, gfx900.*\d+ → \d+/,
    );
    await user.pick(user.page, "GCN or RDNA chip", "gfx1030");
    await user.page.getByLabel("Wave32").click();
    await sees(isa.locator(".comparison"), /gfx1030.*now: lit.frag, gfx1030 --wave 32/);
  },
);

visit("code that only moves to other registers is no change", async (user) => {
  const shader = (first: string) => `#version 450
    layout(location = 0) in vec4 p;
    layout(location = 0) out vec4 colour;
    layout(binding = 0) uniform sampler2D picture;
    void main() { vec4 a = texture(picture, p.xy); colour = ${first} * sqrt(a.x + a.y) * exp2(a.z);
      }`;
  await user.write(shader("vec4(2.0)"));
  await user.choose("Compare", "Pin this variant");
  for (const kind of ["aco", "clauses"]) await user.pick(user.pane(kind), "View", "Diff: pinned");
  await user.write(shader("p.wzyx"));
  for (const [kind, opcode] of Object.entries({
    aco: "v_exp_f32",
    isa: "v_exp_f32",
    clauses: "EXP_IEEE",
  })) {
    const diff = await user.copy(kind);
    assert.match(diff, /^\+.*interp/im);
    assert.match(diff, new RegExp(`^[ ~].*${opcode}`, "m"));
  }
  await sees(user.pane("isa").locator(".comparison"), /~\d+ in other registers/);
});

visit(
  "a source line lights up its code in every pane, and a machine word its source",
  async (user) => {
    await user.pane("source").locator(".cm-line", { hasText: "pow(glint" }).click();
    for (const [kind, opcode] of Object.entries({
      nir: "fexp2",
      aco: "v_exp_f32",
      isa: "v_exp_f32",
      clauses: "EXP_IEEE",
    })) {
      await sees(user.pane(kind).locator(".row.related"), new RegExp(`${opcode}|log`, "i"));
      assert.equal(
        await user
          .pane(kind)
          .locator(".row.related", { hasText: /tex|sample/i })
          .count(),
        0,
      );
    }
    await user.page.mouse.move(0, 0);
    await user.find("isa", "v_rsq_f32");
    await sees(user.pane("source").locator(".related"), "normalize");
    await sees(user.pane("nir").locator(".row.related"), /fmul|ffma|frsq/);
  },
);

visit("pointing lights up relatives as selecting does, and leaving puts them out", async (user) => {
  await user.choose("Open", "New shader");
  await user.choose("Panes", "SPIR-V");
  await user.write(
    "#version 450\nlayout(location = 0) out float x;\nvoid main() {\nx = sqrt(gl_FragCoord.y);\n}",
  );
  await user.press(user.pane("isa"), "Machine words");
  await user.pane("isa").locator(".row", { hasText: "v_sqrt_f32" }).locator(".words").hover();
  await sees(user.pane("source").locator(".related"), "sqrt");
  for (const kind of ["nir", "aco", "clauses"])
    await sees(user.pane(kind).locator(".row.related"), /sqrt/i);
  await user.page.mouse.move(0, 0);
  await until(async () => (await user.page.locator(".related").count()) === 0);
  await user.pane("source").locator(".cm-line", { hasText: "sqrt" }).hover();
  await sees(user.pane("isa").locator(".row.related"), "v_sqrt_f32");
  await user.pane("source").locator(".cm-line", { hasText: "sqrt" }).click();
  await sees(user.pane("spirv").locator(".row.related"), "Sqrt");
});

visit("a value shows its definition, its uses, its divergence and its history", async (user) => {
  const details = user.pane("nir").locator(".details");
  const row = await user.find("nir", "frsq");
  await sees(
    details,
    /From\s*lit\.frag:17.*Divergent.*Why.*goes back to %\d+ @load_.*each lane has its own.*Reads.*Used by.*History\s*spirv_to_nir/s,
  );
  // Marking redraws the row, which Playwright would take for a miss.
  await row.locator(".t-value").first().hover({ force: true });
  await user.pane("nir").locator(".t-marked").nth(1).waitFor();
  await details.locator("dt:text('Used by') + dd button").first().click();
  await sees(user.pane("nir").locator(".row.selected"), "fmul");
  await user.find("nir", "@load_ubo");
  await sees(details, "Uniform");
  await user.find("isa", "v_rsq_f32");
  await sees(
    user.pane("isa").locator(".details"),
    /History\s*spirv_to_nir →.*instruction_selection/,
  );
});

visit("the graph has both kinds of edge, badges and loops, and pans and zooms", async (user) => {
  await user.choose("Examples", "Divergent branch");
  const aco = user.pane("aco");
  assert.equal(await aco.getByLabel("Pass", { exact: true }).inputValue(), "last pass");
  assert.match(
    (await aco.locator(".badge", { hasText: "export_end" }).getAttribute("title")) ?? "",
    /exports/,
  );
  assert.ok(
    (await aco.locator(".edge.logical").count()) > 0 &&
      (await aco.locator(".edge.linear").count()) > 0,
  );
  const node = async () =>
    (await aco.locator(".node").first().boundingBox()) ?? assert.fail("no node");
  const before = await node();
  await user.press(aco, "Zoom in");
  const zoomed = await node();
  await aco.locator(".graph").press("ArrowDown");
  assert.ok(zoomed.width > before.width && (await node()).y < zoomed.y);
  const panned = await node();
  await aco.locator(".graph").hover({ position: { x: 5, y: 300 } });
  await user.page.mouse.down();
  await user.page.mouse.move(panned.x + 300, 400, { steps: 2 });
  await user.page.mouse.up();
  assert.ok((await node()).x > panned.x);
  await aco.locator(".graph").press("PageDown");
  await sees(aco.locator(".details"), "Means");

  await user.choose("Examples", "A loop and its phis");
  for (const pane of [user.pane("nir"), aco]) {
    assert.equal(await pane.locator(".edge.back").count(), 1);
    const [body, exit] = await Promise.all(
      [".node.looping", ".node"].map((nodes) => pane.locator(nodes).last().boundingBox()),
    );
    assert.ok(body && exit && exit.y > body.y + body.height, "the exit is below the loop");
  }
});

visit(
  "the slot grid shows groups, empty slots, block ids and why an instruction waited",
  async (user) => {
    await user.choose("Examples", "VLIW packing");
    const clauses = user.pane("clauses");
    assert.equal(await clauses.locator(".heading").textContent(), "xyzwt");
    await sees(clauses.locator(".clause"), /Block \d+.*from block \d+KC0/);
    await sees(clauses.locator(".cell"), "L[7.0]");
    await sees(clauses.locator(".slots > .cell:nth-child(5)"), "RECIPSQRT");
    for (const mark of [".vacant", ".cell.local", ".cell .t-local", ".cell .t-constant"])
      await clauses.locator(mark).first().waitFor();
    await clauses.locator(".cell", { hasText: "FLOOR" }).click();
    await sees(clauses.locator(".details"), "Why");
    await user.pick(user.page, "R600 chip", "cayman");
    assert.equal(await clauses.locator(".heading").textContent(), "xyzw");
  },
);

visit("an instruction names what kept it out of the group before", async (user) => {
  await user.choose("Examples", "Skinning");
  const clauses = user.pane("clauses");
  await user.pick(clauses, "View", "Slots");
  const declarations = [..."abcdef"].map(
    (name, n) =>
      `layout(location = ${n}) in vec4 ${name}; layout(binding = ${n}) uniform U${n} { float u${n};
        };`,
  );
  const reasons = new Set<string>();
  for (const position of [
    "vec4(sqrt(a.x) * sqrt(a.y))",
    "vec4(a.x * b.x + c.x, d.x * e.x + f.x, 0, 0)",
    "a * vec4(1.1, 1.2, 1.3, 1.4) + vec4(2.1, 2.2, 2.3, 2.4)",
    "vec4(a.x * u0 + u1, a.y * u2 + u3, a.z * u4 + u5, 0)",
  ]) {
    await user.write(
      `#version 450\n${declarations.join("\n")}\nvoid main() { gl_Position = ${position}; }`,
    );
    for (let left = await clauses.locator(".cell:not(.vacant)").count(); left > 0; left--) {
      await clauses.getByRole("group", { name: "ALU groups" }).press("ArrowDown");
      for (const reason of await clauses.locator("dt:text('Why') + dd").allTextContents())
        reasons.add(reason);
    }
  }
  for (const reason of ["depends", "slot", "read port", "literal", "kcache"])
    assert.match([...reasons].join("\n"), new RegExp(reason));
});

visit(
  "the register pane shows demand and occupancy, and what is live at the peak",
  async (user) => {
    await user.choose("Examples", "Register pressure");
    const registers = user.pane("registers");
    await sees(
      registers,
      /Before scheduling\d+ VGPRs.*After scheduling\d+ VGPRs.*Allocated\d+ vgprs.*WavesOccupancy is \d+ of.*With \d+ fewer VGPRs/s,
    );
    await sees(user.pane("source").locator(".cm-pressure span"), /\d\d/);
    await user.press(registers, "Go to the peak");
    const [, demand] =
      /After scheduling(\d+ VGPRs)/.exec((await registers.textContent()) ?? "") ?? [];
    await sees(registers.locator("caption"), `live at the peak after scheduling: ${demand}`);
    await sees(registers.locator("tr"), /taps\[i\].*pressure\.frag:14/);
    assert.ok(
      Number(await user.pane("isa").locator(".row.selected .pressure").getAttribute("data-live")) >=
        40,
    );
    await user.pick(registers, "Chip", "cypress");
    await sees(
      registers,
      /After scheduling(\d+) GPR channels.*Waves.*waves.*at the peak after scheduling: \1 GPR/s,
    );
  },
);

visit(
  "a live range has a gap on the side of a branch that does not need the value",
  async (user) => {
    await user.choose("Examples", "Register pressure");
    await user.write(`#version 450
    #extension GL_EXT_control_flow_attributes : enable
    layout(location = 0) out float colour;
    layout(binding = 0) uniform sampler2D picture;
    void main() {
      vec4 texel = texture(picture, gl_FragCoord.xy);
      [[dont_flatten]] if (texel.x > 0.5) colour = sin(texel.y); else colour = sqrt(texel.z);
    }`);
    for (const chip of ["gfx1030", "cypress"]) {
      await user.pick(user.pane("registers"), "Chip", chip);
      await sees(user.pane("registers").locator("tr:has(i + i)"), "texel");
    }
  },
);

visit("tooltips explain opcodes, intrinsics, block kinds and machine words", async (user) => {
  const tooltip = user.page.getByRole("tooltip");
  await user.press(user.pane("isa"), "Machine words");
  for (const [kind, term] of Object.entries({
    nir: "store_output",
    aco: "export_end",
    clauses: "MUL",
    isa: "v_rsq_f32",
  })) {
    await (await user.find(kind, term)).locator("[data-token]", { hasText: term }).first().hover();
    await sees(tooltip, new RegExp(`${term}\\w* \\w+`));
  }
  await user.pane("isa").locator(".row.selected .words").hover();
  await sees(tooltip.locator(".fields"), /src0/i);

  await user.choose("Panes", "SPIR-V");
  await user.pick(user.pane("isa"), "Chip", "cypress");
  for (const [kind, term] of Object.entries({
    spirv: "OpDot",
    clauses: "TEX",
    isa: "EXPORT_DONE",
  })) {
    await (await user.find(kind, term)).locator("[data-token]", { hasText: term }).first().hover();
    await sees(tooltip, new RegExp(`${term} \\w+`));
  }
  await user.pane("isa").locator(".row.selected .words").hover();
  await sees(tooltip.locator(".fields"), /gpr/i);
});
