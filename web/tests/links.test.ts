// Links, history, storage and exports.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { EXAMPLES, sees, shaderscope, until } from "./harness.ts";
import { visit } from "./suite.ts";

interface Wire {
  provenance: { compiler_version: string; output_hashes: Record<string, number> };
  view?: unknown;
}

/** Rewrites a link as docs/links.md describes it. */
function rewrite(link: string, change: (wire: Wire) => void): string {
  return link.replace(/#v1\.(.*)\.end/, (_, data: string) => {
    const wire = JSON.parse(String(inflateSync(Buffer.from(data, "base64url")))) as Wire;
    change(wire);
    return `#v1.${deflateSync(JSON.stringify(wire)).toString("base64url")}.end`;
  });
}

visit("the command line and the page read each other's links and agree on the bytes", async (user) => {
  await user.go(shaderscope("link", join(EXAMPLES, "blur.frag"), "--target", "gfx900", "--base", user.home).trim());
  assert.equal(await user.page.locator("[data-pane]").count(), 5);
  assert.equal(await user.page.locator(".notice").count(), 0);

  await user.edit("0.25", "0.125");
  await user.press(user.pane("isa"), "Maximise");
  const shown = (await user.pane("isa").locator(".words").allTextContents()).join("").trim().split(" ");
  const { executables } = JSON.parse(shaderscope("compile", await user.share(), "--emit", "json")) as { executables: { code: string }[] };
  assert.equal(Buffer.from(shown.join(""), "hex").swap32().toString("hex"), executables[0]?.code);
});

visit("a link restores the view, the selection and the note", async (user, arrive) => {
  await user.press(user.pane("clauses"), "Close the pane");
  await user.pick(user.pane("nir"), "Pass", "lower_vars_to_ssa");
  await user.pick(user.pane("aco"), "View", "Graph");
  await user.find("isa", "s_endpgm");
  await (await user.menu("Share")).getByLabel("Note").fill("Look at the end");

  const reader = await arrive();
  await reader.go(await user.page.getByLabel("Link", { exact: true }).inputValue());
  assert.equal(await reader.pane("clauses").count(), 0);
  assert.equal(await reader.copy("nir"), (await user.page.keyboard.press("Escape"), await user.copy("nir")));
  await reader.pane("aco").locator(".node").first().waitFor();
  await sees(reader.pane("isa").locator(".row.selected"), "s_endpgm");
  await sees(reader.page.locator(".banner"), "Look at the end");
});

visit("a link that is cut, damaged, newer, or from a release with other output says so", async (user) => {
  const link = await user.share();
  const older = rewrite(link, (wire) => {
    wire.provenance = { compiler_version: "0.0.1", output_hashes: { ...wire.provenance.output_hashes, cypress: 1 } };
    wire.view = { columns: [{ share: 100, panes: [{ kind: "nir", pass: { name: "opt_gone", run: 1 } }] }] };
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
});

visit("a 100-line shader's link is short, and a long link is offered as a file", async (user) => {
  const lines = Array.from({ length: 96 }, (_, n) => `    sum += sin(p.x * ${(n * 1.37).toFixed(2)} + sum) * cos(p.y - ${(n * 0.61).toFixed(2)});`);
  const head = "#version 450\nlayout(location = 0) in vec2 p;\nlayout(location = 0) out float sum;\nvoid main() { sum = 0.0;\n";
  await user.write(`${head}${lines.join("\n")}\n}`);
  assert.ok((await user.share()).length < 2500);

  const noise = randomBytes(9000).toString("base64");
  await user.write(`${head}}\n// ${noise}`);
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
  assert.doesNotMatch(await user.copy("source"), /mine/);
  await user.edit("0.1", "0.1 /* theirs */");
  await user.page.goBack();
  await sees(user.pane("source"), "mine");
  await user.page.goForward();
  await sees(user.pane("source"), "theirs");

  const tab = await user.page.context().newPage();
  await tab.goto(user.home);
  await sees(tab.locator("[data-pane=source]"), "mine");
});

visit("named workspaces are kept", async (user) => {
  await user.edit("0.1", "0.1 /* kept */");
  const open = await user.menu("Open");
  await open.getByLabel("Workspace name").fill("Tuesday");
  await user.press(open, "Save");
  await user.choose("Open", "New shader");
  await user.page.reload();
  await user.choose("Open", "Tuesday");
  await sees(user.pane("source"), "kept");
});

visit("markup stays text in the page and in exports", async (user) => {
  const markup = "<img src=x onerror=alert(1)>";
  const hasNoMarkup = async () => assert.equal(await user.page.locator("img").count(), 0);
  await user.choose("Examples", "SPIR-V assembly");
  await user.edit("OpDecorate %tint", `OpName %tint "${markup}" ; \`\`\`\n\`\`\` ${markup}\nOpDecorate %tint`, "error");
  await user.edit(`\n\`\`\` ${markup}`, "");
  await user.pane("source").getByLabel("File name").fill(`${markup}.spvasm`);
  await user.pick(user.pane("nir"), "Pass", "spirv_to_nir");
  await (await user.menu("Share")).getByLabel("Note").fill(markup);
  await user.choose("Lessons", "Write a lesson");
  await user.page.getByLabel("The lesson's Markdown").fill(`${markup}\n\n![a](https://example.org/a.png) [b](javascript:alert(1))`);
  for (const place of [".banner", "[data-pane=source] .tabs", ".cm-content", ".prose p"]) await sees(user.page.locator(place), markup);
  assert.equal(await user.pane("lesson").locator("a").count(), 0);
  await hasNoMarkup();

  const report = String(await user.download(() => user.choose("Export", "Bug report")));
  assert.equal(report.split(markup).length, 4);
  assert.ok(!report.replace(/^(`{3,})\n.*?^\1$/gms, "").includes("<img"));
  assert.ok(!String(await user.download(() => user.choose("Export", "Assembly for gfx1030"))).includes("<img"));
});

visit("the exported test and assembly are those of the shader", async (user) => {
  await user.choose("Examples", "OpenGL 2");
  assert.match(String(await user.download(() => user.choose("Export", "Test for piglit"))), /\[fragment shader\].*ink.*\[test\].*probe/s);
  await user.choose("Open", "New shader");
  assert.equal(String(await user.download(() => user.choose("Export", "Assembly for gfx1030"))), await user.copy("isa"));
});
