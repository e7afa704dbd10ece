// Nothing that the user made is lost: tabs, links, undo, deleting, migration, and storage that
// fails.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, sees, until, type Visitor } from "./harness.ts";
import { LOG } from "./sample-log.ts";
import { visit, visitInBoth } from "./suite.ts";
import { columns, jsonOf, linkTo, marked, source } from "./wire.ts";

async function kept(user: Visitor, count: number): Promise<string[]> {
  const names = (await user.menu("Open")).locator("[data-workspace] .item");
  await until(async () => (await names.count()) === count);
  return names.allInnerTexts();
}

async function reopen(user: Visitor, name: string): Promise<void> {
  await user.press((await user.menu("Open")).locator("[data-workspace]"), name);
  await sees(user.page.locator(".workspace-name"), name);
}

visitInBoth("two tabs, an example and an edited link each keep their own work", async (user) => {
  await user.write(marked("first tab"));
  await kept(user, 1);
  const other = await user.openTab();
  await other.go();
  await sees(other.pane("source"), "first tab");
  await other.write(marked("second tab"));
  await sees(other.page.locator(".notice"), "Another tab");
  await sees(other.page.locator(".workspace-name"), "Textured and lit (2)");
  await other.page.close();
  await user.reload();
  await sees(user.pane("source"), "first tab");

  await user.choose("Open", "New shader");
  await user.write(marked("begun afresh"));
  await user.go(linkTo(user.home, { sources: [source("theirs.frag", marked("a link"))] }));
  await sees(user.pane("source"), "a link");
  await user.write(marked("an edited link"));
  assert.deepEqual(await kept(user, 4), [
    "theirs.frag, from a link",
    "Untitled",
    "Textured and lit",
    "Textured and lit (2)",
  ]);
  await sees(user.page.locator("[data-workspace][aria-current]"), "theirs.frag");
  for (const [name, word] of [
    ["Untitled", "begun afresh"],
    ["Textured and lit (2)", "second tab"],
  ] as const) {
    await reopen(user, name);
    await sees(user.pane("source"), word);
  }
});

visitInBoth("a lesson, options and the layout outlast a tab that closes at once", async (user) => {
  const next = await user.openTab();
  await user.choose("Lessons", "Write a lesson");
  await user.press(user.pane("clauses"), "Close the pane");
  await user.page.getByLabel("The lesson's Markdown").fill("# Week 4");
  await user.page.getByLabel("Wave32").check();
  await user.page.close();
  await next.go();
  await sees(next.pane("lesson"), "Week 4");
  assert.ok(await next.page.getByLabel("Wave32").isChecked());
  assert.equal(await next.pane("clauses").count(), 0);
});

visitInBoth("undo belongs to one file of one workspace, and outlives its pane", async (user) => {
  const undo = async () => {
    await user.pane("source").locator(".cm-content").press("ControlOrMeta+z");
    return user.pane("source").locator(".cm-content").innerText();
  };
  await user.write(marked("one"));
  await user.write(marked("two"));
  await user.go(linkTo(user.home, { sources: [source("lit.frag", marked("theirs"))] }));
  await sees(user.pane("source"), "theirs");
  assert.equal(await undo(), marked("theirs"));
  await user.write(marked("theirs, edited"));
  await user.page.goBack();
  await sees(user.pane("source"), "two");
  await user.press(user.pane("source"), "Close the pane");
  await user.choose("Panes", "Source");
  await user.pane("source").getByLabel("File name").fill("renamed.frag");
  assert.equal(await undo(), marked("one"));

  await user.go(
    linkTo(user.home, { sources: [source("a.frag", marked("a")), source("b.h", "// b")] }),
  );
  await sees(user.pane("source"), "b.h");
  await user.write(marked("a, edited"));
  await user.press(user.pane("source"), "Remove this file", "error");
  assert.equal(await undo(), "// b");
});

