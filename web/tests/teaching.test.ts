// Lessons, a teacher's own lesson, and embedding.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT, sees, shaderscope } from "./harness.ts";
import { visit, visitInBoth } from "./suite.ts";

/**
 * What each link of each lesson selects. Run the test with `UPDATE=1` to write it, and read the
 * change.
 */
const SELECTIONS = join(import.meta.dirname, "lesson-selections.txt");

/** Numbers of values, registers and blocks come and go with the compiler. */
function withoutNumbering(line: string): string {
  return line
    .replace(/(%|\b[vsbRTS]|BB|branch\w* )(\d+|\[\d+[:-]\d+\])/g, "$1_")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 70);
}

visitInBoth("every link of every lesson selects what its words promise", async (user) => {
  const selections = [];
  const titles = await (await user.menu("Lessons")).locator(".entry button").allTextContents();
  assert.equal(
    titles.length,
    readdirSync(join(ROOT, "assets/lessons")).length - 1,
    "all but the template are in the menu",
  );
  assert.ok(titles.length >= 10);
  const [problems, faults] = [[] as string[], new Set<string>()];
  for (const title of titles) {
    await user.choose("Lessons", title);
    await sees(user.pane("lesson").locator("h3"), title.replace(/^\d+\. /, ""));
    assert.doesNotMatch(await user.pane("lesson").innerText(), /\(<do:/, "a link is malformed");
    await sees(user.pane("lesson").locator("h4"), "Try it");
    const actions = await user.pane("lesson").locator(".action:not(.exercise *)").all();
    assert.ok(actions.length >= 3, title);
    for (const action of actions) {
      const script = (await action.getAttribute("data-script")) ?? "";
      await action.click();
      await user.settle();
      problems.push(
        ...(await user.page.locator(".notice").allInnerTexts()).map((text) => `${title}: ${text}`),
      );
      for (const fault of await user.page.locator(".fault code").allTextContents())
        faults.add(fault);
      const [, pane, text] = /pane=(\w+).*find=([^;]+)/.exec(script) ?? [];
      if (!pane || !text || problems.length > 0) continue;
      await sees(user.pane(pane).locator(".selected"), text);
      const selected = await user
        .pane(pane)
        .locator(".row.selected > :last-child, .cell.selected .t-opcode, .clause.selected")
        .first()
        .innerText();
      selections.push(
        `${title.replace(/^\d+\. /, "")} > ${(await action.innerText()).replace(/\s+/g, " ")}: ${withoutNumbering(selected)}\n`,
      );
    }
  }
  assert.deepEqual(problems, []);
  if (process.env.UPDATE) writeFileSync(SELECTIONS, selections.join(""));
  assert.equal(selections.join(""), readFileSync(SELECTIONS, "utf8"));
  assert.equal(faults.size, 5, "each behaviour's lesson works its fault switch");
});

visitInBoth(
  "a lesson keeps its answer hidden, edits once, shows tables, and can be reopened",
  async (user) => {
    const lesson = user.pane("lesson");
    await user.choose("Lessons", "Write a lesson");
    const links =
      "[Look](<do: pane=isa; find=s_endpgm>) [Double](<do: edit=base * 0.1; into base * 0.1; shade *= 2.0; pane=nir>)";
    await user.page
      .getByLabel("The lesson's Markdown")
      .fill(`${links}\n\n| Chip | Lanes |\n|---|--:|\n| gfx900 | 64 |`);
    await sees(lesson.locator("td"), /^gfx900$/);
    await lesson.getByLabel("ISA").check();
    await user.press(lesson, "Look");
    assert.ok(!(await user.pane("isa").locator(".rows").isVisible()));
    await user.write("void main() { vec3 base, shade = base * 0.1; gl_FragColor.rgb = shade; }");
    for (let click = 0; click < 2; click++) await user.press(lesson, "Double");
    assert.match(await user.copy("source"), /0\.1; shade \*= 2\.0; gl_FragColor/);

    await user.choose("Lessons", "Registers and occupancy");
    await user.edit("TAPS 12", "TAPS 24");
    await user.press(lesson, "Close the pane");
    await user.choose("Panes", "Lesson");
    await user.press(lesson, "Take 4 samples");
    await sees(user.pane("source"), "TAPS 4");
  },
);

visit("a lesson that points at nothing says so", async (user) => {
  await user.choose("Lessons", "Write a lesson");
  await user.page
    .getByLabel("The lesson's Markdown")
    .fill("[Look](<do: pane=isa; find=v_no_such_thing>)");
  await user.press(user.pane("lesson"), "Look");
  await sees(user.page.locator(".notice"), "v_no_such_thing");
});

visit(
  "a teacher's lesson travels in a link, with a pane hidden until revealed",
  async (teacher, arrive) => {
    await teacher.choose("Lessons", "Write a lesson");
    await teacher.page.getByLabel("The lesson's Markdown").fill("# Week 3\n\nHow many *exports*?");
    await teacher.pane("lesson").getByLabel("ISA").check();

    const student = await arrive();
    await student.go(await teacher.share());
    await sees(student.pane("lesson").locator("h3"), "Week 3");
    assert.ok(!(await student.pane("isa").locator(".rows").isVisible()));
    await student.press(student.pane("isa"), "Reveal");
    assert.ok(await student.pane("isa").locator(".rows").isVisible());

    const untouched = await student.share();
    await student.edit("pow(glint, light.shine)", "glint");
    const folder = mkdtempSync(join(tmpdir(), "shaderscope-"));
    writeFileSync(join(folder, "returned.txt"), `Ada ${untouched}\nBo ${await student.share()}\n`);
    const report = shaderscope("report", join(folder, "returned.txt"));
    rmSync(folder, { recursive: true });
    const [ada, bo] = ["Ada", "Bo"].map((name) =>
      Number(new RegExp(`${name}\\D+(\\d+)`).exec(report)?.[1]),
    );
    assert.ok(Number(ada) > Number(bo), report);
  },
);

visit("the embed code shows the panes in a frame, without the menus", async (user, arrive) => {
  await user.share();
  const code = await user.clipboardAfter(() => user.choose("Share", "Copy embed code"));
  const reader = await arrive();
  await reader.page.route(`${user.home}course`, (route) =>
    route.fulfill({ contentType: "text/html", body: `<link rel=icon href="data:,">${code}` }),
  );
  await reader.page.goto(`${user.home}course`);
  const frame = reader.page.frameLocator("iframe");
  await sees(frame.locator("[data-pane=aco]"), "BB0");
  await sees(frame.locator("header"), "Open in Shaderscope");
  assert.equal(await frame.locator(".menu").count(), 0);
});
