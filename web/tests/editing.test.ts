// Typing, errors, and the kinds of input that the page takes.

import assert from "node:assert/strict";
import { example, sees, until } from "./harness.ts";
import { visit } from "./suite.ts";

visit(
  "an edit changes all four outputs, and its link shows them in a clean profile",
  async (user, arrive) => {
    const before = await user.outputs();
    assert.match(await user.copy("nir"), /MESA_SHADER_FRAGMENT/);
    assert.match(await user.copy("aco"), /export_end/);
    assert.match(await user.copy("isa"), /s_endpgm/);

    await user.edit("base * 0.1", "sqrt(base) * 0.375");
    const after = await user.outputs();
    after.forEach((listing, index) => assert.notEqual(listing, before[index]));

    const reader = await arrive();
    await reader.go(await user.share());
    assert.deepEqual(await reader.outputs(), after);
    assert.equal(await reader.copy("source"), await user.copy("source"));
  },
);

visit("an error is underlined and listed, and the last output stays, dimmed", async (user) => {
  const before = await user.outputs();
  await user.edit("normalize(normal)", "/* é😀 */ normalize(normle)", "error");
  await sees(user.pane("source").locator(".cm-lintRange-error"), /^normle$/);
  await sees(user.pane("source").locator(".diagnostics"), /lit\.frag:17.*normle/);
  assert.deepEqual(await user.outputs(), before);
  assert.equal(await user.page.locator(".stale").count(), 4);
});

visit("fast typing ends in the output for the last keystroke", async (user) => {
  await user.write(
    "#version 450\nlayout(location = 0) out uint o;\nvoid main() { o = 0xu; }",
    "error",
  );
  for (let step = 0; step < 4; step++) await user.page.keyboard.press("ArrowLeft");
  await user.page.keyboard.type("1234abcd");
  await user.settle();
  assert.match(await user.listing("isa"), /1234abcd/i);
});

visit(
  "typed keys close brackets, mix with composed text, and can be undone from the browser's menu",
  async (user) => {
    const { keyboard } = user.page;
    const [editor, session] = [
      user.pane("source").locator(".cm-content"),
      await user.page.context().newCDPSession(user.page),
    ];
    const start = "void main() { gl_FragColor = vec";
    await user.write(start, "error");
    await keyboard.type("4(0.25[");
    await keyboard.press("Backspace");
    assert.equal(await editor.textContent(), `${start}4(0.25)`);
    await keyboard.press("Home");
    await keyboard.type("  ");
    await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", commands: ["undo"] });
    assert.equal(await editor.textContent(), `${start}4(0.25)`);

    await keyboard.press("End");
    await keyboard.type("; } // caf");
    await session.send("Input.imeSetComposition", {
      text: "´",
      selectionStart: 1,
      selectionEnd: 1,
    });
    await session.send("Input.insertText", { text: "é" });
    await keyboard.type("s");
    await user.settle();
    assert.equal(await user.copy("source"), `${start}4(0.25); } // cafés`);
  },
);

visit("each WGSL entry point can be picked, whichever is compiled", async (user) => {
  const kernel = (name: string, value: string) =>
    `@compute @workgroup_size(1) fn ${name}() { o = ${value}; }\n`;
  const head = "override n: u32;\n@group(0) @binding(0) var<storage, read_write> o: u32;\n";
  // Only the fast worker has WGSL.
  await user.warmUp();
  await user.paste(head + kernel("a", "n") + kernel("b", "0x222") + kernel("c", "0x333"));
  await user.settle("error");
  for (const [name, constant] of [
    ["b", /0x222/],
    ["c", /0x333/],
  ] as const) {
    await user.pick(await user.menu("Options"), "Entry point", name);
    assert.match(await user.listing("isa"), constant);
  }
});

visit("a chip that refuses a shader says why, and the other still shows it", async (user) => {
  await user.choose("Examples", "Scale and add");
  await user.pick(user.page, "R600 chip", "rv770");
  await sees(user.pane("clauses").locator(".diagnostics"), /compute/);
  assert.match(await user.listing("isa"), /s_endpgm/);
});

visit("a dropped SPIR-V binary opens as text that can be edited", async (user) => {
  const binary = await user.download(() => user.choose("Export", "SPIR-V"));
  await user.drop("dropped.spv", binary);
  await sees(user.pane("source"), "OpCapability Shader");
  await user.settle();
  const before = await user.copy("isa");
  await user.edit("Normalize", "Fract");
  assert.notEqual(await user.copy("isa"), before);
});

visit("a UTF-16 file with CRLF opens, and its lines still light up", async (user) => {
  const text = example("flat.frag").replaceAll("\n", "\r\n");
  const input = (await user.menu("Open")).locator("input[type=file]").first();
  await input.setInputFiles({
    name: "a.FRAG",
    mimeType: "text/plain",
    buffer: Buffer.from(`\ufeff${text}`, "utf16le"),
  });
  await sees(user.pane("source").locator(".tabs"), "a.FRAG");
  await user.settle();
  await user.find("nir", "0.500000");
  await sees(user.pane("source").locator(".cm-line:has(.related)"), "colour = vec4");
});

visit("a file that is no shader gets a message and costs nothing", async (user) => {
  await user.drop("a.dxil", "DXBC\0\0\0\0");
  await sees(user.page.locator(".notice"), "DXIL");
  await sees(user.pane("source"), "normalize");
});

visit(
  "pasted text shows its language and stage, and an unclear stage is asked for",
  async (user) => {
    await user.paste(example("rings.wgsl"));
    await sees(user.pane("source").getByLabel("Language"), "WGSL (auto)");
    await until(async () => /v_sin_f32/.test(await user.listing("isa")));

    await user.pane("source").getByLabel("File name").fill("shader");
    await user.paste("#version 450\nvoid main() {}\n");
    await sees(user.pane("source"), "Which stage is this shader?");
    await user.press(user.pane("source"), "fragment");
    assert.match(await user.listing("nir"), /MESA_SHADER_FRAGMENT/);
    await user.pick(user.pane("source"), "Stage of this file", "vertex");
    assert.match(await user.listing("nir"), /MESA_SHADER_VERTEX/);
  },
);

visit("specialisation constants can be edited", async (user) => {
  const sines = async () => (await user.copy("isa")).match(/v_sin_f32/g)?.length;
  await user.choose("Examples", "Specialisation constants");
  assert.equal(await sines(), 3);
  await (await user.menu("Options")).getByLabel("OCTAVES").fill("5");
  await user.page.keyboard.press("Escape");
  await user.settle();
  assert.equal(await sines(), 5);
});

visit("a WGSL override without a default can be set, and one stage chosen", async (user) => {
  const text = `@id(7) override scale: f32;
    @vertex fn place(@location(0) corner: vec4f) -> @builtin(position) vec4f { return corner; }
    @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f { return at * scale; }`;
  await user.warmUp();
  await user.write(text, "error");
  await (await user.menu("Options")).getByLabel("scale").fill("3");
  await user.page.keyboard.press("Escape");
  await user.settle();
  await user.pick(user.pane("source"), "Stage of this file", "vertex");
  assert.match(await user.listing("nir"), /MESA_SHADER_VERTEX/);
});