visitInBoth(
  "whatever removes, replaces or deletes can be undone, and a double click does it once",
  async (user) => {
    const tabs = user.pane("source").locator(".tabs button");
    await user.choose("Examples", "Sprites under NGG");
    await user.pane("source").getByLabel("Remove this file").dblclick();
    await sees(user.page.locator(".notice"), "sprites.geom was removed");
    assert.equal(await tabs.count(), 2);
    await user.press(user.page.locator(".notice"), "Undo");
    assert.deepEqual(await tabs.allInnerTexts(), ["sprites.geom", "sprites.vert", "sprites.frag"]);

    await user.pane("source").locator(".cm-content").press("ControlOrMeta+End");
    for (const text of ["// s_endpgm", "\n/* SHADER STATS */"]) {
      await user.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(text)})`);
      await user.page.keyboard.press("ControlOrMeta+v");
      await sees(user.pane("source"), text.trim());
    }
    assert.equal(await tabs.count(), 3);

    await user.choose("Open", "New shader");
    for (const word of ["morning", "evening"]) {
      await user.write(marked(word));
      const open = await user.menu("Open");
      await open.getByLabel("Workspace name").fill("Tuesday");
      await user.press(open, "Save");
    }
    assert.deepEqual(await kept(user, 4), [
      "Tuesday (2)",
      "Untitled",
      "Tuesday",
      "Sprites under NGG",
    ]);
    const open = await user.menu("Open");
    await open.getByLabel("Delete this workspace").nth(2).dblclick();
    assert.deepEqual(await kept(user, 3), ["Tuesday (2)", "Untitled", "Sprites under NGG"]);
    await open.getByLabel("Rename this workspace").nth(1).click();
    await user.enter(open, "New name", "Mine");
    await sees(user.page.locator(".workspace-name"), "Mine");

    await user.reload();
    for (const word of ["morning", "evening"]) {
      await (
        await user.menu("Open")
      )
        .locator(".version", { hasText: word })
        .getByRole("button")
        .first()
        .click();
      await sees(user.pane("source"), word);
    }
    await user.choose("Open", "Undo");
    await reopen(user, "Tuesday");
    await sees(user.pane("source"), "morning");
  },
);

/** Later releases add fields, and leave out those that are null. */
function assertHolds(actual: unknown, expected: unknown, path: string): void {
  if (typeof expected !== "object" || expected === null)
    return assert.equal(actual ?? null, expected, path);
  if (Array.isArray(expected)) assert.equal((actual as unknown[]).length, expected.length, path);
  for (const [key, value] of Object.entries(expected))
    assertHolds((actual as Record<string, unknown>)[key], value, `${path}.${key}`);
}

visitInBoth(
  "what the first release stored opens whole",
  async (user) => {
    // The frozen link of that release uses every field, and its storage held the same JSON.
    const frozen =
      readFileSync(join(ROOT, "compiler/app/link/tests/format-1.txt"), "utf8")
        .trim()
        .split("\n")
        .at(-1) ?? "";
    const stored = {
      "shaderscope:saved:My draft": JSON.stringify({
        sources: [source("a.frag", marked("old draft"))],
        options: { wave: 32 },
      }),
      "shaderscope:saved:Everything": jsonOf(frozen),
      "shaderscope:saved:Damaged": "{",
    };
    await user.page.goto(`${user.home}course?blank`);
    await user.page.evaluate(`Object.assign(localStorage, ${JSON.stringify(stored)}) && 0`);
    await user.go();
    await sees(user.pane("source"), "old draft");
    assert.ok(await user.page.getByLabel("Wave32").isChecked());
    assert.deepEqual((await kept(user, 2)).sort(), ["Everything", "My draft"]);
    assert.deepEqual(await user.page.evaluate("Object.keys(localStorage)"), [
      "shaderscope:saved:Damaged",
    ]);

    // With storage refusing, the page offers the whole workspace as a file.
    const whole = async () => {
      await user.page.evaluate(
        `void (IDBObjectStore.prototype.put = () => {
          throw new DOMException("", "QuotaExceededError"); })`,
      );
      await (await user.menu("Share")).getByLabel("Note").fill("the same note");
      await user.page.keyboard.press("Escape");
      const save = user.page.locator(".unsaved").getByRole("button");
      return JSON.parse(jsonOf(String(await user.download(() => save.click())))) as Record<
        string,
        unknown
      >;
    };
    await (await user.menu("Open")).getByRole("button", { name: "Everything" }).click();
    await sees(user.page.locator(".workspace-name"), "Everything");
    const migrated = await whole();
    const original = JSON.parse(jsonOf(frozen)) as Record<string, unknown>;
    for (const field of ["sources", "chips", "options", "inputs", "lesson", "pinned", "log"]) {
      assertHolds(migrated[field], original[field], field);
    }
  },
  { isOnPage: false },
);

visitInBoth(
  "with storage full the page says so, loses nothing on a reload, and saves once there is room",
  async (user) => {
    const refuse = `window.put ??= IDBObjectStore.prototype.put;
    void (IDBObjectStore.prototype.put = Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError"); })`;
    await user.page.addInitScript(refuse);
    await user.page.evaluate(refuse);
    await user.write(marked("precious"));
    await sees(user.page.locator(".unsaved"), "storage is full");
    await until(() => user.page.evaluate("JSON.stringify(history.state).includes('precious')"));
    await user.reload();
    await sees(user.pane("source"), "precious");

    await user.page.evaluate("void (IDBObjectStore.prototype.put = window.put)");
    await user.write(marked("precious, and saved"));
    await user.page.locator(".unsaved").waitFor({ state: "detached" });
    const other = await user.openTab();
    await other.go();
    await sees(other.pane("source"), "precious, and saved");
  },
);

