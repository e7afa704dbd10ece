// Logs in the form that Mesa writes them.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, sees } from "./harness.ts";
import { FAULTY_LOG, LOG, LONGER_LOG, R600_LOG } from "./sample-log.ts";
import { visit } from "./suite.ts";

visit("the empty log pane says how to get a log", async (user) => {
  await user.choose("Open", "Open a log from Mesa");
  await sees(user.pane("log"), /RADV_DEBUG.*AMD_DEBUG.*R600_DEBUG.*R600_NIR_DEBUG/s);
  await user.drop("quiet.log", "The program printed nothing else.");
  await sees(user.page.locator(".notice"), "no shader from Mesa");
});

visit(
  "a log splits into steps with diffs and a graph, sits beside our output, and shares one step",
  async (user, arrive) => {
    await user.drop("radv.log", LOG);
    const log = user.pane("log");
    await sees(log, "Mesa's output");
    await sees(log.locator(".row .t-opcode"), "fsqrt");
    await sees(log.locator(".row"), "a line of the program's own");
    await log.locator(".t-opcode", { hasText: "fsqrt" }).click();
    await sees(user.page.getByRole("tooltip"), "square root");
    await sees(log.locator(".details"), /Reads\s*%0 load_const/);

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
    assert.equal(
      await reader.pane("log").getByLabel("Step", { exact: true }).locator("option").count(),
      1,
    );
  },
);

visit(
  "the driver's shaders are folded away, SPIR-V opens as source, and a shader or some lines are shared alone",
  async (user, arrive) => {
    await user.drop("radv.log", LONGER_LOG);
    const log = user.pane("log");
    const shaders = () =>
      log.getByLabel("Shader", { exact: true }).locator("option").allTextContents();
    await sees(log, "OpCapability");
    assert.deepEqual(await shaders(), ["2. fragment shader mine"]);
    await log.getByLabel("List the driver's own").check();
    assert.equal((await shaders()).length, 2);

    await user.pick(log, "Step", "2. NIR");
    await log.locator(".row", { hasText: "load_const" }).click();
    await log.locator(".row", { hasText: "fsqrt" }).click({ modifiers: ["Shift"] });
    const reader = await arrive();
    await reader.go(await user.clipboardAfter(() => user.press(log, "these lines")));
    await sees(reader.pane("log").locator(".t-opcode"), "fsqrt");
    assert.equal(await reader.pane("log").locator(".row").count(), 2);

    await reader.go(await user.clipboardAfter(() => user.press(log, "this shader")));
    await sees(reader.pane("log").locator(".row"), "name: mine");
    assert.equal(await reader.pane("log").getByLabel("List the driver's own").count(), 0);
    await reader.press(reader.pane("log"), "Open its SPIR-V as source");
    await sees(reader.pane("source"), "OpEntryPoint");
    await reader.settle();
    assert.match(await reader.copy("isa"), /s_endpgm/);
  },
);

visit("R600 bytecode from a log fills the slot grid", async (user) => {
  await user.choose("Open", "Open a log from Mesa");
  const log = user.pane("log");
  await log.getByLabel("Paste a log").fill(R600_LOG);
  await sees(log, "RECIP_IEEE");
  await user.pick(log, "View", "Slots");
  await sees(log.locator(".cell:nth-child(5)"), "RECIP_IEEE");
  assert.equal(await log.locator(".vacant").count(), 3);
});

visit(
  "hazards and missing waits are listed, lead to their lines, and are marked there",
  async (user) => {
    await user.drop("radv.log", FAULTY_LOG);
    const log = user.pane("log");
    const findings = log.getByRole("group", { name: "Hazards and waits" });
    await sees(findings, "gfx1100, wave64: 2 hazards or missing waits in 7 instructions");
    await sees(findings.locator("li"), "v2 is read while the load at 0xc is pending");
    await sees(log.getByLabel("Shader", { exact: true }), "lint fails");

    await user.press(findings, "0x18");
    await sees(log.locator(".row.selected"), "v_add_f32");
    await sees(
      log.locator(".details"),
      /Lint\s*v3 is read too soon after the transcendental at 0x14/,
    );
    const marked = log.locator(".row.broken");
    assert.equal(await marked.count(), 2);
    assert.match(
      (await marked.first().getAttribute("data-finding")) ?? "",
      /needs s_waitcnt vmcnt\(0\)/,
    );

    await user.press(log, "Unload");
    await user.drop("cut.log", FAULTY_LOG.split("\tv_sqrt")[0] ?? "");
    await sees(findings, "cannot tell");
    assert.equal(await marked.count(), 0);
  },
);

const REAL_LOGS = join(ROOT, "tests/mesa-logs");

visit("every real log opens with all its shaders", async (user) => {
  const names = readdirSync(REAL_LOGS).filter((name) => name.endsWith(".log"));
  assert.ok(names.length > 0);
  for (const name of names) {
    const text = readFileSync(join(REAL_LOGS, name), "utf8");
    // Each shader ends in one piece of machine code, or in what the log has in its place.
    const ends = ["\ndisasm:", "\nbytecode ", "*** SHADER STATS", "Shader after scheduling"];
    const expected = Math.max(...ends.map((end) => text.split(end).length - 1));
    await user.drop(name, text);
    const log = user.pane("log");
    await sees(log.locator(".head"), name);
    await log.locator(".row").first().waitFor();
    for (const box of await log.getByLabel("List the driver's own").all()) await box.check();
    assert.equal(
      await log.getByLabel("Shader", { exact: true }).locator("option").count(),
      expected,
      name,
    );
    await user.press(log, "Unload");
  }
});
visit("a log pasted into the editor opens as a log, and leaves the source alone", async (user) => {
  await user.paste(LOG);
  await sees(user.pane("log"), "fsqrt");
  await user.press(user.pane("log"), "Show beside our output");
  await sees(user.pane("source"), "normalize");
});
