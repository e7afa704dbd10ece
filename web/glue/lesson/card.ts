// One exercise: its task, what holds and what doesn't, and its buttons. A card keeps its elements
// while its verdict changes, so that the keyboard's focus and an opened hint stay.

import { render } from "../markdown.ts";
import { button, make, withCode } from "../elements.ts";
import type { Act, Exercise, Faulty, Verdict } from "./types.ts";

const BADGES = {
  checking: "Checking…",
  untried: "Not started",
  pass: "Solved",
  fail: "Not solved yet",
  unmarked: "Answered",
  faulty: "Has a mistake",
};
export type CardState = keyof typeof BADGES;

export function stateOf(content: Exercise | Faulty | undefined): CardState {
  if (!content) return "checking";
  if ("problem" in content) return "faulty";
  if (!content.verdict) return "checking";
  return content.isStarted ? content.verdict.grade : "untried";
}

function conditionItem({ goal, found, holds }: Verdict["conditions"][number]): HTMLElement {
  const [sign, meaning] =
    holds === null ? ["•", "Not checked"] : holds ? ["✓", "Holds"] : ["✗", "Does not hold"];
  const mark = Object.assign(make("span", "sign", sign), { role: "img", ariaLabel: meaning });
  const text = make("span", "", ...withCode(goal));
  if (found) text.append(make("small", "", ...withCode(found)));
  const item = make("li", "", mark, text);
  item.dataset.holds = String(holds);
  return item;
}

export class Card {
  readonly root = make("section", "exercise");
  private readonly badge = make("span", "badge");
  private readonly problem = make("p", "problem");
  private readonly task = make("div", "task");
  private readonly mayChange = make("p", "may-change");
  private readonly conditions = make("ul", "conditions");
  private readonly notes = make("div", "notes");
  private readonly hintText = make("div", "");
  private readonly hint = make("details", "hint", make("summary", "", "Hint"), this.hintText);
  private readonly enter = button("Start", () => this.enterOrLeave());
  private readonly pick = button("Answer with the selected line", () => this.act("pick"), "main");
  private readonly restart = button("Start again", () => this.ask("restart"));
  private exercise: Exercise | undefined;
  private isOpen = false;

  constructor(
    readonly title: string,
    private readonly act: Act,
  ) {
    this.root.dataset.exercise = title;
    this.badge.role = "status";
    this.root.append(
      make("div", "heading", make("h5", "", title), this.badge),
      this.problem,
      this.task,
      this.mayChange,
      this.conditions,
      this.notes,
      this.hint,
      make("div", "buttons", this.pick, this.enter, this.restart),
    );
  }

  /** `content` is `undefined` until the worker has read the lesson. */
  draw(content: Exercise | Faulty | undefined, isOpen: boolean): void {
    const state = stateOf(content);
    this.root.dataset.state = state;
    this.root.classList.toggle("open", isOpen);
    if (this.badge.textContent !== BADGES[state]) this.badge.textContent = BADGES[state];
    const problem = content && "problem" in content ? content.problem : "";
    this.problem.replaceChildren(...withCode(problem));
    this.problem.hidden = !problem;

    const exercise = content && "task" in content ? content : undefined;
    if (exercise?.task !== this.exercise?.task) this.drawMarkdown(this.task, exercise?.task);
    if (exercise?.hint !== this.exercise?.hint) this.drawMarkdown(this.hintText, exercise?.hint);
    this.exercise = exercise;
    this.isOpen = isOpen;
    this.hint.hidden = !exercise?.hint;
    this.mayChange.hidden = !exercise?.mayChange;
    this.mayChange.textContent = `You may change ${exercise?.mayChange}.`;

    // While an answer is being checked, the last verdict stays, dimmed.
    if (exercise?.verdict !== null) this.drawVerdict(exercise?.verdict);
    this.enter.hidden = !exercise && !isOpen;
    this.enter.textContent = isOpen ? "Put aside" : exercise?.isStarted ? "Continue" : "Start";
    this.enter.classList.toggle("main", !isOpen && state !== "pass");
    this.pick.hidden = !(isOpen && exercise?.isQuestion);
    this.restart.hidden = !(isOpen && exercise);
  }

  private drawVerdict(verdict: Verdict | undefined): void {
    this.conditions.replaceChildren(...(verdict?.conditions ?? []).map(conditionItem));
    const notes = (verdict?.notes ?? []).map((note) => make("p", "", ...withCode(note)));
    this.notes.replaceChildren(...notes);
  }

  /** A link in a card acts on the exercise's shader. */
  private drawMarkdown(root: Element, markdown = ""): void {
    render(root, markdown, (commands) => {
      if (!this.isOpen) this.ask("enter");
      this.act("follow_in_exercise", commands);
    });
  }

  private enterOrLeave(): void {
    if (this.isOpen) this.act("leave");
    else this.ask("enter");
  }

  private ask(action: "enter" | "restart"): void {
    if (this.exercise) this.act(action, this.title, this.exercise.original);
  }
}
