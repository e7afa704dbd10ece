// Links, history, storage and exports.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { example, EXAMPLES, sees, shaderscope, until } from "./harness.ts";
import { LOG, MARKUP } from "./sample-log.ts";
import { visit } from "./suite.ts";
import { jsonOf, linkTo } from "./wire.ts";

interface Wire {
  provenance: { compiler_version: string; output_hashes: Record<string, number> };
  view?: unknown;
  options?: unknown;
}

function rewrite(link: string, change: (wire: Wire) => void): string {
  const wire = JSON.parse(jsonOf(link)) as Wire;
  change(wire);
  return linkTo(link.split("#")[0] ?? "", wire);
}

visit(
  "the command line and the page read each other's links and agree on the bytes",
  async (user) => {
    await user.go(
      shaderscope(
        "link",
        join(EXAMPLES, "blur.frag"),
        "--target",
        "gfx900",
        "--base",
        user.home,
      ).trim(),
    );
    // Only the fragment of the address changes, so the old workspace is there until this one opens.
    await sees(user.pane("source").locator(".tabs"), "blur.frag");
    await user.settle();
    assert.equal(await user.page.locator("[data-pane]").count(), 6);
    assert.equal(await user.page.locator(".notice").count(), 0);

    const compare = async () => {
      const shown = (await user.pane("isa").locator(".words").allTextContents())
        .join("")
        .trim()
        .split(" ");
      const { executables } = JSON.parse(
        shaderscope("compile", await user.share(), "--emit", "json"),
      ) as { executables: { code: string }[] };
      assert.equal(
        Buffer.from(shown.join(""), "hex").swap32().toString("hex"),
        executables.at(-1)?.code,
      );
    };
    await user.edit("0.25", "0.125");
    await user.press(user.pane("isa"), "Maximise");
    await compare();

    await user.page.setViewportSize({ width: 1600, height: 2400 });
    await user.choose("Examples", "With a colour epilog");
    await user.press(user.pane("isa"), "Maximise");
    for (const label of ["Epilogs", "Wave32"]) await user.page.getByLabel(label).click();
    await user.pick(user.page, "GCN or RDNA chip", "gfx1100");
    await compare();

    await user.choose("Examples", "VLIW packing");
    await user.choose("Panes", "ISA");
    await user.pick(user.page, "R600 chip", "cayman");
    await user.pick(user.pane("isa"), "Chip", "cayman");
    const { executables } = JSON.parse(
      shaderscope("compile", await user.share(), "--emit", "json"),
    ) as { executables: { code: string }[] };
    const code = Buffer.from(executables[0]?.code ?? "", "hex");
    const rows = await user
      .pane("isa")
      .locator("[data-address]")
      .evaluateAll((all) => all.map((row) => [row.dataset.address, row.nextSibling?.textContent]));
    assert.ok(rows.length > 10);
    for (const [address, words] of rows) {
      const bytes = Buffer.from(words?.replaceAll(" ", "") ?? "", "hex").swap32();
      assert.deepEqual(code.subarray(parseInt(address ?? "", 16)).subarray(0, bytes.length), bytes);
    }
  },
);

visit("a link restores the view, the selection and the note", async (user, arrive) => {
  await user.press(user.pane("clauses"), "Close the pane");
  await user.pick(user.pane("nir"), "Pass", "lower_vars_to_ssa");
  await user.pick(user.pane("aco"), "View", "Graph");
  await user.find("isa", "s_endpgm");
  await (await user.menu("Share")).getByLabel("Note").fill("Look at the end");

  const reader = await arrive();
  const link = () => user.page.getByLabel("Link", { exact: true }).inputValue();
  await until(async () => jsonOf(await link()).includes("Look at the end"));
  await reader.go(await link());
  assert.equal(await reader.pane("clauses").count(), 0);
  assert.equal(
    await reader.copy("nir"),
    (await user.page.keyboard.press("Escape"), await user.copy("nir")),
  );
  await reader.pane("aco").locator(".node").first().waitFor();
  await sees(reader.pane("isa").locator(".row.selected"), "s_endpgm");
  await sees(reader.page.locator(".banner"), "Look at the end");
});

