// A link holds what its sender sees, and nothing else.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { sees, shaderscope, until } from "./harness.ts";
import { LOG } from "./sample-log.ts";
import { visitInBoth } from "./suite.ts";
import { jsonOf, linkTo, marked, source } from "./wire.ts";

visitInBoth(
  "what no pane shows stays out of links and bug reports, and Share lists the rest",
  async (user) => {
    await user.write(marked("pinned secret"));
    await user.choose("Compare", "Pin this variant");
    await user.write(marked("in view"));
    await user.drop("private.log", LOG);
    await user.press(user.pane("log"), "Show beside our output");
    await sees(
      (await user.menu("Share")).locator("ul"),
      /source of lit\.frag.*whole log private\.log.*pinned variant/s,
    );
    await user.page.keyboard.press("Escape");
    const report = String(await user.download(() => user.choose("Export", "Bug report")));
    await user.press(user.pane("source"), "Maximise");
    const covered = await user.share();
    await user.press(user.pane("source"), "Maximise");

    await user.press(user.pane("log"), "Close the pane");
    await user.pick(user.pane("isa"), "View", "Text");
    for (const link of [await user.share(), report, covered]) {
      assert.match(jsonOf(link), /in view/);
      assert.doesNotMatch(jsonOf(link), /secret|private|fsqrt/);
    }
    assert.doesNotMatch(await (await user.menu("Share")).locator("ul").innerText(), /log|pinned/);

    await user.choose("Examples", "A single colour");
    await user.pick(user.pane("isa"), "View", "Diff: edit");
    assert.doesNotMatch(jsonOf(await user.share()), /in view/);
  },
);

visitInBoth(
  "the reader sees the selected lines and the note, and the address bar is never stale",
  async (user, arrive) => {
    await user.pane("source").locator(".cm-line", { hasText: "shade = base" }).click();
    await user.page.keyboard.press("End");
    await user.page.keyboard.press("Shift+ArrowUp");
    await user.settle();
    const lines = await user.pane("source").locator(".cm-line.selected").allInnerTexts();
    assert.equal(lines.length, 2);
    await (await user.menu("Share")).getByLabel("Note").pressSequentially("Late note");
    const clipboard = () => user.page.evaluate<string>("navigator.clipboard.readText()");
    await until(
      async () =>
        (await clipboard()).includes("#v1.") && jsonOf(await clipboard()).includes("Late note"),
    );
    const link = await clipboard();
    await until(async () => (await user.page.evaluate("location.href")) === link);
    await user.page.keyboard.press("Escape");
    await user.pick(user.pane("aco"), "View", "Graph");
    await until(async () => (await user.page.evaluate("location.href")) === user.home);

    const reader = await arrive();
    await reader.go(link);
    assert.deepEqual(
      await reader.pane("source").locator(".cm-line.selected").allInnerTexts(),
      lines,
    );
    await reader.pane("isa").locator(".row.related").first().waitFor();
  },
);

visitInBoth(
  "a wrapped link opens, and a long link to a log's step is offered as a file",
  async (user) => {
    const link = linkTo(user.home, {
      sources: [source("a.frag", marked("wrapped"))],
      view: { columns: [{ panes: [{}] }] },
    });
    const wrapped = link.replace(/.{23}/g, "$&\r\n> ");
    assert.match(shaderscope("compile", wrapped), /s_endpgm/);
    await user.paste(wrapped);
    await sees(user.pane("source"), "wrapped");

    await user.drop(
      "radv.log",
      LOG.replace("decl_function", `label: ${randomBytes(9000).toString("base64")}\ndecl_function`),
    );
    await sees(user.pane("log"), "fsqrt");
    await user.press(user.pane("log"), "this step");
    const file = await user.download(() =>
      user.press(user.page.locator(".notice"), "Save as a file"),
    );
    assert.match(jsonOf(String(file)), /fsqrt/);
    assert.doesNotMatch(jsonOf(String(file)), /wrapped|v_add_f32/);
  },
);

visitInBoth(
  "a frame on another site can copy, with the embed code of either release",
  async (user) => {
    const code = await user.clipboardAfter(async () => {
      await user.share();
      await user.page.evaluate("navigator.clipboard.writeText('')");
      await user.choose("Share", "Copy embed code");
    });
    const course = await user.openTab();
    // The course's own address is another origin, and Chromium reports the first try at the
    // clipboard.
    course.provoked.push(/^requested http:\/\/localhost|clipboard/i);
    for (const frame of [code, code.replace(/ allow="[^"]*"/, "")]) {
      await course.page.goto(
        user.home
          .replace("127.0.0.1", "localhost")
          .replace(/\/some.*/, `/course?${encodeURIComponent(frame)}`),
      );
      const isa = course.page.frameLocator("iframe").locator("[data-pane=isa]");
      await sees(isa, "s_endpgm");
      assert.match(
        await course.clipboardAfter(() => isa.getByLabel("Copy", { exact: true }).click()),
        /s_endpgm/,
      );
    }
  },
);
