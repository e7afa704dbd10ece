// The body of the lesson pane: the text with a card for each exercise, handing in, and the way on.
// It is fetched when the first lesson opens.

import { type Fence, render } from "../markdown.ts";
import { Card, stateOf } from "./card.ts";
import { courseMap, neighbours, recordProgress } from "./course.ts";
import { button, make, withCode } from "../elements.ts";
import type { Act, Board, State } from "./types.ts";

class LessonPane {
  private readonly problems = make("ul", "problems");
  private readonly map = make("nav", "course-map");
  private readonly article = make("div", "article");
  private readonly tally = make("p", "");
  private readonly student = make("input", "");
  private readonly handIn = make("section", "hand-in");
  private readonly onwards = make("nav", "onwards");
  private markdown: string | undefined;
  private cards: Card[] = [];

  constructor(
    root: Element,
    private readonly act: Act,
  ) {
    this.map.ariaLabel = "The course";
    this.onwards.ariaLabel = "Other lessons";
    Object.assign(this.student, { type: "text", placeholder: "Your name", ariaLabel: "Your name" });
    this.student.addEventListener("input", () => act("sign", this.student.value));
    const copy = button("Copy a link to hand in", () => act("copy_link"));
    const save = button("Save as a file", () => act("save_link"));
    this.handIn.append(this.tally, make("div", "buttons", this.student, copy, save));
    root.replaceChildren(this.problems, this.map, this.article, this.handIn, this.onwards);
  }

  draw(state: State, board: Board | undefined): void {
    if (state.markdown !== this.markdown) this.drawText(state.markdown);
    // Two exercises may have one title, which is a mistake that the second's card tells of.
    const unused = [...(board?.cards ?? [])];
    for (const card of this.cards) {
      const index = unused.findIndex(({ title }) => title === card.title);
      const [content] = index < 0 ? [] : unused.splice(index, 1);
      card.draw(content, state.open === card.title);
    }
    this.drawProblems(state, board);

    const solved = board?.cards.filter((card) => stateOf(card) === "pass").length ?? 0;
    this.handIn.hidden = this.cards.length === 0 || state.isEditing;
    this.tally.textContent = `${solved} of ${this.cards.length} solved. One link holds all your answers to this lesson.`;
    if (document.activeElement !== this.student) this.student.value = state.student;

    if (board) recordProgress(board);
    replaceIfChanged(this.map, courseMap(state, this.act));
    replaceIfChanged(this.onwards, neighbours(state, this.act));
  }

  private drawText(markdown: string): void {
    this.markdown = markdown;
    this.cards = [];
    const follow = (commands: string) => this.act("follow", commands);
    render(this.article, markdown, follow, (fence) => this.standIn(fence));
  }

  /** What takes the place of an exercise's blocks. Its files show in the editor instead. */
  private standIn({ kind, name, line, isAtMargin }: Fence): Node | undefined {
    if (kind !== "exercise" && !(kind === "file" && name)) return undefined;
    if (!isAtMargin) {
      const message = `line ${line}: this block must not be inside a list or a quotation`;
      return make("p", "problem", message);
    }
    if (kind === "file") return new DocumentFragment();
    const card = new Card(name, this.act);
    this.cards.push(card);
    return card.root;
  }

  /** The author sees all mistakes right below the editor, wherever their cards are. */
  private drawProblems({ isEditing }: State, board: Board | undefined): void {
    const ofCards = (board?.cards ?? []).map((card) => ("problem" in card ? card.problem : null));
    const all = [board?.problem, ...(isEditing ? ofCards : [])].filter((text) => text != null);
    this.problems.replaceChildren(...all.map((text) => problemItem(text)));
    this.problems.hidden = all.length === 0;
  }
}

/** While the lesson's editor is open, a button selects the line, which has no number there. */
function problemItem(text: string): HTMLElement {
  const item = make("li", "problem", ...withCode(text), " ");
  const editor = document.querySelector<HTMLTextAreaElement>("textarea.markdown");
  const line = Number(/^line (\d+)/.exec(text)?.[1]);
  if (!editor || !line) return item;
  const select = () => {
    const lines = editor.value.split("\n", line);
    const end = lines.join("\n").length;
    editor.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
    editor.focus();
    const lineHeight = parseFloat(getComputedStyle(editor).lineHeight);
    editor.scrollTop = line * lineHeight - editor.clientHeight / 2;
  };
  item.append(button("Go to the line", select));
  return item;
}

/** A button that is replaced while it is being pressed loses the click. */
function replaceIfChanged(root: HTMLElement, children: Node[]): void {
  const isKept = (child: Node, index: number) => child.isEqualNode(root.childNodes[index] ?? null);
  const isSame = children.length === root.childNodes.length && children.every(isKept);
  if (!isSame) root.replaceChildren(...children);
  root.hidden = children.length === 0;
}

const panes = new WeakMap<Element, LessonPane>();

/** `state` and `board` are JSON. The board is empty until the worker has answered. */
export function show(root: Element, state: string, board: string, act: Act): void {
  // The page may have turned to another workspace while this module loaded.
  if (!root.isConnected) return;
  const pane = panes.get(root) ?? new LessonPane(root, act);
  panes.set(root, pane);
  pane.draw(JSON.parse(state) as State, board ? (JSON.parse(board) as Board) : undefined);
}
