// Words for the rows of the Open menu.

import { changedRange } from "../text.ts";
import type { Version } from "./database.ts";
import { sourcesOf, wordsOf } from "./draft.ts";

const LONGEST_QUOTE = 100;

export function describeTime(time: number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  if (isToday) return date.toLocaleString(undefined, { timeStyle: "medium" });
  return date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

function firstLine(text = ""): string {
  return text.trim().split("\n", 1)[0]?.slice(0, LONGEST_QUOTE) || "none";
}

/** What tells a version from the next: its first line that differs, if it has the same files. */
export function describeVersion(version: Version, next: Version | undefined): string {
  if (version.logId !== next?.logId) {
    return `${version.summary}, ${version.logId ? "with its log" : "without a log"}`;
  }

  const sources = sourcesOf(version.work);
  const nextSources = sourcesOf(next?.work);
  const namesOf = (files: [string, string][]) => files.map(([name]) => name).join();
  if (namesOf(sources) !== namesOf(nextSources)) return version.summary;
  for (const [index, [name, text]] of sources.entries()) {
    const nextText = nextSources[index]?.[1] ?? "";
    if (text === nextText) continue;
    const number = text.slice(0, changedRange(text, nextText).from).split("\n").length;
    const line = text.split("\n", number).at(-1) ?? "";
    return `${name}:${number}  ${line.trim().slice(0, LONGEST_QUOTE)}`;
  }

  const words = wordsOf(version.work);
  const nextWords = wordsOf(next?.work);
  if (words.lesson !== nextWords.lesson) return `Lesson: ${firstLine(words.lesson)}`;
  if (words.note !== nextWords.note) return `Note: ${firstLine(words.note)}`;
  return "The same text, with other settings";
}
