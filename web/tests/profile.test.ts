// The profile pane: its figures, its links with the other panes, its findings and its long runs.

import assert from "node:assert/strict";
import { join } from "node:path";
import { EXAMPLES, sees, shaderscope, until, type Visitor } from "./harness.ts";
import { measured } from "./scenes.ts";
import { visit } from "./suite.ts";
import { columns, linkTo, source } from "./wire.ts";

async function open(user: Visitor, name: string, text: string, inputs = {}) {
  const view = { columns: columns(["source"], ["profile"]) };
  await user.go(linkTo(user.home, { sources: [source(name, text)], view, inputs }));
  return user.pane("profile");
}

visit(
  "a transpose's bank conflicts are shown, linked, kept, and gone once padded",
  async (user) => {
    await user.choose("Examples", "Profile a transpose");
    const profile = user.pane("profile");
    const editor = user.pane("source");
    const conflicts = profile.getByRole("button", { name: "Bank conflicts" });
    await measured(profile);

    const file = join(EXAMPLES, "transpose.comp");
    const options = ["--target", "gfx1030", "--groups", "4,4,1", "--profile", "--emit", "json"];
    const native = JSON.parse(shaderscope("run", file, ...options)) as {
      profile: { lines: { line: number; issued: number; lds_conflicts: number }[] };
    };
    const rows = await profile.locator("tbody tr").allInnerTexts();
    assert.deepEqual(
      rows
        .map((row) => row.replaceAll(",", "").trim().split(/\s+/))
        .map((cells) => ({
          line: Number(cells[0]),
          issued: Number(cells.at(-4)),
          lds_conflicts: Number(cells.at(-1)),
        })),
      native.profile.lines.map(({ line, issued, lds_conflicts }) => ({
        line,
        issued,
        lds_conflicts,
      })),
    );

    // 128 × 128 numbers are read 32 at a time, and each such read takes 31 passes too many.
    await conflicts.click();
    await sees(editor.locator(".cm-heat .heat"), "15.9K");
    await editor.locator(".cm-line", { hasText: "= tile[x][y]" }).click();
    await sees(profile.locator("tr.selected"), "15,872");
    await sees(profile.locator(".access .costly text"), "32");

    await profile
      .getByRole("button", { name: /ds_(read|load)/ })
      .first()
      .click();
    await sees(user.pane("isa").locator(".row.related"), /ds_(read|load)/);
    await user.reload();
    await measured(profile);
    await sees(profile.locator("tr.selected"), /ds_(read|load)/);
    assert.equal(await conflicts.getAttribute("aria-pressed"), "true");

    await user.find("isa", "buffer_store");
    await sees(profile.locator("tr.selected"), "buffer_store");
    await sees(profile.locator(".access"), /cache lines of 128 bytes/);
    await profile.locator("tr.selected button").press("Home");
    assert.equal(await profile.locator("tbody tr:first-child.selected button:focus").count(), 1);
    await editor.locator(".cm-line.selected").waitFor();

    await user.edit("PAD 0", "PAD 1 +* ", "error");
    await sees(profile.getByRole("status"), "out of date");
    assert.equal(await editor.locator(".cm-heat .heat").count(), 0);
    await user.edit("PAD 1 +* ", "PAD 1");
    await measured(profile);
    await sees(conflicts, /conflicts 0 counted/);
  },
);

const FAULTY = `#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer Out { float results[128]; };
shared float cells[128];
void main() {
  uint i = gl_LocalInvocationIndex;
  cells[i] = float(i);
  float other = cells[127u - i];
  float root = sqrt(other - 200.0);
  results[2u * i] = root;
}`;

visit("races, accesses out of range and NaNs lead to their lines", async (user) => {
  const profile = await open(user, "a.comp", FAULTY);
  const editor = user.pane("source");
  const findings = profile.getByLabel("Findings").locator("li");
  await sees(findings, /Race a.comp:[78] a.comp:[78]/);
  await sees(findings, /First NaN a.comp:9/);
  await sees(findings, /Out of range a.comp:10/);
  assert.equal(await editor.locator(".cm-line.faulty").count(), 4);
  await user.press(profile, "a.comp:8");
  await sees(editor.locator(".cm-line.selected"), "float other");

  await user.edit("float other", "barrier(); float other");
  await measured(profile);
  assert.equal(await findings.filter({ hasText: "Race" }).count(), 0);
});

const HALVES = `#version 450
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Settings { int turns; };
float wobble(float x) { return sin(x) * 3.0; }
float churn(float x) {
  for (int i = 0; i < turns; i++) x = wobble(x);
  return x;
}
void main() {
  colour = vec4(0.5);
  if (gl_FragCoord.y < 32.0) colour.r = churn(gl_FragCoord.x);
}`;

visit("cost is shown by inlined function and by pixel", async (user) => {
  const inputs = { size: [64, 64], uniforms: { "Settings.turns": [20] } };
  const profile = await open(user, "a.frag", HALVES, inputs);
  await user.press(profile, "Functions");
  const bar = (name: string) => profile.getByRole("button", { name: new RegExp(`^${name},`) });
  const outer = await bar("churn").boundingBox();
  const inner = await bar("wobble").boundingBox();
  assert.ok(outer && inner && inner.y > outer.y && inner.width < outer.width);
  await bar("wobble").click();
  await sees(user.pane("source").locator(".cm-line.selected"), "x = wobble(x)");

  await user.press(profile, "Pixels");
  const cyclesAt = async (y: number) => {
    await profile.locator("canvas").hover({ position: { x: 50, y } });
    const text = await profile.locator(".heat-map [role=status]").innerText();
    return Number(/: ([\d,]+) estimated/.exec(text)?.[1]?.replaceAll(",", ""));
  };
  assert.ok((await cyclesAt(20)) > 5 * (await cyclesAt(400)));
});

visit("a long profile shows its progress, and can be stopped and run again", async (user) => {
  const inputs = { size: [1024, 1024], uniforms: { "Settings.turns": [2000] } };
  const profile = await open(user, "a.frag", HALVES.replace("32.0", "4096.0"), inputs);
  await until(async () => Number(await profile.locator("progress").getAttribute("value")) > 0);
  await user.press(profile, "Stop");
  await sees(profile.getByRole("status"), "Stopped");
  await user.press(profile, "Run again");
  await sees(profile.getByRole("status"), "Running");
  await user.edit("4096.0", "+*", "error");
  await sees(profile.getByRole("status"), "does not compile");
});
