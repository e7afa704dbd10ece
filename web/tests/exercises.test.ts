// Exercises, as a student works them and a lecturer sets and marks them.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { sees, shaderscope, until, type Visitor } from "./harness.ts";
import { visit } from "./suite.ts";

function card(user: Visitor, title: string): Locator {
  return user.pane("lesson").locator(`[data-exercise="${title}"]`);
}

function becomes(exercise: Locator, badge: string): Promise<void> {
  return sees(exercise.locator(".badge"), new RegExp(`^${badge}$`));
}

function handIn(user: Visitor): Promise<string> {
  return user.clipboardAfter(() => user.press(user.pane("lesson"), "Copy a link to hand in"));
}

function mark(link: string, lesson: string): string {
  const folder = mkdtempSync(join(tmpdir(), "shaderscope-"));
  try {
    writeFileSync(join(folder, "a.txt"), link);
    return shaderscope("mark", folder, "--lesson", lesson);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

visit("answers are checked, outlast moving on and a reload, and travel in a link", async (user) => {
  const question = card(user, "Dead on arrival");
  const folding = card(user, "Fold what the compiler cannot");
  await user.choose("Lessons", "Folding and dead code");
  await user.edit("twice(3.0)", "twice(4.0)");

  await user.press(folding, "Start");
  await user.edit("c + 0.5", "0.0");
  await sees(folding.locator("[data-holds=false]"), /same results.*they differ/s);
  await sees(folding.locator("[data-holds=true]"), "valu");
  await user.edit("= 0.0", "= x * 4.5 + 5.75");
  await becomes(folding, "Solved");

  await user.press(question, "Start");
  for (const [opcode, verdict] of [
    ["fsin", "false"],
    ["fexp2", "true"],
  ] as const) {
    await user.find("nir", opcode);
    await user.press(question, "Answer with the selected line");
    await sees(question.locator(`[data-holds=${verdict}]`), opcode);
  }
  await user.pane("lesson").getByLabel("Your name").fill("=Ada");

  // A link of the text goes back to the lesson's shader, as the reader left it.
  await user.press(user.pane("lesson"), "a shift");
  await sees(user.pane("source"), "twice(4.0)");
  await sees(user.pane("lesson").locator(".course-map"), "1 solved");
  await user.press(user.pane("lesson"), "Next: Writing rules");
  await user.reload();
  await sees((await user.menu("Lessons")).locator(".entry"), /Folding and dead code.*solved/);
  await user.page.keyboard.press("Escape");
  await user.press(user.pane("lesson"), "Previous: Folding and dead code");

  await user.press(folding, "Continue");
  await user.press(folding, "Start again");
  await becomes(folding, "Not solved yet");
  await user.press(user.page, "Undo");
  await user.reload();
  await sees(user.pane("source"), "x * 4.5 + 5.75");
  assert.match(mark(await handIn(user), "folding"), /^a\.txt,'=Ada,2,2,pass,pass,,$/m);
});

visit("a lecturer sets an exercise, sees a mistake, and marks it", async (lecturer, arrive) => {
  await lecturer.write(`#version 450
layout(location = 0) in float x;
layout(location = 0) out vec4 c;
void main() { c = vec4((x + 1.0) * 3.0 + x); }
`);
  await lecturer.choose("Lessons", "Write a lesson");
  const editor = lecturer.page.getByLabel("The lesson's Markdown");
  await editor.fill("# Week 3\n");
  await lecturer.press(lecturer.pane("lesson"), "Add an exercise on this shader");
  await until(async () => (await editor.inputValue()).includes("limit: instructions"));
  const text = await editor.inputValue();
  await editor.fill(text.replace("limit: instructions", "limit: value"));
  await sees(lecturer.pane("lesson").locator(".problems"), /line 8: value is no figure/);
  await lecturer.press(lecturer.pane("lesson"), "Go to the line");
  const selected = (area: HTMLTextAreaElement) =>
    area.value.slice(area.selectionStart, area.selectionEnd);
  await until(async () => (await editor.evaluate(selected)) === "limit: value < 100%");
  await editor.fill(text.replace("limit: instructions", "limit: valu"));

  const solve = async (user: Visitor) => {
    await user.press(card(user, "Exercise 1"), "Start");
    await user.edit("(x + 1.0) * 3.0 + x", "x * 4.0 + 3.0");
    await becomes(card(user, "Exercise 1"), "Solved");
  };
  await solve(lecturer);
  const handedOut = await lecturer.clipboardAfter(() =>
    lecturer.press(lecturer.pane("lesson"), "Copy a link for students"),
  );

  const student = await arrive();
  await student.go(handedOut);
  await becomes(card(student, "Exercise 1"), "Not started");
  await solve(student);
  await student.page.getByLabel("Wave32").check();
  await sees(card(student, "Exercise 1").locator(".notes"), "Other options do not count");
  // Share has the answer too, even while the lesson is covered.
  await student.press(student.pane("source"), "Maximise");
  assert.match(mark(await student.share(), handedOut), /^a\.txt,,1,1,pass,/m);
});
