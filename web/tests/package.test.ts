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
  compile(
    inputs: { name: string; content: unknown; stage?: string }[],
    target: string,
    options?: object,
  ): Output;
}

interface Output {
  executables: {
    stages: string[];
    wave_size: number;
    asm: string;
    code: Uint8Array;
    stats: Record<string, number>;
  }[];
  diagnostics: object[];
}

const project = mkdtempSync(join(tmpdir(), "shaderscope-"));
after(() => rmSync(project, { recursive: true }));
const tarball =
  readdirSync(join(ROOT, "target/package")).find((name) => name.endsWith(".tgz")) ?? "";
writeFileSync(join(project, "package.json"), `{ "type": "module" }`);
execFileSync("npm", ["install", "--offline", "--no-audit", join(ROOT, "target/package", tarball)], {
  cwd: project,
});
const installed = join(project, "node_modules/shaderscope-js");

const wasm = (await import(pathToFileURL(join(installed, "shaderscope.js")).href)) as Package;
wasm.initSync({ module: readFileSync(join(installed, "shaderscope_bg.wasm")) });

const SHADER = `#version 450
layout(constant_id = 3) const float GAIN = 2.0;
layout(location = 0) in float x; layout(location = 0) out float y;
void main() { y = WAVE(x) * GAIN; }`;

test("it takes every option, and gives code, figures and diagnostics with their places", () => {
  const inputs = [{ name: "a.frag", content: SHADER }];
  const chosen = {
    wave: 32,
    ngg: true,
    epilogs: true,
    skip: ["opt_cse"],
    faults: [],
    entry: "main",
    validate: true,
    api: "vulkan",
  };
  const [main, epilog] = wasm.compile(inputs, "gfx1030", {
    ...chosen,
    defines: { WAVE: "sin" },
    spec_constants: { 3: "4.0" },
  }).executables;
  assert.deepEqual([main?.stages, epilog?.stages, main?.wave_size], [["frag"], ["epilog"], 32]);
  assert.match(main?.asm ?? "", /v_sin_f32.*(4\.0|mul:4)/s);
  assert.equal(main?.stats.code_bytes, main?.code.length);

  const unset = Object.fromEntries(
    [...Object.keys(chosen), "defines", "spec_constants"].map((name) => [name, undefined]),
  );
  const { executables, diagnostics } = wasm.compile(inputs, "cypress", unset);
  assert.deepEqual(executables, []);
  assert.deepEqual(
    { ...diagnostics[0], message: "", help: "" },
    { severity: "error", message: "", help: "", file: "a.frag", line: 4, column: 19 },
  );
});

test("wrong arguments throw", () => {
  assert.throws(() => wasm.compile([], "gfx9000"), /no target `gfx9000`/);
  assert.throws(() => wasm.compile([], "Ally"), /could be .*ROG Ally \(gfx1103\)/);
  assert.throws(
    () => wasm.compile([{ name: "a.spv", content: 7 }], "gfx900"),
    /a string or a Uint8Array/,
  );
  assert.throws(
    () => wasm.compile([{ name: "a", content: "", stge: "vert" }], "gfx900"),
    /no field `stge`/,
  );
  assert.throws(
    () => wasm.compile([{ name: "a", content: "", stage: "pixel" }], "gfx900"),
    /^Error: unknown variant/,
  );
  for (const [options, why] of [
    [{ wave: 16 }, /32 or 64/],
    [{ skip: ["opt_csee"] }, /no pass `opt_csee`/],
    [{ skip: ["lower_io"] }, /cannot be skipped/],
    [{ faults: ["none"] }, /unknown variant `none`/],
    [{ spec_constants: { GAIN: "1" } }, /`GAIN` is not the id/],
    [{ epilog: true }, /no option `epilog`/],
  ] as const) {
    assert.throws(() => wasm.compile([], "gfx1030", options), why);
  }
});

test("an input may name its stage", () => {
  const input = { name: "a.glsl", content: "#version 450\nvoid main() {}\n" };
  assert.deepEqual(wasm.compile([input], "gfx900").executables, []);
  assert.deepEqual(wasm.compile([{ ...input, stage: "frag" }], "gfx900").executables[0]?.stages, [
    "frag",
  ]);
});

test("wasm and native builds give the same bytes on every chip", () => {
  const names = [
    "lit.frag",
    "marcher.frag",
    "folding.frag",
    "pressure.frag",
    "skinning.vert",
    "rings.wgsl",
  ];
  for (const target of [
    "gfx803",
    "gfx900",
    "gfx1030",
    "gfx1100",
    "RX 9070",
    "rv770",
    "cypress",
    "cayman",
  ]) {
    for (const name of target === "rv770"
      ? names
      : [...names, "reduce.comp", "patch.shader_test"]) {
      const path = join(EXAMPLES, name);
      const native = JSON.parse(
        shaderscope("compile", path, "--target", target, "--emit", "json"),
      ) as { executables: { code: string }[] };
      const { executables } = wasm.compile([{ name, content: readFileSync(path) }], target);
      const codes = executables.map(({ code }) => Buffer.from(code).toString("hex"));
      assert.deepEqual(
        codes,
        native.executables.map(({ code }) => code),
        `${name} on ${target}`,
      );
    }
  }
});

test("its types accept a right call and reject a wrong one", () => {
  const source = `import { compile } from "shaderscope-js";
    const asm: string | undefined = compile([{ name: "a.frag", content: "" }], "cayman", {
      wave: 32 }).executables[0]?.asm;
    // @ts-expect-error There is no such chip.
    compile([], "gfx9000");`;
  writeFileSync(join(project, "use.ts"), source);
  const tsc = join(ROOT, "web/node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--noEmit", "--strict", "--module", "nodenext", "use.ts"], {
    cwd: project,
    stdio: "inherit",
  });
});

test("it compiles a shader in a page", async (context) => {
  writeFileSync(join(project, "index.html"), "<title>A page of one's own</title>");
  const [site, browser] = await Promise.all([serve(() => project), launch()]);
  context.after(() => (site.close(), browser.close()));
  const page = await browser.newPage();
  await page.goto(site.url);
  const files = JSON.stringify([
    { name: "flat.frag", content: readFileSync(join(EXAMPLES, "flat.frag"), "utf8") },
  ]);
  const asm = await page.evaluate<string>(`import("./node_modules/shaderscope-js/shaderscope.js")
      .then(async (api) => {
    await api.default();
    return api.compile(${files}, "gfx1100").executables[0].asm;
  })`);
  assert.match(asm, /s_endpgm/);
});