visitInBoth(
  "with storage blocked and the clipboard refused, nothing is lost and the history is written at a rate that browsers allow",
  async (user) => {
    await user.page.addInitScript(`
      for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
        Object.defineProperty(window, name, { get() {
          throw new DOMException("blocked", "SecurityError"); } });
      }
      if (navigator.clipboard) navigator.clipboard.writeText = () =>
        Promise.reject(new DOMException("refused", "NotAllowedError"));
      document.execCommand = () => false;
      const replace = history.replaceState.bind(history);
      window.writes = [];
      history.replaceState = (...all) => (writes.push(performance.now()), replace(...all));`);
    await user.go();
    await user.write(marked(""));
    await sees(user.page.locator(".unsaved"), "storage is blocked");
    await user.page.evaluate("writes.length = 0");
    await user.page.keyboard.type("typed one key ".repeat(6) + "at a time", { delay: 30 });
    await (await user.menu("Share")).getByLabel("Note").pressSequentially("a note ".repeat(6));
    await user.page.keyboard.press("Escape");
    await until(() => user.page.evaluate("JSON.stringify(history.state).includes('at a time')"));
    const writes = await user.page.evaluate<number[]>("writes");
    // On a slow machine the 30 seconds of one burst pass, and another may start.
    const since = (index: number, back: number) =>
      (writes[index] ?? 0) - (writes[index - back] ?? -Infinity);
    assert.ok(
      writes.every((_, index) => since(index, 15) > 29_000 || since(index, 1) > 300),
      String(writes),
    );
    await user.reload();
    assert.match(
      String(await user.download(() => user.press(user.pane("source"), "Copy"))),
      /at a time/,
    );
    await sees(await user.menu("Share"), "refused the clipboard");
  },
  { isOnPage: false },
);

visit("a tab that is hidden, or nearly left, still loses its stale link", async (user) => {
  const leave = [
    `Object.defineProperty(document, "hidden", { value: true, configurable: true });
    document.dispatchEvent(new Event("visibilitychange")); void delete document.hidden;`,
    `void window.dispatchEvent(new Event("beforeunload"));`,
  ];
  const address = () => user.page.evaluate<string>("location.href");
  // With this clock all writes fall into one burst, so the later ones wait.
  await user.page.evaluate("void (performance.now = () => 1e6)");
  for (let round = 0; round < 8; round++) {
    await user.share();
    await user.page.getByLabel("Wave32").click();
  }
  for (const event of leave) {
    const link = await user.share();
    await until(async () => (await address()) === link);
    await user.page.evaluate(`(async () => {
      [...document.querySelectorAll("label")].find((it) => it.innerText.includes("Wave32")).click();
      await new Promise((done) => setTimeout(done));
      if (!location.hash) throw new Error("the write did not wait");
      ${event} })()`);
    await until(async () => (await address()) === user.home);
  }
});

