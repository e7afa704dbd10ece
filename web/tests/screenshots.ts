// Rewrites the pictures in docs/ from dist/. With a folder as its argument, shoots each view, size
// and theme into that instead.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { launch, ROOT, serve, Visitor } from "./harness.ts";
import { rendered, SCENES } from "./scenes.ts";
import { columns, linkTo, source } from "./wire.ts";

const [folder, only = ""] = process.argv.slice(2);
const [site, browser] = await Promise.all([serve(), launch()]);

if (folder) {
  const user = await Visitor.arrive(browser, site.url);
  await user.go();
  for (const [name, arrange] of Object.entries(SCENES).filter(([name]) =>
    new RegExp(only).test(name),
  )) {
    await user.page.setViewportSize({ width: 1366, height: 768 });
    await user.choose("Examples", "Textured and lit");
    await arrange(user);
    for (const [width, height] of [
      [1366, 768],
      [1920, 1080],
      [390, 844],
    ] as const) {
      await user.page.setViewportSize({ width, height });
      for (const colorScheme of ["light", "dark"] as const) {
        await user.page.emulateMedia({ colorScheme });
        await user.settle();
        await user.page.screenshot({
          path: join(folder, `${name}-${width}-${colorScheme}.png`),
          fullPage: true,
        });
      }
    }
  }
} else {
  const user = await Visitor.arrive(browser, site.url, { viewport: { width: 1500, height: 860 } });
  await user.go();
  await user.warmUp();
  await rendered(user);
  await user.pane("source").locator(".cm-line", { hasText: "sin(" }).click();
  await user.settle();
  await user.page.screenshot({ path: join(ROOT, "docs/screenshot.png") });

  const ramp = readFileSync(join(ROOT, "docs/tour/ramp.frag"), "utf8");
  const graph = { kind: "aco", presentation: "graph", pass: { name: "instruction_selection" } };
  const tour = { nir: [["nir"]], aco: [[graph]], isa: [["isa"], ["preview"]] };
  await user.page.setViewportSize({ width: 1300, height: 700 });
  for (const [name, panes] of Object.entries(tour)) {
    const view = { columns: columns(["source"], ...panes) };
    await user.go(linkTo(user.home, { sources: [source("ramp.frag", ramp)], view }));
    await user.pane("source").locator(".cm-line", { hasText: "0.25" }).click();
    if (name === "isa") await rendered(user);
    await user.settle();
    await user.page.locator("main").screenshot({ path: join(ROOT, `docs/tour/${name}.png`) });
  }
}
site.close();
await browser.close();
