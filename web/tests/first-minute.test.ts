// What a newcomer meets: the first view, the layouts, the palette and the editor's help.

import assert from "node:assert/strict";
import { sees, until, type Visitor } from "./harness.ts";
import { visit } from "./suite.ts";

async function hasPanes(user: Visitor, kinds: string): Promise<void> {
  const shown = () =>
    user.page.evaluate<string>(
      `[...document.querySelectorAll("[data-pane]")].map((it) => it.dataset.pane).join(" ")`,
    );
  await until(async () => (await shown()) === kinds, `the panes never were ${kinds}`);
}

async function command(user: Visitor, words: string): Promise<void> {
  await user.page.keyboard.press("ControlOrMeta+k");
  await user.page.getByRole("combobox", { name: "Find an action" }).fill(words);
  await user.page.keyboard.press("Enter");
  await user.page.locator(".palette").waitFor({ state: "detached" });
  await user.settle();
}

visit("a newcomer gets a picture, steps that lead to panes, and layouts", async (_, arrive) => {
  const user = await arrive({ viewport: { width: 1366, height: 768 } });
  const { page } = user;
  await user.go();
  await sees(page.locator(".welcome"), "Watch a shader");
  await hasPanes(user, "source nir preview aco isa clauses");
  await user.pane("preview").locator("canvas:visible").first().waitFor();
  await user.pane("isa").locator("[aria-label='Machine words'][aria-pressed=false]").waitFor();
  await page.getByLabel("NGG").waitFor({ state: "hidden" });

  await user.press(page.getByRole("group", { name: "R600 chip" }), "ISA");
  await sees(user.pane("isa"), "EXPORT_DONE");
  await user.press(page.getByRole("group", { name: "Steps" }), "SPIR-V");
  await sees(user.pane("spirv"), "Op");

  const layouts = page.getByRole("group", { name: "Layout" });
  await user.press(layouts, "Compare");
  await user.edit("18.0", "19.0");
  await sees(user.pane("isa"), "differs");
  await user.reload();
  await hasPanes(user, "source preview isa");
  await sees(layouts.locator("[aria-pressed=true]"), "Compare");
  assert.equal(await page.locator(".welcome").count(), 0);
  await user.press(layouts, "Learn");
  await user.pane("lesson").waitFor();

  const gallery = await user.menu("Examples");
  await gallery.getByRole("button").last().scrollIntoViewIfNeeded();
  await page.waitForFunction(`[...document.images].at(-1).naturalWidth > 0`);
});

visit("the palette finds a chip by its product, a pass and an example", async (user) => {
  await command(user, "rx9070");
  await sees(user.pane("isa").getByLabel("Chip"), "gfx1201");
  await command(user, "pass register alloc");
  await sees(user.pane("aco").locator(".explanation"), "register_allocation");
  await command(user, "scale and add");
  await sees(user.page.locator(".workspace-name"), "Scale and add");
  await user.page.getByLabel("Epilogs").waitFor({ state: "hidden" });
});

visit("the editor completes, explains, goes to a definition and replaces", async (user) => {
  const { keyboard } = user.page;
  const source = user.pane("source");
  const line = (text: string) => source.locator(".cm-line", { hasText: text }).first();

  await line("normalize").click();
  await keyboard.press("End");
  await keyboard.type("\nn *= light.");
  await sees(source.getByRole("option"), "direction");
  await keyboard.type("sh");
  await until(async () => (await source.getByRole("listbox").locator("li").count()) === 1);
  await keyboard.press("Tab");
  await keyboard.type(" * inverses");
  await sees(source.getByRole("option"), "float inversesqrt(float)");
  await keyboard.press("Tab");
  await keyboard.type("(2.0);");
  await user.settle();
  await line("n *= light.shine * inversesqrt(2.0);").waitFor();

  await keyboard.press("Home");
  await keyboard.press("F12");
  await sees(source.locator(".cm-activeLine"), "vec3 n = normalize(normal);");

  const box = await line("= normalize(").boundingBox();
  assert.ok(box);
  await user.page.mouse.move(box.x + 130, box.y + box.height / 2);
  await sees(source.locator(".meaning"), "vec3 normalize(vec3)");

  await keyboard.press("ControlOrMeta+f");
  await keyboard.type("facing");
  await source.getByLabel("Replace", { exact: true }).pressSequentially("lambert");
  await user.press(source, "replace all");
  await line("if (lambert > 0.0)").waitFor();
});