visitInBoth(
  "a log is stored once, however much is typed beside it, and unloading it can be undone",
  async (user) => {
    await user.page.evaluate(`window.stored = []; const put = IDBObjectStore.prototype.put;
    void (IDBObjectStore.prototype.put = function (value, key) {
      stored.push(JSON.stringify(value)); return put.call(this, value, key); })`);
    const writesWith = (text: string) =>
      user.page.evaluate<number>(`stored.filter((json) => json.includes("${text}")).length`);
    await user.drop("radv.log", LOG);
    await user.press(user.pane("log"), "Show beside our output");
    for (const word of ["typed", "typed again"]) {
      await user.write(marked(word));
      await until(async () => (await writesWith(word)) > 0);
    }
    assert.equal(await writesWith("source_blake3"), 1);
    await user.reload();
    await sees(user.pane("log"), "fsqrt");
    await user.press(user.pane("log"), "Unload");
    await user.press(user.page.locator(".notice"), "Undo");
    await sees(user.pane("log"), "fsqrt");
  },
);

visitInBoth(
  "storage that fails for one load is named, and the next load has the work",
  async (user) => {
    await user.write(marked("kept"));
    await kept(user, 1);
    await user.page.addInitScript(
      `if (!sessionStorage.hasFailed) IDBFactory.prototype.open = () => {
        sessionStorage.hasFailed = true; throw new Error("down"); }`,
    );
    await user.reload();
    await sees(user.page.locator(".notice"), "did not answer");
    await sees(user.page.locator(".workspace-name"), "An example");
    await user.reload();
    await sees(user.pane("source"), "kept");
  },
);

visitInBoth(
  "a copy that another tab forced takes its undo history along, and the preview's time is no edit",
  async (user) => {
    await user.write(marked("original") + "\nuniform float iTime;\n");
    await user.choose("Panes", "Preview");
    await kept(user, 1);
    const other = await user.openTab();
    await other.go();
    await other.write(marked("copy"));
    await sees(other.page.locator(".workspace-name"), "Textured and lit (2)");
    await user.page.close();
    await reopen(other, "Textured and lit");
    await other.pane("source").locator(".cm-content").press("ControlOrMeta+z");
    await other.pane("source").locator(".cm-content").press("ControlOrMeta+y");
    await other.settle();
    assert.match(await other.copy("source"), /original/);

    await other.choose("Examples", "Ray marcher");
    await other.enter(other.pane("preview"), "Time in seconds", "2");
    await other.reload();
    assert.equal(await other.pane("preview").getByLabel("Time in seconds").inputValue(), "2");
    await kept(other, 2);
  },
);

visitInBoth(
  "a lesson's example offers the student's text back, and Escape cancels a rename",
  async (user) => {
    await user.go(
      linkTo(user.home, {
        sources: [source("a.frag", marked("mine"))],
        lesson: { markdown: "[Go](<do: example=flat>)" },
        view: { columns: columns(["lesson"], ["source"]) },
      }),
    );
    await user.pane("lesson").getByText("Go", { exact: true }).click();
    await user.press(user.page.locator(".notice"), "Undo");
    await sees(user.pane("source"), "mine");

    const [name] = await kept(user, 1);
    await (await user.menu("Open")).getByLabel("Rename this workspace").click();
    await user.page.getByLabel("New name").pressSequentially("oops");
    await user.page.keyboard.press("Escape");
    await user.reload();
    assert.deepEqual(await kept(user, 1), [name]);
  },
);
