/** The least part of the old text to replace, and where its replacement ends in the new one. */
export function changedRange(old: string, text: string): { from: number; to: number; end: number } {
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  while (head < shorter && old.charCodeAt(head) === text.charCodeAt(head)) head++;
  let tail = 0;
  while (head + tail < shorter && old.charCodeAt(old.length - 1 - tail) === text.charCodeAt(text.length - 1 - tail)) tail++;
  return { from: head, to: old.length - tail, end: text.length - tail };
}
