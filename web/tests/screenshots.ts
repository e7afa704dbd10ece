// Rewrites docs/screenshot.png from dist/. With a folder as its argument, shoots each view, size
// and theme into that instead.

import { join } from "node:path";
import { launch, ROOT, serve, Visitor } from "./harness.ts";
import { SCENES, selectLine } from "./scenes.ts";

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
  await selectLine(user);
  await user.settle();
  await user.page.screenshot({ path: join(ROOT, "docs/screenshot.png") });
}
site.close();
await browser.close();
