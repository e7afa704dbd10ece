// Rewrites docs/screenshot.png from dist/. With a folder as its argument, also shoots other views and sizes into it.

import { join } from "node:path";
import { launch, ROOT, serve, Visitor } from "./harness.ts";

const [site, browser] = await Promise.all([serve(), launch()]);

async function shoot(path: string, size: string, colorScheme: "light" | "dark", arrange?: (user: Visitor) => Promise<unknown>) {
  const [width = 0, height = 0] = size.split("x").map(Number);
  const user = await Visitor.arrive(browser, site.url, { viewport: { width, height }, colorScheme });
  await user.go();
  await arrange?.(user);
  await user.settle();
  await user.page.screenshot({ path });
  await user.page.context().close();
}

const selectLine = (user: Visitor) => user.pane("source").locator(".cm-line", { hasText: "pow(glint" }).click();
await shoot(join(ROOT, "docs/screenshot.png"), "1500x860", "light", selectLine);

const folder = process.argv[2];
if (folder) {
  await shoot(join(folder, "laptop.png"), "1366x768", "light");
  await shoot(join(folder, "projector.png"), "1920x1080", "dark", selectLine);
  await shoot(join(folder, "phone.png"), "390x844", "light");
}
site.close();
await browser.close();
