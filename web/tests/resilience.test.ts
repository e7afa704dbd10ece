// A dying worker, a failing server, no network, and a new release.

import assert from "node:assert/strict";
import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { launch, sees, serve, SITE, until, Visitor } from "./harness.ts";
import { visit, visitInBoth } from "./suite.ts";

visit("a worker that dies or hangs is replaced, and the text is kept", async (user) => {
  const replaceWorkersJob = (job: string) =>
    user.page.workers().at(-1)?.evaluate(`void (self.onmessage = () => { ${job} })`);
  await user.warmUp();
  // The small worker, and a fast one for each chip.
  await until(() => Promise.resolve(user.page.workers().length === 3));
  await replaceWorkersJob(`throw new Error("out of memory")`);
  await user.edit("0.1", "0.625", "error");
  await sees(user.page.locator(".notice"), /out of memory.*Copy a link to report/s);
  await user.edit("0.625", "0.875");
  assert.match(await user.copy("nir"), /0\.875/);

  await replaceWorkersJob("");
  await user.page.clock.install();
  await user.page.keyboard.press("Escape");
  await user.pane("source").locator(".cm-content").press("Enter");
  await until(async () => (await user.page.getAttribute("body", "data-state")) === "compiling");
  await user.page.clock.fastForward(31_000);
  await sees(user.page.locator(".notice"), "no answer in 30 seconds");
  await user.edit("0.875", "0.75");
});

visit("the fast worker takes over from the small one, and gives the same output", async (user) => {
  const before = await user.outputs();
  await user.warmUp();
  await user.edit("0.1", "0.10");
  assert.deepEqual(await user.outputs(), before);
  await until(() => Promise.resolve(user.page.workers().length === 2));
});

visit("the content security policy stops inline scripts", async (user) => {
  await user.page.evaluate(
    `document.head.append(Object.assign(document.createElement("script"), {
      text: "window.ran = true" }))`,
  );
  assert.equal(await user.page.evaluate("window.ran"), undefined);
  assert.match(user.complaints.pop() ?? "", /Content Security Policy/);
});

/** A copy of the site under another release's name, with a changed title. */
function nextRelease(): string {
  const folder = mkdtempSync(join(tmpdir(), "shaderscope-"));
  cpSync(SITE, folder, { recursive: true });
  const release =
    readdirSync(folder).find((name) => name.startsWith("release-")) ??
    assert.fail("no release folder");
  renameSync(join(folder, release), join(folder, "release-next"));
  for (const file of ["index.html", "offline.js"].map((name) => join(folder, name))) {
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(release, "release-next"));
  }
  return folder;
}

visitInBoth(
  "the offline copy serves when the server answers 503 or hangs",
  async (_, arrive) => {
    const site = await serve();
    const user = await arrive({ serviceWorkers: "allow" });
    try {
      await user.go(site.url);
      await until(() => user.page.evaluate("navigator.serviceWorker.controller !== null"));
      for (const failure of [503, "hang"] as const) {
        site.fail(failure);
        await user.reload();
        assert.match(await user.listing("isa"), /s_endpgm/);
      }
    } finally {
      site.close();
    }
    // This server is another origin than the suite's.
    user.complaints.length = 0;
  },
  { isOnPage: false },
);

test("after one visit the page works offline, and a new release replaces the old one whole", async (context) => {
  let folder = SITE;
  const site = await serve(() => folder);
  const browser = await launch();
  const user = await Visitor.arrive(browser, site.url, { serviceWorkers: "allow" });
  context.after(() => site.close());
  context.after(() => browser.close());
  await user.go();
  await until(() => user.page.evaluate("navigator.serviceWorker.controller !== null"));

  folder = nextRelease();
  context.after(() => rmSync(folder, { recursive: true }));
  const fetched: string[] = [];
  user.page.on("request", (request) => fetched.push(request.url()));
  await user.page.reload();
  await user.settle();
  assert.deepEqual(
    new Set(fetched.flatMap((url) => /release-\w+/.exec(url) ?? [])),
    new Set(["release-next"]),
  );
  await until(() =>
    user.page.evaluate(
      "navigator.serviceWorker.getRegistration().then((found) => found.waiting !== null)",
    ),
  );

  site.close();
  await user.page.reload();
  await user.settle();
  await user.choose("Examples", "WGSL");
  await until(async () => /v_sin_f32/.test(await user.listing("isa")));

  await user.press(user.pane("nir"), "Pass timeline");
  const link = user.pane("nir").locator(".pass-source");
  const [tab] = await Promise.all([user.page.context().waitForEvent("page"), link.click()]);
  await sees(tab.locator("pre"), "pass!");
  await user.page.context().close();
});
