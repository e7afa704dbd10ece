// Stage tabs, chips, switches and the diagram of hardware stages.

import assert from "node:assert/strict";
import { sees, until, type Visitor } from "./harness.ts";
import { visit } from "./suite.ts";

const diagram = (user: Visitor) =>
  user.page.locator(".chip").first().locator(".unit span").allTextContents();

async function tick(user: Visitor, label: string): Promise<void> {
  await user.page.getByLabel(label, { exact: true }).click();
  await user.settle();
}

visit(
  "the diagram shows how each chip merges the stages, and selects an executable",
  async (user) => {
    await user.choose("Examples", "Separate stages");
    assert.deepEqual(await diagram(user), ["vert", "tesc", "tese", "frag"]);
    await user.pick(user.page, "GCN or RDNA chip", "gfx900");
    assert.deepEqual(await diagram(user), ["vert + tesc", "tese", "frag"]);

    await user.press(user.page.getByRole("group", { name: "Stage", exact: true }), "tese");
    assert.match(await user.listing("nir"), /MESA_SHADER_TESS_EVAL/);

    await tick(user, "Epilogs");
    assert.deepEqual(await diagram(user), ["vert + tesc", "epilog", "tese", "frag", "epilog"]);
    await user.page.locator(".unit", { hasText: "vert + tesc" }).click();
    await user.settle();
    assert.match(await user.copy("isa"), /s_setpc_b64/);
    await user.page.locator(".unit", { hasText: "epilog" }).first().click();
    await user.settle();
    assert.match(await user.copy("isa"), /buffer_store/);
    assert.doesNotMatch(await user.copy("isa"), /s_setpc_b64/);
  },
);

visit("the NGG and wave-size switches change the code", async (user) => {
  await user.choose("Examples", "Sprites under NGG");
  assert.ok(!(await diagram(user)).includes("GS copy"));
  await tick(user, "Wave32");
  assert.match(await user.copy("isa"), /exec_lo/);
  await tick(user, "NGG");
  assert.ok((await diagram(user)).includes("GS copy"));
});

visit("the NIR and ISA panes can show the R600 chip", async (user) => {
  const forGcn = await user.copy("nir");
  await user.pick(user.pane("nir"), "Chip", "cypress");
  await user.pick(user.pane("isa"), "Chip", "cypress");
  assert.notEqual(await user.copy("nir"), forGcn);
  assert.match(await user.copy("isa"), /EXPORT_DONE/);
});

visit("a fault switch is marked for as long as it is on, in a link too", async (user, arrive) => {
  await user.menu("Lessons");
  await tick(user, "no-export-end");
  await user.page.keyboard.press("Escape");
  assert.doesNotMatch(await user.copy("aco"), /export_end/);

  const reader = await arrive();
  await reader.go(await user.share());
  await sees(reader.page.locator(".banner"), "Deliberate fault: no-export-end");
  await reader.press(reader.page, "Switch off");
  assert.match(await reader.copy("aco"), /export_end/);
});

visit("every example compiles, and the gallery covers all stages", async (user) => {
  const titles = await (await user.menu("Examples")).getByRole("button").allTextContents();
  const stages = new Set<string>();
  assert.ok(titles.length >= 20);
  for (const title of titles) {
    await user.choose("Examples", title);
    assert.notDeepEqual(
      await diagram(user),
      [],
      `${title}: ${(await user.page.locator(".diagnostics").allInnerTexts()).join()}`,
    );
    for (const stage of await user.page.locator(".pipeline .tabs button").allTextContents())
      stages.add(stage);
  }
  assert.equal(stages.size, 8);
});

visit("a chip is picked by a product that has it", async (user) => {
  const chips = user.page.getByLabel("GCN or RDNA chip", { exact: true });
  const label = await chips.locator("option", { hasText: "RX 9070 XT" }).textContent();
  await user.pick(user.page, "GCN or RDNA chip", label ?? "");
  assert.match(await user.copy("isa"), /s_wait_kmcnt/);
});

visit(
  "a task and a mesh shader are in the diagram, and their meshlets can be told apart",
  async (user) => {
    await user.choose("Examples", "A globe of meshlets");
    await until(async () => (await diagram(user)).join() === "task,mesh,frag");

    // The globe is blue all over, and some meshlets are not.
    const look = `(() => {
      const canvas = document.querySelector("[data-pane=preview] canvas");
      const data = canvas?.getContext("2d").getImageData(0, 0, 256, 256).data ?? [];
      if (data.some((red, at) => at % 4 === 0 && red > data[at + 2])) return "mixed";
      return data.some((blue, at) => at % 4 === 2 && blue > 0) ? "blue" : "blank";
    })()`;
    const shows = (colours: string) => async () => (await user.page.evaluate(look)) === colours;
    await until(shows("blue"));
    await tick(user, "A colour for each meshlet");
    await until(shows("mixed"));
    await user.reload();
    await until(shows("mixed"));

    await user.page.getByLabel("GCN or RDNA chip", { exact: true }).selectOption({ index: 0 });
    await sees(user.pane("isa"), "gfx803 has no task shaders");
  },
);
