// A seeded monkey works every control of every pane and menu. The page must neither panic nor
// complain.

import assert from "node:assert/strict";
import { example, sees, type Visitor } from "./harness.ts";
import { FAULTY_LOG, LONGER_LOG } from "./sample-log.ts";
import { visitInBoth } from "./suite.ts";
import { columns, linkTo, marked, source } from "./wire.ts";

/** `SEED=2 npm test` tries another order. */
const SEED = Number(process.env.SEED ?? 1);

/**
 * Runs in the page. Gives the names of the controls that it worked, and of those that it saw and
 * did not.
 */
const MONKEY = `async ({ seed, scope, visits }) => {
  const random = (count) =>
    (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0, Math.floor(seed / 2 ** 32 * count));
  const pick = (all) => all[random(all.length)];
  const pause = () => new Promise((done) => setTimeout(done, random(4) ? 0 : 40));
  const CONTROLS = "button, select, input:not([type=file]), textarea, summary, canvas, " +
    "a.action, [tabindex='0'], .row, .breakpoint, .lanes i, .cell, .node";
  // Rows, links and items that repeat count as one control.
  const REPEATED = ".row, .lanes, .cell, .node, .timeline li, .gallery, .link, .uniform, " +
    ".version, .kept .item, .fault-switch, [data-menu=Lessons] .panel, .explained";
  const nameOf = (control) => {
    const repeated = control.closest(REPEATED);
    const label = control.ariaLabel ?? control.closest("label, button, summary, a")?.textContent;
    const own = repeated ? repeated.className : label ?? control.className;
    const home = control.closest("[data-pane], [data-menu]");
    return [home?.dataset.pane ?? home?.dataset.menu, control.localName,
      own.split(repeated ? " " : /[\\d(]/)[0]].join(" ");
  };
  const KEYS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End", "PageDown",
    "Escape", "Enter", "b", "+", "/"];
  const fire = (control, type, Kind = Event, more = {}) =>
    control.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, ...more }));
  const work = (control) => {
    control.focus({ preventScroll: true });
    fire(control, "mouseover", MouseEvent);
    if (control.localName === "select") control.selectedIndex = random(control.length);
    else if (control.matches("[type=number], [type=range]"))
      control.value = pick(["0", "-1", "3", "0.5", "1e40", ""]);
    else if (control.matches("[type=text], textarea"))
      control.value = pick(["", "v_", "a.frag", "N=1", "é😀"]);
    else if (control.matches("[tabindex]")) {
      return fire(control, "keydown", KeyboardEvent, { key: pick(KEYS), shiftKey: !random(4) });
    }
    else return control.click();
    for (const type of ["input", "change"]) fire(control, type);
  };
  // These end a scene, or most of it, so they wait until nothing else is left.
  const LAST = new RegExp("Close the pane|Clear the sel|Switch o|Dismiss|Show beside|Unload|" +
    "Remove|Delete|Reset|as source|Edit this|in the editor|Next:|New shader|gallery|panel|" +
    "item$|Open a log");
  const isLast = (name) => LAST.test(name);
  const seen = new Set();
  // What has just appeared may soon go again, so it comes first.
  const newest = (names) => [...seen].findLast((name) => names.includes(name) && !done.has(name));
  const done = new Map();
  for (let idle = 0; idle < 6 && !document.querySelector(".crash"); ) {
    const menu = document.querySelector(scope);
    if (menu?.matches("details")) menu.open = true;
    await pause();
    const controls = [...document.querySelectorAll(scope)].flatMap((root) =>
      [...root.querySelectorAll(CONTROLS)]).filter((control) => !control.matches(":disabled"));
    const due = new Map();
    for (const control of controls) {
      const name = nameOf(control);
      seen.add(name);
      if ((done.get(name) ?? 0) < (isLast(name) ? 1 : visits))
        due.set(name, [...(due.get(name) ?? []), control]);
    }
    const early = [...due.keys()].filter((name) => !isLast(name));
    const choices = early.length || idle < 3 ? early : [...due.keys()];
    const name = (random(5) && newest(choices)) || pick(choices);
    if (!name) {
      idle++;
      await new Promise((done) => setTimeout(done, 60));
      continue;
    }
    idle = early.length ? 0 : 3;
    done.set(name, (done.get(name) ?? 0) + 1);
    work(pick(due.get(name)));
  }
  return { worked: [...done.keys()], seen: [...seen] };
}`;

