// Debugging in the source: lines, breakpoints, values and painted variables.

import assert from "node:assert/strict";
import { sees, until, type Visitor } from "./harness.ts";
import { visit } from "./suite.ts";
import { columns, linkTo, source } from "./wire.ts";

const SHADER = `#version 450
layout(location = 0) out vec4 colour;
int twice(int n) {
  return n + n;
}
void main() {
  int column = int(gl_FragCoord.x);
  int unused = column * 7;
  int sum = 0;
  for (int i = 0; i < column; i++) {
    sum += twice(i);
  }
  if (column >= 64) {
    float share = float(column) / 256.0;
    colour = vec4(share, sum, 0, 1);
  }
}`;

async function open(user: Visitor) {
  const view = { columns: columns(["source"], ["debugger"]), watch: { Pixel: [70, 9] } };
  await user.go(linkTo(user.home, { sources: [source("a.frag", SHADER)], view }));
  return parts(user);
}

async function parts(user: Visitor) {
  const editor = user.pane("source");
  const debug = user.pane("debugger");
  await editor.locator(".cm-line.current").waitFor();
  return {
    editor,
    debug,
    isAt: (text: string) => sees(editor.locator(".cm-line.current"), text),
    variable: (name: string) => debug.locator(`.variable:has(b:text-is("${name}"))`),
    /** Points at a word of the line with this text. */
    hover: async (line: string, word: string) => {
      const element = editor.locator(".cm-line", { hasText: line }).first();
      const point = await element.evaluate((element, word) => {
        const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) {
          const at = texts.currentNode.textContent?.search(new RegExp(`\\b${word}\\b`)) ?? -1;
          if (at < 0) continue;
          const range = new Range();
          range.setStart(texts.currentNode, at);
          range.setEnd(texts.currentNode, at + word.length);
          const { x, y, width, height } = range.getBoundingClientRect();
          return [x + width / 2, y + height / 2] as const;
        }
        throw new Error(`no ${word}`);
      }, word);
      await user.page.mouse.move(0, 0);
      await editor.locator(".values").waitFor({ state: "detached" });
      await user.page.mouse.move(...point);
      return editor.locator(".values");
    },
  };
}

visit("lines step both ways, stop at breakpoints, and show true values", async (user, arrive) => {
  const { editor, debug, isAt, variable, hover } = await open(user);
  await isAt("int column");
  await sees(variable("column"), "no value yet");

  // No key is lost, however quickly they come.
  await debug.getByLabel("Step a line", { exact: true }).focus();
  await user.page.keyboard.type("sssss");
  await isAt("return n + n");
  await user.press(debug, "Back a line");
  await isAt("sum += twice");
  await user.press(debug, "Step a line, over its calls");
  await isAt("for (int i");

  await editor.locator(".cm-breakpoints .cm-gutterElement").nth(3).click();
  for (let hit = 1; hit <= 3; hit++) await user.press(debug, "Run to a breakpoint");
  await sees(variable("n").locator("code"), /^3$/);
  await sees(await hover("sum +=", "sum"), /int\s*6/);
  await sees(await hover("int unused", "unused"), /490.*optimised away in opt_dce/);
  await sees(await hover("int column", "column"), /70.*in lane \d+.*71/);
  await sees(await hover("vec4(share", "share"), "not in scope");

  const reader = await arrive();
  await reader.go(await user.share());
  const theirs = await parts(reader);
  await theirs.isAt("return n + n");
  await sees(theirs.variable("n").locator("code"), /^3$/);

  // A breakpoint follows its line through an edit, and F9 takes it away.
  await editor.locator(".cm-content").press("ControlOrMeta+Home");
  await user.page.keyboard.press("End");
  await user.page.keyboard.press("Enter");
  await user.settle();
  await user.pick(debug, "Chip", "cypress");
  await debug.getByLabel("Steps run").fill("0");
  await user.press(debug, "Run to a breakpoint");
  await sees(variable("n").locator("code"), /^0$/);
  await sees(debug.locator(".where"), "a.frag:5");
  await editor.locator(".cm-line.current").click();
  await user.page.keyboard.press("F9");
  await user.press(debug, "Run to a breakpoint");
  await sees(variable("sum").locator("code"), String(70 * 69));
  await variable("column").getByRole("button").first().press("Enter");
  await sees(variable("column").locator(".by-lane"), /70.*71/);

  await user.press(debug, "Close the pane");
  await until(async () => (await editor.locator(".debugged").count()) === 0);
});

visit("a painted variable has its range, and marks the pixels that never set it", async (user) => {
  const { editor, debug, variable } = await open(user);
  await editor.locator(".cm-line", { hasText: "colour = vec4" }).click();
  await user.page.keyboard.press("F9");
  await user.press(debug, "Run to a breakpoint");
  await user.press(variable("share"), "Paint");
  const painting = debug.locator(".painting");
  await sees(painting.locator(".scale"), /^0\.250\.99609375$/);
  await sees(painting, `${64 * 256} never set it`);

  await user.reload();
  const picture = painting.locator("canvas").first();
  await picture.waitFor();
  const [unset, least] = await picture.evaluate((canvas: HTMLCanvasElement) =>
    [0, 64].map((x) => String(canvas.getContext("2d")?.getImageData(x, 0, 1, 1).data)),
  );
  assert.deepEqual([unset, least], ["90,90,90,255", "40,20,110,255"]);
  await picture.click({ position: { x: 200, y: 20 } });
  // The picture need not start on a whole pixel of the screen.
  const x = async () => Number(await debug.getByLabel("x", { exact: true }).inputValue());
  await until(async () => Math.abs((await x()) - 200) <= 1);
  await user.press(painting, "Stop painting");
  assert.equal(await painting.count(), 0);
});
