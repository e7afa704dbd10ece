// The npm package, installed from its tarball: in Node, in a page, and against the native build.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { EXAMPLES, launch, ROOT, serve, shaderscope } from "./harness.ts";

interface Package {
  initSync(options: { module: Buffer }): void;
  compile(files: { name: string; content: string | Uint8Array }[], target: string): { executables: { code: Uint8Array }[] };
}

const project = mkdtempSync(join(tmpdir(), "shaderscope-"));
after(() => rmSync(project, { recursive: true }));
const tarball = readdirSync(join(ROOT, "target/package")).find((name) => name.endsWith(".tgz")) ?? "";
writeFileSync(join(project, "package.json"), `{ "type": "module" }`);
execFileSync("npm", ["install", "--offline", "--no-audit", join(ROOT, "target/package", tarball)], { cwd: project });
const installed = join(project, "node_modules/shaderscope-js");

test("wasm and native builds give the same bytes on every chip", async () => {
  const wasm = (await import(pathToFileURL(join(installed, "shaderscope.js")).href)) as Package;
  wasm.initSync({ module: readFileSync(join(installed, "shaderscope_bg.wasm")) });
  const names = ["lit.frag", "marcher.frag", "folding.frag", "pressure.frag", "skinning.vert", "rings.wgsl"];
  for (const target of ["gfx803", "gfx900", "gfx1030", "gfx1100", "rv770", "cypress", "cayman"]) {
    for (const name of target === "rv770" ? names : [...names, "reduce.comp", "patch.shader_test"]) {
      const path = join(EXAMPLES, name);
      const native = JSON.parse(shaderscope("compile", path, "--target", target, "--emit", "json")) as { executables: { code: string }[] };
      const { executables } = wasm.compile([{ name, content: readFileSync(path) }], target);
      const codes = executables.map(({ code }) => Buffer.from(code).toString("hex"));
      assert.deepEqual(codes, native.executables.map(({ code }) => code), `${name} on ${target}`);
    }
  }
});

test("its types accept a right call and reject a wrong one", () => {
  const source = `import { compile } from "shaderscope-js";
    const asm: string | undefined = compile([{ name: "a.frag", content: "" }], "cayman", { wave: 32 }).executables[0]?.asm;
    // @ts-expect-error There is no such chip.
    compile([], "gfx9000");`;
  writeFileSync(join(project, "use.ts"), source);
  const tsc = join(ROOT, "web/node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--noEmit", "--strict", "--module", "nodenext", "use.ts"], { cwd: project, stdio: "inherit" });
});

test("it compiles a shader in a page", async (context) => {
  writeFileSync(join(project, "index.html"), "<title>A page of one's own</title>");
  const [site, browser] = await Promise.all([serve(() => project), launch()]);
  context.after(() => (site.close(), browser.close()));
  const page = await browser.newPage();
  await page.goto(site.url);
  const files = JSON.stringify([{ name: "flat.frag", content: readFileSync(join(EXAMPLES, "flat.frag"), "utf8") }]);
  const asm = await page.evaluate<string>(`import("./node_modules/shaderscope-js/shaderscope.js").then(async (api) => {
    await api.default();
    return api.compile(${files}, "gfx1100").executables[0].asm;
  })`);
  assert.match(asm, /s_endpgm/);
});
