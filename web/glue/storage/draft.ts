// How a draft changes. Each function gives a new one, so a draft that is being written stays as it
// is.

import { type Draft, type Entry, newId, type Version } from "./database.ts";

/** More would be dropped from the history as soon as they were written. */
const MOST_EARLIER = 19;

/** The JSON of a workspace's three parts. */
export interface Parts {
  work: string;
  view: string;
  log?: string;
}

/** The fields of the work's JSON that are read here. Any may have been left out. */
interface Work {
  sources?: { name?: string; content?: { text?: string } }[];
  lesson?: { markdown?: string } | null;
  note?: string;
}

/** The name and the text of each source in the JSON of some work. */
export function sourcesOf(work = "{}"): [string, string][] {
  const { sources = [] } = JSON.parse(work) as Work;
  return sources.map(({ name = "", content }) => [name, content?.text ?? ""]);
}

/** What the user wrote besides the sources. */
export function wordsOf(work = "{}"): { lesson?: string; note?: string } {
  const { lesson, note } = JSON.parse(work) as Work;
  return { lesson: lesson?.markdown, note };
}

export function create(
  known: Partial<Entry> & Pick<Entry, "name" | "summary">,
  { work, view, log }: Parts,
): Draft {
  const writer = newId();
  const time = Date.now();
  const entry = {
    id: newId(),
    view,
    version: 0,
    stamp: { writer, count: 0 },
    used: time,
    isListed: true,
    isFromLink: false,
    ...known,
  };
  const present = { workspace: entry.id, number: 0, time, summary: entry.summary, work };
  const draft = { entry, writer, hasUnsavedWork: true, present, earlier: [], logs: {} };
  return withLog(draft, log);
}

export function withLog(draft: Draft, log: string | undefined): Draft {
  if (log === undefined) return { ...draft, present: { ...draft.present, logId: undefined } };
  const logId = newId();
  return { ...draft, present: { ...draft.present, logId }, logs: { ...draft.logs, [logId]: log } };
}

/** The present version goes into the history, and later changes go to a copy of it. */
export function withNewVersion(draft: Draft): Draft {
  const number = draft.present.number + 1;
  const earlier = [...draft.earlier, draft.present].slice(-MOST_EARLIER);
  return {
    ...draft,
    entry: { ...draft.entry, version: number },
    present: { ...draft.present, number },
    earlier,
  };
}

export function edited(draft: Draft, changes: Partial<Version>): Draft {
  const time = Date.now();
  const present = { ...draft.present, ...changes, time };
  const stamp = { writer: draft.writer, count: draft.entry.stamp.count + 1 };
  const entry = {
    ...draft.entry,
    summary: present.summary,
    stamp,
    used: time,
    edited: time,
    isListed: true,
  };
  return { ...draft, entry, present, hasUnsavedWork: true };
}

/** A workspace of its own with the same content, and no history. */
export function copy(draft: Draft, known: Partial<Entry> = {}): Draft {
  const { name, summary, view, edited, isFromLink } = draft.entry;
  const made = create(
    { name, summary, edited, isFromLink, ...known },
    { work: draft.present.work, view },
  );
  return { ...made, present: { ...made.present, logId: draft.present.logId }, logs: draft.logs };
}

/**
 * Without what has reached the database with `written`, which is this draft or an earlier state of
 * it.
 */
export function afterWriting(draft: Draft, written: Draft): Draft {
  const earlier = draft.earlier.filter((version) => version.number >= written.present.number);
  const logs = Object.fromEntries(
    Object.entries(draft.logs).filter(([id]) => !(id in written.logs)),
  );
  const hasUnsavedWork = draft.entry.stamp.count !== written.entry.stamp.count;
  return { ...draft, earlier, logs, hasUnsavedWork };
}
