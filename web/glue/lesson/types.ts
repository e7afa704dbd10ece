// What the lesson pane is drawn from, and what it asks of the page.

/** From web/page/src/panes/lesson/mod.rs. */
export interface State {
  markdown: string;
  /** The title of the exercise that is in the editor. */
  open: string | null;
  student: string;
  isEditing: boolean;
  /** The lessons that ship, in reading order. */
  lessons: { name: string; title: string; isInCourse: boolean }[];
  /** Of the one that has this lesson's title. */
  index: number | null;
}

/** From web/worker/src/exercises.rs. */
export interface Board {
  /** The lesson's name, if it is one of the course, word for word. */
  shipped: string | null;
  problem: string | null;
  cards: (Exercise | Faulty)[];
}

export interface Faulty {
  title: string;
  problem: string;
}

export interface Exercise {
  title: string;
  task: string;
  hint: string;
  isQuestion: boolean;
  mayChange: string;
  /** A workspace's JSON. */
  original: string;
  isStarted: boolean;
  /** `null` while it is being checked. */
  verdict: Verdict | null;
}

export interface Verdict {
  grade: "pass" | "fail" | "unmarked";
  conditions: { goal: string; found: string; holds: boolean | null }[];
  notes: string[];
}

/** `Action` in web/page/src/panes/lesson/actions.rs. */
export type Action =
  | "follow"
  | "follow_in_exercise"
  | "enter"
  | "restart"
  | "leave"
  | "pick"
  | "sign"
  | "copy_link"
  | "save_link"
  | "open_lesson";

/** `text` is the action's commands, title or name. */
export type Act = (action: Action, text?: string, original?: string) => void;
