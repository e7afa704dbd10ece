// The user's own data in the preview: buffers, textures, meshes and Shadertoy projects.

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { sees, until, type Visitor } from "./harness.ts";
import { visit, visitInBoth } from "./suite.ts";

const DOUBLING = `#version 450
layout(local_size_x = 4) in;
layout(binding = 2) buffer Data { float x[]; };
void main() { x[gl_GlobalInvocationID.x] *= 2.0; }`;

async function preview(user: Visitor, text: string): Promise<Locator> {
  await user.write(text);
  await user.choose("Panes", "Preview");
  return user.pane("preview");
}

/** `content` is the script of what a File is made of. */
async function dropOn(target: Locator, name: string, content: string): Promise<void> {
  const dataTransfer = await target.page().evaluateHandle(`(async () => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([await ${content}], ${JSON.stringify(name)}));
    return transfer;
  })()`);
  await target.dispatchEvent("drop", { dataTransfer });
}

function choose(within: Locator, name: string, buffer: Buffer): Promise<void> {
  return within.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer });
}

async function shows(user: Visitor, [x, y]: number[], rgb: string): Promise<void> {
  await user.pane("preview").locator("canvas").waitFor();
  const pixel = `String(document.querySelector("canvas").getContext("2d")
    .getImageData(${x}, ${y}, 1, 1).data.slice(0, 3))`;
  await until(async () => (await user.page.evaluate(pixel)) === rgb);
}

async function drag(user: Visitor, from: [number, number], to: [number, number]): Promise<void> {
  const box = await user.pane("preview").locator("canvas").boundingBox();
  assert.ok(box);
  await user.page.mouse.move(box.x + from[0], box.y + from[1]);
  await user.page.mouse.down();
  await user.page.mouse.move(box.x + to[0], box.y + to[1], { steps: 4 });
  await user.page.mouse.up();
}

const saved = (user: Visitor) =>
  until(() =>
    user.page.evaluate(`new Promise((done) => {
      const opening = indexedDB.open("shaderscope-data");
      opening.onsuccess = () => {
        const count = opening.result.transaction("data").objectStore("data").count();
        count.onsuccess = () => (opening.result.close(), done(count.result === 1));
      };
    })`),
  );

visitInBoth("a file on a buffer is run, edited, saved, undone and kept", async (user) => {
  const pane = await preview(user, DOUBLING);
  const buffer = pane.locator('[data-slot="0.2"]');
  await dropOn(buffer, "x.csv", JSON.stringify("x\r\n1\r\n2\r\n3\r\n4\r\n5\r\n"));
  await sees(buffer.locator("caption"), "5 of 5 rows");
  await user.enter(buffer, "x[1]", "10.5");
  await sees(buffer.locator("tr"), "x[1]21.0");
  const file = await user.download(() => user.press(buffer, ".csv"));
  assert.equal(String(file), "2.0\n21.0\n6.0\n8.0\n5.0\n");

  await user.pick(buffer, "Contents", "ramp");
  await sees(buffer.locator("tr"), "x[3]6.0");
  await user.press(user.page, "Undo");
  await dropOn(buffer, "bad.csv", JSON.stringify("1\ntwo\n"));
  await sees(user.page.locator(".notice"), "line 2");
  await saved(user);
  await user.reload();
  await sees(buffer.locator("tr"), "x[1]21.0");

  await dropOn(buffer, "odd.bin", "new Uint8Array(7)");
  await sees(pane.locator(".diagnostics"), /0\.2 \(Data\).*4 bytes.*7 bytes/);
  await user.press(user.page, "Undo");
  await sees(buffer.locator("tr"), "x[3]8.0");
});

visit("small data goes in a link, and large data in a file", async (user, arrive) => {
  const buffer = (await preview(user, DOUBLING)).locator('[data-slot="0.2"]');
  await choose(buffer, "x.csv", Buffer.from("7,8"));
  await sees(buffer.locator("tr"), "x[1]16.0");
  const reader = await arrive();
  await reader.go(await user.share());
  await sees(reader.pane("preview").locator("tr"), "x[1]16.0");

  await dropOn(buffer, "long.bin", "new Float32Array(200000).map((_, index) => index)");
  await sees(buffer.locator("caption"), "of 200000 rows");
  await user.enter(buffer, "First row", "199999");
  await sees(buffer.locator("tr"), "x[199999]199999.0");
  const share = await user.menu("Share");
  await sees(share, /too large for a link.*long\.bin \(800000 bytes\)/s);
  const file = await user.download(() => user.press(share, "Save as a file"));
  await dropOn(reader.page.locator("main"), "a.shaderscope", JSON.stringify(String(file)));
  await sees(reader.pane("preview").locator("caption"), "of 200000 rows");
  await reader.choose("Panes", "Triage");
  await reader.press(reader.pane("triage"), "Verify");
  await sees(reader.pane("triage").locator(".verdict"), "No fault found");
});

