// What the panes show is true: diffs, registers, the preview, the debugger and triage.

import assert from "node:assert/strict";
import { example, sees, until, type Visitor } from "./harness.ts";
import { visitInBoth } from "./suite.ts";
import { columns, linkTo, source } from "./wire.ts";

const fragment = (declarations: string, colour: string) => `#version 450
layout(location = 0) out vec4 colour;
${declarations}
void main() { colour = vec4(${colour}); }`;

function open(
  user: Visitor,
  name: string,
  text: string,
  ...panes: (string | object)[][]
): Promise<void> {
  return user.go(
    linkTo(user.home, {
      sources: [source(name, text)],
      view: { columns: columns(["source"], ...panes) },
    }),
  );
}

const away = { isOnPage: false };

visitInBoth(
  "a diff of lowered code tells the parts of a vector apart",
  async (user) => {
    const inputs =
      "layout(location = 0) in vec2 p; layout(binding = 0) uniform sampler2D image; layout(binding = 1) uniform U { vec4 u, w; };";
    await open(user, "a.frag", fragment(inputs, "0"), [
      { kind: "aco", presentation: "diff", baseline: "previous_edit" },
    ]);
    for (const [before, after] of [
      ["u - w", "w - u"],
      ["texture(image, p) * u", "texture(image, p) * u.wzyx"],
      ["texture(image, p)", "texture(image, p).bgra"],
    ] as const) {
      await user.write(fragment(inputs, before));
      await user.write(fragment(inputs, after));
      assert.doesNotMatch(
        await user.pane("aco").locator(".comparison").innerText(),
        /No change/,
        after,
      );
    }
  },
  away,
);

visitInBoth(
  "a diff sees operands that swap, and says when it has nothing to compare with",
  async (user) => {
    const inputs = "layout(location = 0) in vec4 a; layout(push_constant) uniform P { vec2 p; };";
    await open(user, "a.frag", fragment(inputs, "a.x * p.x + p.y"), [
      { kind: "isa", presentation: "diff", baseline: "previous_edit" },
    ]);
    const [bar, changed] = [".comparison", ".row.added, .row.removed"].map((part) =>
      user.pane("isa").locator(part),
    );
    assert.ok(bar && changed);
    await sees(bar, "Nothing to compare with");
    assert.equal(await changed.count(), 0);

    await user.write(fragment(inputs, "a.x * p.y + p.x"));
    await sees(changed, /v_(fma|mad)/);
    for (const [before, after] of [
      ["gl_FragCoord.xy, 0, 1", "gl_FragCoord.yx, 0, 1"],
      ["gl_FragCoord.x", "gl_FragCoord.y"],
    ] as const) {
      await user.write(fragment("", before));
      await user.write(fragment("", after));
      assert.doesNotMatch(await bar.innerText(), /No change/);
      assert.ok((await changed.count()) > 0);
    }
    await sees(bar, /starts as FragPosition\(1\)/);

    // Each of these keystrokes compiles, and together they are one edit.
    await user.page.clock.setFixedTime(Date.now());
    await user.write(fragment("", "0.3"));
    for (let step = 0; step < 4; step++) await user.page.keyboard.press("ArrowLeft");
    for (const digit of "125") {
      await user.page.keyboard.type(digit);
      await user.settle();
    }
    await sees(user.pane("isa").locator(".row.removed"), "0x3e99999a");

    await user.choose("Compare", "Pin this variant");
    await user.write("#version 450\nvoid main() { gl_Position = vec4(0); }");
    await sees(bar, "the pinned version gives no vertex shader");
    assert.equal(await changed.count(), 0);
  },
  away,
);

visitInBoth(
  "the register pane's figures agree with each other, and its names with the text that compiled",
  async (user) => {
    await open(user, "pressure.frag", example("pressure.frag"), ["registers"], ["isa"]);
    const [registers, isa] = [user.pane("registers"), user.pane("isa")];
    const [text, figures] = [
      await registers.locator("dl").innerText(),
      await isa.locator(".statistics").innerText(),
    ];
    const number = (pattern: RegExp, within: string) =>
      Number(pattern.exec(within)?.[1] ?? assert.fail(`no ${pattern} in ${within}`));
    const waves = number(/is (\d+) of 16 waves/, text);
    assert.equal(number(/(\d+) waves/, figures), waves);
    assert.ok(number(/(\d+) sgprs/, figures) < 100);
    // A SIMD of gfx1030 has 512 VGPRs for each lane of a wave64, and hands them out eight at a
    // time.
    assert.equal(
      number(/After scheduling\s*(\d+) VGPRs/, text) - number(/With (\d+) fewer/, text),
      Math.floor(512 / (waves + 1) / 8) * 8,
    );

    for (let press = 0; press < 2; press++) await user.press(registers, "Go to the peak");
    await isa.locator(".row.selected").waitFor();
    await registers.getByLabel("Only what is live").uncheck();

    await user.write(example("phi.frag"));
    const names = () => registers.locator(".purpose").allInnerTexts();
    const before = await names();
    assert.ok(
      before.includes("sum") &&
        before.includes("i") &&
        !before.some((name) => /^for?\b/.test(name)),
      String(before),
    );
    await user.write(`typo\n\n${example("phi.frag")}`, "error");
    await registers.getByLabel("Only what is live").check();
    await registers.getByLabel("Only what is live").uncheck();
    assert.deepEqual(await names(), before);
    await sees(registers.locator(".stale"), "Occupancy");
    await isa
      .locator(".row", { hasText: /v_fma|v_mad/ })
      .first()
      .click();
    await sees(isa.locator(".details code"), /^sum = sum \* 0\.5/);
  },
  away,
);

