// Two logs side by side, and two runs of shader-db.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { ROOT, sees, shaderscope, until } from "./harness.ts";
import { MARKUP } from "./sample-log.ts";
import { visit } from "./suite.ts";

const real = (name: string) => readFileSync(join(ROOT, "tests/mesa-logs", name), "utf8");

const GOOD = `a secret\n${real("radv-gfx1100-compute.log")}`;
const BAD = GOOD.replace(/\ts_waitcnt vmcnt\(0\).*\n/, "");

const content = (link: string) =>
  JSON.parse(String(inflateSync(Buffer.from(link.split(/#v1\.|\.end/)[1] ?? "", "base64url")))) as {
    log_difference: unknown;
  };

function linkOfCommandLine(): string {
  const folder = mkdtempSync(join(tmpdir(), "logs-"));
  try {
    const [good, bad] = [join(folder, "first.log"), join(folder, "second.log")];
    writeFileSync(good, GOOD);
    writeFileSync(bad, BAD);
    return shaderscope("log", good, bad, "--link", "https://example.org/");
  } finally {
    rmSync(folder, { recursive: true });
  }
}

visit("a second log is compared with the first, and both are kept", async (user, arrive) => {
  const log = user.pane("log");
  await user.drop("first.log", GOOD);
  await sees(log, "load_const");
  await user.drop("second.log", BAD);
  await sees(log.locator(".row.removed"), "s_waitcnt vmcnt(0)");
  await sees(log, "1 of 1 paired shader differs; 1 new lint finding");
  await log.getByRole("group", { name: "Hazards and waits" }).getByRole("button").click();
  await sees(log.locator(".row.selected.broken"), "v_cmp");

  const link = await user.clipboardAfter(() => user.press(log, "Copy a link to this difference"));
  assert.deepEqual(content(link), content(linkOfCommandLine()));
  assert.doesNotMatch(JSON.stringify(content(link)), /secret|load_const/);
  const reader = await arrive();
  await reader.go(link);
  await reader.reload();
  await sees(reader.pane("log").locator(".row.removed"), "s_waitcnt vmcnt(0)");
  await sees(reader.pane("log").locator(".row.broken"), "v_cmp");

  await user.press(log, "Swap");
  await sees(log.locator(".row.added"), "s_waitcnt vmcnt(0)");
  await user.reload();
  await sees(log, "1 lint finding gone");
  await user.press(log, "Remove the good log");
  await sees(log.locator(".head"), "first.log");
  await user.press(user.page.locator(".notice"), "Undo");
  await sees(log.locator(".log-names .removed"), "second.log");
});

visit("two logs that come at once are ranked, and a third replaces the bad one", async (user) => {
  await user.choose("Open", "Open a log from Mesa");
  const log = user.pane("log");
  const file = (name: string, text: string) => ({
    name,
    mimeType: "text/plain",
    buffer: Buffer.from(text),
  });
  await log
    .locator("input[type=file]")
    .setInputFiles([
      file("after.log", real("r600-cayman.log")),
      file("before.log", real("r600-cypress.log")),
    ]);
  await sees(log.locator(".row.added"), "CF_END");
  await log.getByRole("button", { name: "4. fragment shader GLSL3" }).click();
  await sees(log.locator(".row.added"), "SIN");
  await user.pick(log, "View", "One column");
  await until(async () => (await log.locator(".listing").count()) === 1);
  await log.getByLabel("Totals").check();
  await sees(log.locator("tr"), /Dwords\s*264\s*272\s*\+3\.03%/);

  await user.page.evaluate(
    `navigator.clipboard.writeText(${JSON.stringify(real("r600-cypress-steps.log"))})`,
  );
  await user.page.keyboard.press("ControlOrMeta+v");
  await sees(log, "0 of 8 paired shaders differ");
  await user.press(
    user.page.locator(".notice", { hasText: "took the place of after.log" }),
    "Undo",
  );
  await sees(log, "8 of 8 paired shaders differ");
});

visit("two runs of fossil-db get the helped and hurt table", async (user) => {
  const run = (waves: number) =>
    "Database,Pipeline type,Pipeline hash,Executable name,Subgroups per SIMD\n" +
    `${MARKUP},COMPUTE,00ab,Compute Shader,${waves}\n`;
  const log = user.pane("log");
  await user.drop("a.csv", run(16));
  await sees(log, "a run of fossil-db with 1 shader");
  await user.drop("b.csv", run(8));
  await sees(log.locator("td.removed"), "-50.00%");
  await log.getByText("Subgroups per SIMD, hurt: 1").click();
  await sees(log.locator("pre"), MARKUP);
  assert.match(await user.clipboardAfter(() => user.press(log, "Copy as text")), /^HURT: 1$/m);

  await user.drop("radv.log", GOOD);
  await sees(log, "radv.log is a debug log; give two of a kind");
  await user.drop("numbers.csv", "1,2,3\n");
  await sees(user.page.locator(".notice"), "on a buffer or a texture");
});
