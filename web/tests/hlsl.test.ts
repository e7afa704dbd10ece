// HLSL and Slang in the page, and folders of shaders.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { example, sees, until, type Visitor } from "./harness.ts";
import { visit } from "./suite.ts";
import { columns, linkTo, source } from "./wire.ts";

const EFFECT = `float4 Place(float4 corner : POSITION) : SV_Position { return corner; }
float4 Wavy(float4 at : SV_Position) : SV_Target { return sin(at); }
float4 Steep(float4 at : SV_Position) : SV_Target { return exp2(at); }`;

const STRIPES = `int Halve(int n) {
  return n / 2;
}
float4 main(float4 at : SV_Position) : SV_Target {
  int column = int(at.x) - 100;
  float glow = sin(at.y);
  int stripe = Halve(column);
  return float4(stripe & 1, glow, 0, 1);
}`;

const scratch = mkdtempSync(join(tmpdir(), "shaderscope-"));
after(() => rmSync(scratch, { recursive: true }));

function makeFolder(name: string, files: Record<string, string | Buffer>): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch, name, path)), { recursive: true });
    writeFileSync(join(scratch, name, path), content);
  }
  return join(scratch, name);
}

/** A script cannot make an event with a folder in it, so the browser itself drags one. */
async function dropFolder(user: Visitor, folder: string): Promise<void> {
  const session = await user.page.context().newCDPSession(user.page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 200, y: 400, data });
  }
}

visit("pasted HLSL and Slang open as they are, and so do their links", async (user, arrive) => {
  const editor = user.pane("source");
  await user.paste(example("vignette.slang"));
  await sees(editor.getByLabel("Language"), "Slang (auto)");
  await sees(editor.getByLabel("Entry point of this file"), "vertexMain + fragmentMain (auto)");
  await sees(editor.locator(".t-type"), /^float4$/);

  await user.write(EFFECT, "error");
  await user.press(editor.locator(".question"), "Place + Steep");
  await user.reload();
  await user.find("isa", "v_exp_f32");
  await sees(editor.locator(".cm-line:has(.related)"), "Steep");

  // The reader's module that has the front end, is held up.
  const reader = await arrive();
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await reader.page.route("**/workbench_bg.wasm", (route) => held.then(() => route.continue()));
  await reader.page.goto(await user.share());
  await sees(reader.pane("source"), "Loading the compiler for HLSL");
  assert.equal(await reader.page.locator(".diagnostics").count(), 0);
  release();
  await reader.settle();
  assert.equal(await reader.copy("isa"), await user.copy("isa"));
  assert.equal(await reader.page.locator(".question, .notice").count(), 0);
});

visit("HLSL can be debugged, verified and reduced", async (user) => {
  const view = {
    columns: columns(["source"], ["debugger"], ["triage"]),
    watch: { Pixel: [70, 9] },
  };
  const options = { faults: ["wrong-algebraic-rule"] };
  await user.go(linkTo(user.home, { sources: [source("a.hlsl", STRIPES)], view, options }));
  const debug = user.pane("debugger");
  const current = user.pane("source").locator(".cm-line.current");
  await current.waitFor();
  await until(async () => {
    await user.press(debug, "Step a line");
    return (await current.innerText()).includes("return n / 2");
  });
  await sees(debug.locator('.variable:has(b:text-is("n")) code'), /^-30$/);

  const triage = user.pane("triage");
  await user.press(triage, "Verify");
  await sees(triage.locator(".verdict"), "First bad pass: opt_algebraic");
  await user.press(triage, "Reduce");
  await sees(triage.locator(".reduction"), "done");
  assert.doesNotMatch(await triage.locator(".reduction").innerText(), /sin/);
});

visit("a folder's shaders are offered, and one opens with just its headers", async (user) => {
  const project = makeFolder("game", {
    "Shaders/BlurCS.hlsl": `#include "..\\COMMON\\math.hlsli"\r
      RWBuffer<float> o; [numthreads(8, 1, 1)] void main() { o[0] = Curve(o[1]); }`,
    "Shaders/mesh.vert": example("mesh.vert"),
    "Shaders/mesh.frag": example("mesh.frag"),
    "Shaders/Unused.hlsli": "float Unused() { return 1; }",
    "Common/Math.hlsli": Buffer.from('\ufeff#include "curve.h"\r\n', "utf16le"),
    "Common/Curve.h": "float Curve(float x) { return sin(x); }",
    "Another/Curve.h": "float Curve(float x) { return cos(x); }",
    "Game.cs": "using System; class Game { static void Main() {} }",
    "logo.png": Buffer.from([0x89, 0, 1]),
  });
  const tabs = user.pane("source").locator(".tabs button");
  const dialog = user.page.getByRole("dialog");
  await user.edit("0.1", "0.125");
  await dropFolder(user, project);
  await dialog.waitFor();
  const offered = await dialog.locator("form span").allInnerTexts();
  assert.deepEqual(offered, ["BlurCS.hlsl", "mesh.vert + mesh.frag"]);
  await dialog.getByRole("button", { name: "mesh.vert" }).click();
  await sees(tabs, "mesh.frag");

  await user.press(user.page, "Open another…");
  await dialog.getByLabel("Filter").fill("blur");
  await user.page.keyboard.press("Enter");
  await sees(tabs, "BlurCS.hlsl");
  await user.settle();
  await user.reload();
  assert.deepEqual(await tabs.allInnerTexts(), ["BlurCS.hlsl", "Math.hlsli", "Curve.h"]);
  assert.match(await user.copy("isa"), /v_sin_f32/);

  const pick = async (folder: string) =>
    (await user.menu("Open")).getByLabel("Open a folder").setInputFiles(folder);
  await pick(join(project, "Common"));
  await sees(user.page.locator(".notice"), "No shader was found");
  await pick(makeFolder("large", { "a.hlsl": Buffer.alloc(17 << 20, " ") }));
  await sees(user.page.locator(".notice"), "over the limit of 16 MiB");
  await pick(makeFolder("single", { "toon.hlsl": example("toon.hlsl"), "README.md": "Toon" }));
  await sees(tabs, "toon.hlsl");

  await user.choose("Open", "Textured and lit");
  assert.match(await user.copy("source"), /0\.125/);
});