visitInBoth(
  "the preview runs on the values that it shows, and says what it leaves out",
  async (user) => {
    const text = `#version 330
    uniform float zero = 0.0; uniform float iTime; uniform float lifetime; uniform uint big;
      uniform float weights[20];
    out vec4 colour;
    void main() { colour = vec4(iTime + zero, lifetime * weights[19],
      big == 4294967295u || big == 123456789u, 0.0); }`;
    await open(user, "a.frag", text, ["preview"]);
    const preview = user.pane("preview");
    const pixel = `String(document.querySelector("canvas").getContext("2d").getImageData(9, 9, 1, 1)
      .data)`;
    const shows = (rgba: string) => until(async () => (await user.page.evaluate(pixel)) === rgba);
    await shows("0,255,0,255");
    await user.enter(preview, "iTime 0", "0.2");
    await user.enter(preview, "big 0", "4294967295");
    await shows("51,255,255,255");
    await user.enter(preview, "Time in seconds", "0.4");
    await user.enter(preview, "big 0", "123456789");
    await user.press(preview, "Show 12 more uniforms");
    await user.enter(preview, "weights[19] 0", "0.6");
    await shows("102,153,255,255");
    await user.enter(preview, "big 0", "-5");
    assert.equal(await preview.getByLabel("big 0").inputValue(), "0");

    await user.write(`${text} typo`, "error");
    await preview.locator(".stale canvas").waitFor();
    await user.write(example("saxpy.comp"));
    await sees(preview.locator("caption"), "256 of 4096 rows");
    await user.press(preview, "Later rows");
    await sees(preview.locator("td"), "[511]");
  },
  away,
);

visitInBoth(
  "a breakpoint stays with its instruction, and a click on an image finds the invocation that wrote it",
  async (user) => {
    const kernel = (more: string) =>
      `#version 450
    layout(local_size_x = 32, local_size_y = 32) in;
    layout(binding = 0, rgba32f) uniform image2D picture;
    void main() {
      float shade = float(gl_GlobalInvocationID.x + 1u) * 1e-5;
      ${more}
      shade = sqrt(shade);
      ivec2 corner = (31 - ivec2(gl_GlobalInvocationID.xy)) * 8;
      [[dont_unroll]] for (int at = 0; at < 64; at++) imageStore(picture, corner + ivec2(at & 7, at >> 3), vec4(shade));
    }`.replace("\n", "\n#extension GL_EXT_control_flow_attributes : require\n");
    await open(user, "a.comp", kernel(""), ["preview"], ["debugger"]);
    const debug = user.pane("debugger");
    const marked = debug.locator(".row:has(.breakpoint.set)");
    await debug.locator(".row", { hasText: "v_sqrt_f32" }).locator(".breakpoint").click();
    await user.press(debug, "Run to a breakpoint");
    await sees(debug.locator("td"), /^1e-5$/);
    await user.write(kernel("shade = fract(shade * 3.0);"));
    await sees(debug.locator(".row"), "v_fract_f32");
    assert.match(await marked.innerText(), /v_sqrt_f32/);
    await user.pick(debug, "Chip", "cypress");
    await sees(debug.locator(".scroller"), /FRACT/);
    assert.equal(await marked.count(), 0);

    await user
      .pane("preview")
      .locator("canvas")
      .click({ position: { x: 20, y: 44 } });
    const coordinate = (axis: string) => debug.getByLabel(axis, { exact: true }).inputValue();
    await until(async () => (await coordinate("x")) === "29" && (await coordinate("y")) === "26");
  },
  away,
);

visitInBoth(
  "playing and closing panes leave a verdict alone, and playing stops with its button",
  async (user) => {
    await open(
      user,
      "a.frag",
      fragment("layout(binding = 0) uniform U { float time; };", "fract(time)"),
      ["nir"],
      ["preview", "aco", "triage"],
    );
    const [preview, triage] = [user.pane("preview"), user.pane("triage")];
    await user.press(preview, "Play");
    await user.press(triage, "Verify");
    await sees(triage.locator(".verdict"), "No fault found");
    for (const kind of ["nir", "aco"]) await user.press(user.pane(kind), "Close the pane");
    await sees(triage.locator(".verdict"), /No fault found.*changed since/s);

    await user.write(fragment("", "0.5"));
    await preview.getByLabel("Play").waitFor({ state: "detached" });
    await user.write(fragment("layout(binding = 0) uniform U { float time; };", "time"));
    assert.equal(await preview.getByLabel("Play").getAttribute("aria-pressed"), "false");
  },
  away,
);
