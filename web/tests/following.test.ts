// Following a line, and keeping one's place: selections, entry points, tabs, the focus and small
// screens.

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { example, sees, until } from "./harness.ts";
import { visitInBoth } from "./suite.ts";
import { columns, linkTo, marked, source } from "./wire.ts";

/** Whether any of these is within its scrolling parent, and on the screen. */
function isInView(elements: Locator, parent: string): Promise<boolean> {
  return elements.evaluateAll(
    (all, parent) =>
      all.some((element) => {
        const box = element.getBoundingClientRect();
        const frame = element.closest(parent)?.getBoundingClientRect();
        const isAcross = frame && box.left < frame.right && box.right > frame.left;
        return (
          isAcross &&
          box.top >= Math.max(frame.top, 0) - 1 &&
          box.bottom <= Math.min(frame.bottom, innerHeight) + 1
        );
      }),
    parent,
  );
}

const away = { isOnPage: false };

visitInBoth(
  "a selected source line stays lit and in view through the passes",
  async (user) => {
    await user.go(
      linkTo(user.home, {
        sources: [source("temple.frag", example("temple.frag"))],
        view: { columns: columns(["source"], ["nir"]) },
      }),
    );
    const nir = user.pane("nir");
    const line = user.pane("source").locator(".cm-line", { hasText: "length(" }).first();
    const lit = () => until(() => isInView(nir.locator(".row.related"), ".scroller"));
    for (let click = 0; click < 2; click++)
      await line.click({ position: { x: 30 + 40 * click, y: 8 } });
    await user.page.keyboard.press("ArrowLeft");
    await user.page.mouse.move(0, 0);
    await lit();
    await user.pick(nir, "Pass", "spirv_to_nir");
    for (let step = 0; step < 8; step++) {
      await lit();
      await nir.getByRole("group", { name: "Listing" }).press("ArrowRight");
      await user.settle();
    }
  },
  away,
);

visitInBoth(
  "entry points are offered in place, and a paste keeps the name but not the choice",
  async (user) => {
    const editor = user.pane("source");
    const kernel = (name: string, value: string) =>
      `@compute @workgroup_size(1) fn ${name}() { o = ${value}; }\n`;
    const head = "@group(0) @binding(0) var<storage, read_write> o: u32;\n";
    await user.paste(head + kernel("first", "0x111") + kernel("second", "0x222"));
    await user.press(editor.locator(".question"), "second (comp)");
    assert.match(await user.listing("isa"), /0x222/);
    await user.pick(editor, "Entry point of this file", "first");
    assert.match(await user.listing("isa"), /0x111/);

    await user.paste(example("skinning.vert"));
    await user.settle();
    assert.match(await user.copy("nir"), /MESA_SHADER_VERTEX/);
    assert.deepEqual(await editor.locator(".tabs button").allInnerTexts(), ["lit.frag"]);
  },
);

visitInBoth(
  "file tabs scroll, the focus has somewhere to go, and a diff has room on a laptop",
  async (user) => {
    await user.page.setViewportSize({ width: 1366, height: 768 });
    const headers = Array.from({ length: 12 }, (_, index) => source(`a-long-name-${index}.h`, ""));
    await user.go(
      linkTo(user.home, {
        sources: [source("a.frag", marked("")), ...headers],
        view: { file: 12 },
      }),
    );
    const tabs = user.pane("source").locator(".tabs button");
    await until(() => isInView(tabs.last(), ".tabs"));
    await tabs.last().hover();
    await user.page.mouse.wheel(0, -300);
    await until(async () => !(await isInView(tabs.last(), ".tabs")));

    await user.choose("Examples", "Textured and lit");
    await user.choose("Compare", "Pin this variant");
    await user.edit("base * 0.1", "sqrt(base)");
    const isa = user.pane("isa");
    await sees(isa.locator(".figures:not(.stale) .likeness"), "Differs");
    assert.ok(((await isa.locator(".scroller").boundingBox())?.height ?? 0) > 10 * 17);
    const overflow = await isa
      .locator(".row.added > :last-child")
      .first()
      .evaluate((text) => text.getBoundingClientRect().right - innerWidth);
    assert.ok(overflow < 0);

    await user.press(isa, "Find");
    await user.page.keyboard.press("Escape");
    await isa.locator(".scroller:focus").waitFor();
    await user.press(isa, "Close the pane");
    await user.page.locator("[data-pane=clauses]:focus").waitFor();
  },
  away,
);

visitInBoth(
  "on a phone a selection scrolls its pane into view",
  async (user) => {
    await user.page.setViewportSize({ width: 390, height: 844 });
    const view = { columns: columns(["source", "nir", "aco"], [{ kind: "isa", lines: [4, 4] }]) };
    await user.go(linkTo(user.home, { sources: [source("lit.frag", example("lit.frag"))], view }));
    await until(() => isInView(user.pane("isa").locator(".row.selected"), ".scroller"));
    await (await user.find("isa", "image_sample")).waitFor();
    await user.pane("isa").locator(".details .link").first().click();
    await until(() => isInView(user.pane("source").locator(".cm-activeLine"), ".cm-scroller"));
  },
  away,
);
