// "Edit a copy" of each listing, and plain assembly.

import assert from "node:assert/strict";
import { sees, until, type Visitor } from "./harness.ts";
import { visit } from "./suite.ts";
import { columns, linkTo, source } from "./wire.ts";

const SHADER = `#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out float shade;
layout(binding = 0) uniform Light { float gain; };
void main() { shade = uv.x * gain; }`;

async function open(user: Visitor, ...panes: (string | object)[][]) {
  const view = {
    columns: columns(["source"], ...panes),
    watch: { Pixel: [70, 9] },
  };
  await user.go(linkTo(user.home, { sources: [source("a.frag", SHADER)], view }));
  return user.pane("source");
}

async function copy(user: Visitor, kind: string, name: string) {
  await user.pane(kind).getByRole("button", { name: "Edit a copy" }).click();
  await sees(user.pane("source").locator(".tabs [aria-pressed=true]"), name);
  await sees(user.pane("source").locator(".copy-caption"), "A copy of");
}

visit("a copy of the ISA is edited, checked, shared and saved", async (user, arrive) => {
  const editor = await open(user, ["nir", "clauses"], ["isa"]);
  await copy(user, "isa", "frag.s");
  await sees(editor.locator(".likeness"), "Same results");
  await sees(editor.locator(".t-opcode").last(), "s_endpgm");
  await sees(user.pane("nir"), "frag.s replaces the machine code");
  await sees(user.pane("clauses"), "frag.s is a copy of code for gfx1030");

  await user.edit("v_mul_f32", "v_mull_f32", "error");
  await sees(editor.locator(".cm-lintRange-error"), "v_mull_f32");
  await sees(user.pane("isa"), "v_mul_f32");
  await user.edit("v_mull_f32", "v_add_f32");
  await sees(editor.locator(".likeness"), "Differs");
  await user.edit("s_waitcnt lgkmcnt(0)", "");
  await sees(editor.locator(".diagnostics"), "needs s_waitcnt lgkmcnt(0)");

  const reader = await arrive();
  await reader.go(await user.share());
  await sees(reader.pane("isa"), "v_add_f32");
  await sees(reader.pane("source").locator(".likeness"), "Differs");
  const file = await user.download(() => editor.getByLabel("Download").click());
  await reader.drop("saved.s", file);
  await sees(reader.pane("source").locator(".tabs"), /a\.frag\s*saved\.s/);

  await user.pick(user.page, "GCN or RDNA chip", "gfx1100");
  await sees(editor.locator(".diagnostics"), "does not fit gfx1100");
  await user.press(editor, "Discard");
  await sees(user.pane("isa"), "v_mul_f32");
});

visit("NIR, ACO IR and R600 code are compiled onward", async (user) => {
  const aco = { kind: "aco", pass: { name: "register_allocation" } };
  const editor = await open(user, ["nir", aco], [{ kind: "isa", family: "r600" }]);
  for (const [kind, name, old, edited, pane, result] of [
    ["nir", "frag.nir", "fmul", "fmin", "aco", "v_min_f32"],
    ["aco", "frag.aco", "v_mul_f32", "v_max_f32", "aco", "v_max_f32"],
    ["isa", "frag.s", "MUL_IEEE", "ADD", "isa", "ADD"],
  ] as const) {
    await copy(user, kind, name);
    await user.edit(old, edited);
    await sees(user.pane(pane), result);
    await user.press(editor, "Discard");
  }
});

visit("the profile and the debugger work on a copy's lines", async (user) => {
  const editor = await open(user, ["isa", "profile"], ["debugger"]);
  await copy(user, "isa", "frag.s");
  await until(async () => (await editor.locator(".cm-heat .heat").count()) > 5);
  await editor.locator(".cm-line", { hasText: "v_mul_f32" }).click();
  await user.page.keyboard.press("F9");
  await user.press(user.pane("debugger"), "Run to a breakpoint");
  await sees(editor.locator(".cm-line.current"), "v_mul_f32");
});

visit("plain assembly is listed and checked", async (user) => {
  await user.drop("a.s", "s_load_dword s2, s[0:1], 0\nv_mov_b32 v0, s2\ns_endpgm\n");
  await sees(user.pane("isa"), "v_mov_b32_e32 v0, s2");
  await sees(user.pane("source").locator(".cm-lintRange-warning").first(), "v_mov_b32");
  await sees(user.pane("clauses"), "this is GCN or RDNA code");
  assert.equal(await user.pane("isa").getByRole("button", { name: "Edit a copy" }).count(), 0);
});
