// The preview on the visitor's GPU, which here is SwiftShader behind WebGPU or WebGL 2.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { ROOT, sees, until, type Visitor } from "./harness.ts";
import { visitWith } from "./suite.ts";

const SIDE = 64;
const AGREES = `agree in all ${SIDE * SIDE} pixels`;

const shader = (name: string) =>
  readFileSync(join(ROOT, "compiler/run/live/tests/shaders", name), "utf8");
const toy = (body: string) => `void mainImage(out vec4 colour, vec2 pixel) { ${body} }`;
const CLOCK = toy("colour = vec4(fract(iTime / 8.0), pixel / iResolution.xy, 1.0);");

/** Opens the preview if need be, and makes its picture small. */
async function preview(user: Visitor): Promise<Locator> {
  const pane = user.pane("preview");
  if (!(await pane.isVisible())) await user.choose("Panes", "Preview");
  const width = pane.getByLabel("Picture's width");
  if (!(await width.isVisible())) await pane.getByText("Size", { exact: true }).click();
  await user.enter(pane, "Picture's width", String(SIDE));
  await user.enter(pane, "Picture's height", String(SIDE));
  return pane;
}

const caption = (user: Visitor) => user.pane("preview").locator("figcaption");
const differences = (user: Visitor) => caption(user).getByLabel("Show where the GPU differs");
const time = async (user: Visitor) =>
  Number(await user.pane("preview").getByLabel(/^Time/).inputValue());

function pixel(user: Visitor, x: number, y: number): Promise<number[]> {
  return user.page.evaluate(`[...document.querySelector("[data-pane=preview] canvas")
    .getContext("2d").getImageData(${x}, ${y}, 1, 1).data]`);
}

/** Presses Play, and waits until the time has moved. */
async function play(user: Visitor, says: string | RegExp): Promise<void> {
  const start = await time(user);
  await user.press(user.pane("preview"), "Play");
  await sees(caption(user), says);
  await until(async () => (await time(user)) > start);
}

