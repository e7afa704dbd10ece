// Panes, themes, the keyboard, small screens and long listings.

import assert from "node:assert/strict";
import axe from "axe-core";
import { sees, type Visitor } from "./harness.ts";
import { SCENES } from "./scenes.ts";
import { visit } from "./suite.ts";

visit("panes can be added, resized, maximised, downloaded and closed", async (user) => {
  const width = async (kind: string) => (await user.pane(kind).boundingBox())?.width ?? 0;
  await user.choose("Panes", "SPIR-V");
  assert.match(
    String(await user.download(() => user.press(user.pane("spirv"), "Download"))),
    /OpEntryPoint Fragment/,
  );

  const before = await width("source");
  await user.page.locator("main > .splitter").first().hover();
  await user.page.mouse.down();
  await user.page.mouse.move(800, 500);
  await user.page.mouse.up();
  assert.ok((await width("source")) > before + 200);

  await user.press(user.pane("aco"), "Maximise");
  assert.ok((await width("aco")) > 1500 && !(await user.pane("nir").isVisible()));
  await user.press(user.pane("aco"), "Close the pane");
  assert.ok((await user.pane("aco").count()) === 0 && (await user.pane("nir").isVisible()));
});

visit("every pane has find, copy and download", async (user) => {
  await user.choose("Examples", "Mandelbrot");
  await user.choose("Panes", "Registers");
  const registers = user.pane("registers");
  await user.press(registers, "Find");
  await user.page.keyboard.type("scheduling");
  await sees(registers.locator(".strip"), "3 found");
  assert.match(await user.copy("registers"), /Before scheduling/);
  assert.match(String(await user.download(() => user.press(registers, "Download"))), /Occupancy/);
  await user.pane("preview").locator("canvas").waitFor();
  assert.match(
    String(await user.download(() => user.press(user.pane("preview"), "Download"))),
    /^.PNG/,
  );

  await user.press(user.pane("source"), "Find");
  await user.page.keyboard.type("steps");
  await sees(user.pane("source").locator(".cm-searchMatch"), "steps");
  assert.equal(
    String(await user.download(() => user.press(user.pane("source"), "Download"))),
    await user.copy("source"),
  );

  await user.choose("Lessons", "1.");
  for (const kind of ["SPIR-V", "ACO", "Clauses", "Debugger", "Triage", "Mesa log"])
    await user.choose("Panes", kind);
  for (const tool of ["Find", "Copy", "Download", "Maximise", "Close the pane"]) {
    assert.equal(
      await user.page.locator(".head").getByLabel(tool, { exact: true }).count(),
      await user.page.locator(".pane").count(),
    );
  }
});

visit("the keyboard reaches menus, splitters and listings, and leaves the editor", async (user) => {
  const { keyboard } = user.page;
  await user.reload();
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await sees(user.page.locator(".panel"), "A single colour");
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await keyboard.press(key);
  await sees(user.pane("source"), "flat.frag");
  await user.settle();

  await user.pane("source").locator(".cm-content").press("Escape");
  await keyboard.press("Tab");
  assert.equal(await user.page.locator(".cm-content:focus").count(), 0);

  const splitter = user.page.getByRole("separator").first();
  await splitter.press("ArrowRight");
  assert.equal(await splitter.getAttribute("aria-valuenow"), "63");
  await user.pane("isa").getByRole("group", { name: "Listing" }).press("Home");
  await keyboard.press("Shift+ArrowDown");
  await user.settle();
  assert.equal(await user.pane("isa").locator(".row.selected").count(), 2);
});

async function seriousFindings(user: Visitor): Promise<string[]> {
  await user.page.evaluate(axe.source);
  const { violations } = await user.page.evaluate<axe.AxeResults>("axe.run({ preload: false })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map((node) => `${id}: ${node.html} ${node.any[0]?.message}`),
  );
}

visit("axe-core finds nothing serious in any view, in either theme", async (user) => {
  const findings = [];
  for (const [name, arrange] of Object.entries(SCENES)) {
    await user.choose("Examples", "Textured and lit");
    await arrange(user);
    for (const colorScheme of ["light", "dark"] as const) {
      await user.page.emulateMedia({ colorScheme });
      findings.push(
        ...(await seriousFindings(user)).map((finding) => `${name}, ${colorScheme}: ${finding}`),
      );
    }
  }
  assert.deepEqual(findings, []);
});

visit("the choice of theme is kept", async (user) => {
  const background = () =>
    user.page.evaluate<string>("getComputedStyle(document.documentElement).backgroundColor");
  const light = await background();
  await user.press(user.page, "Switch between light and dark");
  await user.page.reload();
  await user.settle();
  assert.notEqual(await background(), light);
});

visit("on a phone every pane is as wide as the screen, and nothing is wider", async (_, arrive) => {
  const user = await arrive({
    viewport: { width: 390, height: 844 },
    isMobile: true,
    hasTouch: true,
  });
  await user.go();
  await user.menu("Examples");
  for (const pane of await user.page.locator("[data-pane]").all())
    assert.ok(((await pane.boundingBox())?.width ?? 0) > 370);
  assert.equal(await user.page.evaluate("document.documentElement.scrollWidth"), 390);
});

visit(
  "on a laptop and a projector the editor and four outputs fill the screen without scrolling",
  async (user) => {
    for (const [width, height] of [
      [1024, 768],
      [1366, 768],
      [1920, 1080],
    ] as const) {
      await user.page.setViewportSize({ width, height });
      assert.deepEqual(
        await user.page.evaluate(
          "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]",
        ),
        [width, height],
      );
      const boxes = await Promise.all(
        (await user.page.locator("[data-pane]").all()).map((pane) => pane.boundingBox()),
      );
      assert.equal(
        boxes.filter((box) => box && box.width > width / 4 && box.height > height / 3).length,
        5,
      );
    }
  },
);

visit("a long listing keeps only the rows in view, and scrolls to its end", async (user) => {
  const body = Array.from({ length: 400 }, (_, n) => `x = sin(x * ${n}.5);`).join("\n");
  await user.write(
    `#version 450\nlayout(location = 0) out float x;\nvoid main() { x = gl_FragCoord.x;\n${body}\n}`,
  );
  assert.ok((await user.copy("isa")).split("\n").length > 800);
  assert.ok((await user.pane("isa").locator(".row").count()) < 60);
  await user
    .pane("isa")
    .locator(".scroller")
    .evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await sees(user.pane("isa").locator(".row"), "s_endpgm");
});