visit(
  "a link restores searches, filters, the camera, the peak and the previous edit",
  async (user, arrive) => {
    await user.choose("Panes", "Registers");
    await user.pick(user.pane("clauses"), "View", "Diff: edit");
    await user.edit("base * 0.1", "sqrt(base)");
    await user.press(user.pane("nir"), "Pass timeline");
    await user.pane("nir").getByLabel("Hide unchanged").uncheck();
    await user.pane("nir").getByLabel("Search passes").fill("dce");
    await user.pick(user.pane("aco"), "View", "Graph");
    await user.press(user.pane("aco"), "Zoom out");
    await user.pane("registers").getByLabel("Only what is live").check();
    await user.press(user.pane("isa"), "more");
    await user.press(user.pane("isa"), "Find");
    await user.page.keyboard.type("v_sqrt");

    const reader = await arrive();
    await reader.go(await user.share());
    const parts = [
      ".timeline ol",
      ".comparison",
      "caption",
      ".statistics",
      "[data-pane=isa] .strip",
    ].join();
    assert.deepEqual(
      await reader.page.locator(parts).allInnerTexts(),
      await user.page.locator(parts).allInnerTexts(),
    );
    assert.match(await reader.copy("clauses"), /^\+.*SQRT/m);
    assert.equal(
      await reader.page.locator(".world").getAttribute("style"),
      await user.page.locator(".world").getAttribute("style"),
    );
  },
);

visit(
  "a link that is cut, damaged, newer, or from a release with other output says so",
  async (user) => {
    const link = await user.share();
    const older = rewrite(link, (wire) => {
      wire.provenance = {
        compiler_version: "0.0.1",
        output_hashes: { ...wire.provenance.output_hashes, cypress: 1 },
      };
      wire.view = {
        columns: [{ share: 100, panes: [{ kind: "nir", pass: { name: "opt_gone", run: 1 } }] }],
      };
      wire.options = { skip: ["opt_gone"] };
    });
    const cases: [string, RegExp][] = [
      [link.slice(0, -40), /cut short/],
      [link.slice(0, -60) + link.slice(-52), /damaged/],
      [link.replace("#v1", "#v7"), /newer/],
      [older, /output for cypress differs.*0\.0\.1/],
    ];
    for (const [address, message] of cases) {
      await user.go(address);
      await sees(user.page.locator(".notice"), message);
    }
    await sees(user.pane("nir"), /opt_gone did not run.*MESA_SHADER_FRAGMENT/s);
  },
);

visit("a 100-line shader's link is short, and a long link is offered as a file", async (user) => {
  assert.equal(example("temple.frag").trimEnd().split("\n").length, 100);
  await user.write(example("temple.frag"));
  const { length } = await user.share();
  assert.ok(length < 2500, `${length} characters`);

  const noise = randomBytes(9000).toString("base64");
  await user.write(`${example("flat.frag")}// ${noise}`);
  await sees(await user.menu("Share"), "too long");
  const file = await user.download(() => user.choose("Share", "Save as a file"));
  await user.choose("Open", "New shader");
  await user.drop("workspace.shaderscope", file);
  await until(async () => (await user.copy("source")).includes(noise));
});

visit("typing survives a reload, a link, and back and forward", async (user) => {
  const link = await user.share();
  await user.edit("0.1", "0.1 /* mine */");
  await user.page.keyboard.type("// last");
  await user.page.reload();
  await user.settle();
  assert.match(await user.copy("source"), /mine.*\/\/ last/s);

  await user.go(link);
  await until(async () => !(await user.copy("source")).includes("mine"));
  await user.edit("0.1", "0.1 /* theirs */");
  await user.page.goBack();
  await sees(user.pane("source"), "mine");
  await user.page.goForward();
  await sees(user.pane("source"), "theirs");

  const tab = await user.page.context().newPage();
  await tab.goto(user.home);
  await sees(tab.locator("[data-pane=source]"), "mine");
});