for (const api of ["WebGPU", "WebGL 2"] as const) {
  const LIVE = `Live on your GPU (${api})`;

  visitWith(api, "it plays on the GPU, and pauses on the emulator's picture", async (user) => {
    const fetched: string[] = [];
    user.page.on("request", (request) => fetched.push(request.url()));
    await user.write(shader("layouts.frag"));
    const pane = await preview(user);
    await sees(caption(user), "The emulator's picture");
    assert.ok(!fetched.some((url) => /translator|live/.test(url)));

    await play(user, LIVE);
    await user.press(pane, "Play");
    await sees(caption(user), "The emulator's picture");
    await differences(user).check();
    await sees(caption(user), AGREES);

    // The rest is the same for both APIs. An edit plays on, and a click on a pixel pauses.
    if (api === "WebGL 2") return;
    await differences(user).uncheck();
    await play(user, LIVE);
    await user.write(CLOCK);
    await until(async () => (await pixel(user, SIDE - 1, 0))[1] === 253);
    await pane.locator("canvas").click();
    await sees(caption(user), "The emulator's picture");
    await user.pane("debugger").waitFor();
    await differences(user).check();
    await sees(caption(user), AGREES);

    // A fault in our machine code is what the switch is for.
    await user.write(toy("colour = vec4(float((int(pixel.x) - 9) / 4 + 3) / 8.0);"));
    await sees(caption(user), AGREES);
    await (await user.menu("Lessons")).getByLabel(/wrong-algebraic-rule/).check();
    await sees(caption(user), `differ in ${7 * SIDE} of`);
    assert.deepEqual(await pixel(user, 0, 0), [255, 0, 255, 255]);
  });

  visitWith(api, "a mesh and a project are drawn as the emulator draws them", async (user) => {
    await user.choose("Examples", "Vertex and fragment, linked");
    await user.write(shader("solid.vert"), "error");
    await user.pane("source").getByText("mesh.frag", { exact: true }).click();
    await user.write(shader("solid.frag"));
    await user.pick(await preview(user), "Mesh", "cube");
    await differences(user).check();
    // SwiftShader snaps corners to a coarser grid, which moves edges and what is interpolated.
    await sees(caption(user), /agree in all|differ in/);
    const [, count = 0] = /differ in (\d+)/.exec(await caption(user).innerText()) ?? [];
    assert.ok(Number(count) < (SIDE * SIDE) / 100, `${count} pixels differ`);

    const buffer = { channel: 0, type: "buffer", id: "4dXGR8" };
    const keyboard = { channel: 1, type: "keyboard" };
    const mipmapped = { ...buffer, sampler: { filter: "mipmap" } };
    const renderpass = [
      { type: "image", code: shader("Image.glsl"), inputs: [mipmapped] },
      {
        type: "buffer",
        name: "Buffer A",
        code: shader("Buffer A.glsl"),
        inputs: [buffer, keyboard],
      },
    ];
    await user.drop("toy.json", JSON.stringify({ info: { name: "Trail" }, renderpass }));
    await sees(user.pane("source"), "Buffer A.glsl");
    const pane = await preview(user);
    await play(user, LIVE);
    await pane.locator("canvas").click();
    await until(async () => (await pixel(user, SIDE / 2, SIDE / 2))[1] === 255);
    await user.page.keyboard.press("Space");
    await until(async () => (await pixel(user, SIDE / 2, SIDE / 2))[2] === 255);
    await differences(user).check();
    await sees(caption(user), AGREES);

    // After a reload the GPU goes through all those frames again, alike in both APIs.
    if (api === "WebGPU") return;
    await user.reload();
    await differences(user).check();
    await sees(caption(user), AGREES);
  });

  visitWith(api, "an endless loop or a lost GPU leaves the emulator and the work", async (user) => {
    const ENDLESS = toy("float x = iTime; while (pixel.x + pixel.y < 1.5) x += 1.0; colour.r = x;");
    await user.write(toy("for (int i = 0; i < 700 + iFrame / 9999; i++) colour.r += 1.0 / 700.0;"));
    const pane = await preview(user);
    await play(user, LIVE);
    assert.equal((await pixel(user, 0, 0))[0], 255);

    // The next draw finds the GPU gone.
    const worker = user.page.workers().find((worker) => worker.url().includes("live/worker"));
    await worker?.evaluate(
      api === "WebGPU"
        ? `{ const create = GPUDevice.prototype.createBindGroup;
            GPUDevice.prototype.createBindGroup = function (description) {
              this.destroy();
              return create.call(this, description);
            }; }; 0`
        : `WebGL2RenderingContext.prototype.drawElements = function () {
            this.getExtension("WEBGL_lose_context")?.loseContext();
          }; 0`,
    );
    await sees(caption(user), new RegExp(`emulator's picture.*lost its ${api}`, "s"));
    await user.press(pane, "Play");
    await play(user, LIVE);

    await user.write(ENDLESS);
    await sees(caption(user), "still in a loop");
    await user.reload();
    assert.equal(await user.copy("source"), ENDLESS);
    assert.equal(await pane.getByLabel("Play").getAttribute("aria-pressed"), "false");
  });
}

visitWith("WebGPU", "what one API cannot take goes to the other, or says why", async (user) => {
  // WGSL has no case that falls through.
  const cases = "switch (iFrame / 9999) { case 0: colour.r = 1.0; case 1: colour.g = iTime; }";
  await user.write(toy(cases));
  await preview(user);
  await play(user, "Live on your GPU (WebGL 2)");

  await user.choose("Examples", "Sprites under NGG");
  await preview(user);
  await differences(user).check();
  await sees(caption(user), "Not on your GPU: browsers have no geometry shaders.");
});

visitWith("no GPU", "the emulator plays, and a line says why", async (user) => {
  await user.write(CLOCK);
  await preview(user);
  await play(user, /emulator's picture.*the browser offers no GPU/s);
});