/** The browser's own encoder makes it: red above blue. */
const FLAG = `(() => {
  const canvas = new OffscreenCanvas(1, 2);
  const texels = new Uint8ClampedArray([255, 0, 0, 255, 0, 0, 255, 255]);
  canvas.getContext("2d").putImageData(new ImageData(texels, 1, 2), 0, 0);
  return canvas.convertToBlob();
})()`;

visit("a texture has its filter, and uniforms have fitting controls and a reset", async (user) => {
  const pane = await preview(
    user,
    `#version 330
    uniform sampler2D flag; uniform vec3 tint = vec3(0.0); uniform float gain = 1.0;
    out vec4 colour;
    void main() { colour = gain * texture(flag, gl_FragCoord.xy / 256.0) + vec4(tint, 0.0); }`,
  );
  await dropOn(pane.locator("[data-slot=flag]"), "flag.png", FLAG);
  await sees(pane.getByLabel("Source"), "flag.png");
  await user.pick(pane, "Filter", "nearest");
  await shows(user, [9, 127], "255,0,0");
  await pane.getByLabel("Pick a colour").fill("#003300");
  await pane.locator("input[type=range]").fill("0.2");
  await shows(user, [9, 128], "0,51,51");
  await user.press(pane, "Reset the uniforms");
  await shows(user, [9, 128], "0,0,255");
  await user.press(user.page, "Undo");
  await saved(user);
  await user.reload();
  await shows(user, [9, 128], "0,51,51");
});

visit("a mesh is chosen or dropped, and orbited", async (user) => {
  await user.choose("Examples", "Vertex and fragment, linked");
  await user.choose("Panes", "Preview");
  const pane = user.pane("preview");
  await user.pick(pane, "Mesh", "cube");
  await shows(user, [30, 128], "0,0,0");
  const picture = () => pane.locator("canvas").evaluate((it: HTMLCanvasElement) => it.toDataURL());
  const before = await picture();
  await drag(user, [100, 100], [150, 100]);
  await until(async () => (await picture()) !== before);
  assert.equal(await user.page.locator("[data-pane=debugger]").count(), 0);

  await user.drop("flake.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  await sees(pane.getByLabel("Mesh", { exact: true }), "flake.obj");
  await user.reload();
  await sees(pane.getByLabel("Mesh", { exact: true }), "flake.obj");
  await pane.getByRole("button", { name: "Reset the camera" }).waitFor();
});

const PAINT = `void mainImage(out vec4 c, vec2 p) {
  c = texelFetch(iChannel0, ivec2(p), 0);
  if (iMouse.z > 0.0 && distance(p, iMouse.xy) < 9.0) c.r = 1.0;
  c.b = max(c.b, texelFetch(iChannel1, ivec2(37, 1), 0).x);
}`;
const SHOW = "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel2, ivec2(p), 0); }";

visit(
  "a dropped project remembers the mouse and the keys, and has a listing for each tab",
  async (user) => {
    const buffer = (channel: number) => ({ channel, type: "buffer", id: "4dXGR8" });
    const keyboard = { channel: 1, type: "keyboard" };
    const renderpass = [
      { type: "image", code: SHOW, inputs: [buffer(2)] },
      { type: "buffer", name: "Buffer A", code: PAINT, inputs: [buffer(0), keyboard] },
    ];
    const toys = [
      { info: { name: "Paint" }, renderpass },
      { info: { name: "Second" }, renderpass },
    ];
    await user.drop("toys.json", JSON.stringify(toys));
    await sees(user.page.locator(".notice"), "2 shaders");
    await shows(user, [60, 40], "0,0,0");
    await drag(user, [20, 40], [60, 40]);
    await shows(user, [60, 40], "255,0,0");
    await user.page.keyboard.press("ArrowLeft");
    await shows(user, [60, 40], "255,0,255");
    await user.reload();
    await shows(user, [60, 40], "255,0,255");

    assert.doesNotMatch(await user.copy("nir"), /iMouse/);
    await user.pane("source").getByText("Buffer A.glsl").click();
    await until(async () => (await user.copy("nir")).includes("iMouse"));
    await user.edit("c.r = 1.0", "c.g = 1.0");
    await shows(user, [60, 40], "0,255,255");
    await user.press(user.pane("preview"), "Rewind");
    await shows(user, [60, 40], "0,0,0");
    await sees(await user.menu("Open"), "Second");
  },
);

visit("the gallery's project plays", async (user) => {
  await user.choose("Examples", "Ripples");
  await user.press(user.pane("preview"), "Play");
  await sees(user.pane("preview"), /frame ([3-9]|\d\d)/);
  assert.equal(await user.pane("preview").locator(".diagnostics li").count(), 0);
});