visit(
  "markup in a source, a file name, a note, a lesson or a log stays text in the page and in each export",
  async (user, arrive) => {
    const fence = "```";
    await user.write(
      `/* ${MARKUP}\n${fence}\n${MARKUP} */\nuniform float red;\nvoid main() { gl_FragColor = vec4(red); }`,
    );
    await user.pane("source").getByLabel("File name").fill(`${MARKUP}.frag`);
    await (await user.menu("Share")).getByLabel("Note").fill(`${fence}\n${MARKUP}`);
    await user.choose("Lessons", "Write a lesson");
    await user.page
      .getByLabel("The lesson's Markdown")
      .fill(`${MARKUP}\n\n![a](https://example.org/a.png) [b](javascript:alert(1))`);
    await user.drop(`${MARKUP}.log`, LOG);
    await user.press(user.pane("log"), "Show beside our output");
    await user.choose("Compare", "Pin this variant");

    const reader = await arrive();
    await reader.go(await user.share());
    const ofLog = [".head", ".row", "select"].map((part) => `[data-pane=log] ${part}`);
    for (const visitor of [user, reader]) {
      for (const place of [
        ".banner",
        "[data-pane=source] .tabs",
        ".cm-content",
        ".prose p",
        ".comparison",
        ...ofLog,
      ]) {
        await sees(visitor.page.locator(place), MARKUP);
      }
      assert.equal(await visitor.page.locator("img, .prose a").count(), 0);
    }

    const exported = async (menu: string, item: string) =>
      String(await user.download(() => user.choose(menu, item)));
    const report = await exported("Export", "Bug report");
    assert.match(report, /#v1\..*Shaderscope \d.*--target gfx1030/s);
    assert.equal(report.split(MARKUP).length, 5);
    assert.ok(!report.replace(/^(`{3,})\n.*?^\1$/gms, "").includes("<img"));
    const test = await exported("Export", "Test for piglit");
    assert.ok(test.includes(MARKUP) && !test.replace(/\/\*.*?\*\//gs, "").includes("<img"));
    for (const item of ["Assembly for gfx1030", "Assembly for cypress"])
      assert.ok(!(await exported("Export", item)).includes("<img"));
    assert.match(await exported("Share", "Save as a file"), /^[\w:/.#-]+$/);
    assert.match(
      await user.clipboardAfter(() => user.choose("Share", "Copy embed code")),
      /^<iframe src="[\w:/.#-]+"[^<>]*><\/iframe>$/,
    );
  },
);

visit("markup in a SPIR-V name stays text in the page and in each export", async (user) => {
  await user.choose("Examples", "SPIR-V assembly");
  await user.edit("OpDecorate %tint", `OpName %tint "${MARKUP}"\nOpDecorate %tint`);
  await user.choose("Panes", "SPIR-V");
  await user.choose("Panes", "Preview");
  await sees(await user.find("spirv", "OpName"), MARKUP);
  await user.pane("preview").locator("canvas").waitFor();

  const exported = (item: string) => user.download(() => user.choose("Export", item));
  assert.ok(!String(await exported("Assembly for gfx1030")).includes("<img"));
  assert.ok(
    !String(await exported("Bug report"))
      .replace(/^(`{3,})\n.*?^\1$/gms, "")
      .includes("<img"),
  );
  await user.drop("again.spv", await exported("SPIR-V"));
  await sees(user.pane("source").locator(".tabs"), "again");
  assert.ok((await user.copy("source")).includes(`"${MARKUP}"`));
  assert.equal(await user.page.locator("img").count(), 0);
});

visit("the exported test and assembly are those of the shader", async (user) => {
  await user.choose("Examples", "OpenGL 2");
  assert.match(
    String(await user.download(() => user.choose("Export", "Test for piglit"))),
    /\[fragment shader\].*ink.*\[test\].*probe/s,
  );
  await user.choose("Open", "New shader");
  assert.equal(
    String(await user.download(() => user.choose("Export", "Assembly for gfx1030"))),
    await user.copy("isa"),
  );
});