async function letLoose(
  user: Visitor,
  scope: string,
  seed: number,
): Promise<{ worked: string[]; seen: string[] }> {
  const outcome = await user.page.evaluate<{ worked: string[]; seen: string[] }>(
    `(${MONKEY})(${JSON.stringify({ seed, scope, visits: 2 })})`,
  );
  assert.deepEqual(
    await user.page.locator(".crash pre, .notice:has-text('a bug in')").allInnerTexts(),
    [],
    `seed ${seed} in ${scope}`,
  );
  return outcome;
}

visitInBoth(
  "a monkey that reaches every control cannot kill the page",
  async (user) => {
    // Downloads and questions would only slow it down.
    await user.page.addInitScript(`const click = HTMLElement.prototype.click;
      HTMLAnchorElement.prototype.click = function () { if (!this.download) click.call(this); };
      window.confirm = () => true;`);
    const sources = [source("stripes.frag", example("stripes.frag")), source("spare.h", "")];
    const workspace = {
      sources,
      note: "A note",
      options: { faults: ["wrong-algebraic-rule"], skip: ["opt_cse"] },
      inputs: { size: [16, 16] },
    };
    const lesson = { markdown: "# Lesson\n[Look](<do: pane=isa; find=exp>)" };
    const log = { name: "a.log", text: LONGER_LOG + FAULTY_LOG };
    const scenes: [string, (string | object)[][]][] = [
      [
        "main",
        [
          ["source", { kind: "spirv", lines: [30, 30] }],
          [
            { kind: "nir", timeline: true },
            { kind: "aco", presentation: "graph" },
          ],
        ],
      ],
      [
        "main",
        [
          ["registers", "lesson"],
          [
            { kind: "isa", presentation: "diff", baseline: "pinned" },
            { kind: "clauses", presentation: "grid" },
          ],
        ],
      ],
      ["main", [["preview", "triage"], ["debugger"], ["log"]]],
      [".details", [[{ kind: "isa", lines: [3, 3] }]]],
      ["[data-pane=nir] .foot", [[{ kind: "nir", timeline: true }]]],
      ["[data-pane=log] .foot", [["log"]]],
      ...["Open", "Export", "Options", "Compare", "Share", "Panes", "Examples", "Lessons"].map(
        (menu) => [`[data-menu=${menu}]`, [["isa"]]] as [string, string[][]],
      ),
      [".pipeline > :not(.switches), .switches > :not(.menu), .banner", [["isa"]]],
    ];
    const worked = new Set<string>();
    const seen = new Set<string>();
    for (const [index, [scope, panes]] of scenes.entries()) {
      const view = { columns: columns(...panes) };
      await user.go(
        linkTo(user.home, {
          ...workspace,
          note: `Scene ${index}`,
          lesson,
          log,
          pinned: { sources: [source("a.frag", marked(""))] },
          view,
        }),
      );
      await sees(user.page.locator(".note"), `Scene ${index}`);
      await user.settle();
      for (const late of await user.page.locator("[data-pane=debugger], [data-pane=log]").all())
        await late.locator(".row").first().waitFor();
      const outcome = await letLoose(user, scope, 100 * SEED + index);
      for (const name of outcome.worked) worked.add(name);
      for (const name of outcome.seen) seen.add(name);
    }
    // A few go before their turn, as when their pane closes.
    assert.ok(
      worked.size > 150 && worked.size > 0.9 * seen.size,
      `${worked.size} of ${seen.size}: not ${[...seen].filter((name) => !worked.has(name)).join("; ")}`,
    );
  },
  { isOnPage: false },
);

visitInBoth("a page that panics says so, and the text is kept", async (user) => {
  await user.write(marked("typed just before"));
  // Leptos takes it for granted that an element can be made.
  await user.page.evaluate(`const make = document.createElement;
    void (document.createElement = () => { document.createElement = make;
      throw new Error("out of elements"); })`);
  await user.page.locator("[data-menu=About] summary").click();
  const crash = user.page.getByRole("alertdialog");
  await sees(crash, /crashed.*out of elements/s);
  assert.equal(await crash.getByLabel("lit.frag").inputValue(), marked("typed just before"));
  await Promise.all([
    user.page.waitForEvent("load"),
    crash.getByRole("button", { name: "Reload", exact: true }).click(),
  ]);
  await sees(user.pane("source"), "typed just before");
  user.provoked.push(/out of elements|unreachable/);
});
