// How far the user is through the course, and which workspace holds each lesson's answers. The
// answers themselves are in those workspaces, so nothing here is the only copy of any work.

const PREFIX = "shaderscope:lesson:";

export interface Progress {
  workspace: string;
  solved: number;
  total: number;
}

/** `undefined` for a lesson that was never tried, or if storage is blocked. */
export function progressOf(lesson: string): Progress | undefined {
  try {
    return (JSON.parse(localStorage.getItem(PREFIX + lesson) ?? "null") as Progress) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keepProgress(lesson: string, progress: Progress): void {
  try {
    localStorage.setItem(PREFIX + lesson, JSON.stringify(progress));
  } catch {
    // The page already warns of storage that is full or blocked.
  }
}

/** Such as `1 of 3`; empty for a lesson that was never tried. */
export function describeProgress(lesson: string): string {
  const progress = progressOf(lesson);
  if (!progress) return "";
  return progress.solved === progress.total
    ? "✓ solved"
    : `${progress.solved} of ${progress.total}`;
}

export function workspaceOfLesson(lesson: string): string | undefined {
  return progressOf(lesson)?.workspace;
}
