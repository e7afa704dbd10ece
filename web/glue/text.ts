// Comparing two texts, for the editor and for the history.

/** The least part of the old text to replace, and where its replacement ends in the new one. */
export function changedRange(old: string, text: string): { from: number; to: number; end: number } {
  const shorter = Math.min(old.length, text.length);
  let from = 0;
  while (from < shorter && old.charCodeAt(from) === text.charCodeAt(from)) from++;

  let to = old.length;
  let end = text.length;
  while (to > from && end > from && old.charCodeAt(to - 1) === text.charCodeAt(end - 1)) {
    to--;
    end--;
  }
  return { from, to, end };
}
