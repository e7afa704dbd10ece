// The way through the lessons that ship, and the user's progress along it.

import { describeProgress, keepProgress, progressOf } from "../progress.ts";
import { current } from "../storage/session.ts";
import { stateOf } from "./card.ts";
import { button, make } from "../elements.ts";
import type { Act, Board, State } from "./types.ts";

/** Makes the open workspace the one that the Lessons menu goes back to, if it should be. */
export function recordProgress({ shipped, cards }: Board): void {
  const entry = current()?.entry;
  if (!shipped || !entry) return;
  const known = progressOf(shipped);
  const isKnown = known?.workspace === entry.id;
  const hasAnswers = cards.some((card) => "isStarted" in card && card.isStarted);
  // A link may hold somebody else's answers, or the user's own from another computer.
  const isOwn = !entry.isFromLink || (!known && entry.edited !== undefined);
  if (!isKnown && !(hasAnswers && isOwn)) return;

  const states = cards.map(stateOf);
  if (isKnown && states.includes("checking")) return;
  const solved = states.filter((state) => state === "pass").length;
  keepProgress(shipped, { workspace: entry.id, solved, total: cards.length });
}

/** A numbered button for each lesson of the course, above one of those. */
export function courseMap({ lessons, index }: State, act: Act): Node[] {
  if (index === null || !lessons[index]?.isInCourse) return [];
  const course = lessons.filter((lesson) => lesson.isInCourse);
  let solved = 0;
  const stops = course.map(({ name, title }, place) => {
    const progress = progressOf(name);
    const isSolved = progress !== undefined && progress.solved === progress.total;
    if (isSolved) solved++;
    const stop = button(String(place + 1), () => act("open_lesson", name));
    stop.title = [`${place + 1}. ${title}`, describeProgress(name)].filter(Boolean).join(": ");
    stop.ariaLabel = stop.title;
    stop.dataset.progress = isSolved ? "solved" : progress ? "begun" : "untried";
    if (place === index) stop.ariaCurrent = "step";
    return stop;
  });
  const summary = `Lesson ${index + 1} of ${course.length} · ${solved} solved`;
  return [make("small", "", summary), make("div", "stops", ...stops)];
}

export function neighbours({ lessons, index }: State, act: Act): Node[] {
  if (index === null) return [];
  const to = (word: string, lesson: State["lessons"][number] | undefined) =>
    lesson ? [button(`${word}: ${lesson.title}`, () => act("open_lesson", lesson.name))] : [];
  return [...to("Previous", lessons[index - 1]), ...to("Next", lessons[index + 1])];
}
