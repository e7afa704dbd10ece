// Finding text in a pane that is not a listing. Highlights leave the document as Leptos made it.

const marked = new WeakMap<Element, Range[]>();

function matches(root: Element, needle: string): Range[] {
  const escaped = needle.replace(/[^\w\s]/g, "\\$&");
  const pattern = new RegExp(escaped, "gi");
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const ranges = [];
  while (walker.nextNode()) {
    for (const { index } of walker.currentNode.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + needle.length);
      ranges.push(range);
    }
  }
  return ranges;
}

/** Marks the matches and counts them, and scrolls to the one at `current`, which wraps round. */
export function markMatches(root: Element, needle: string, current: number): number {
  const ranges = needle ? matches(root, needle) : [];
  const highlight = CSS.highlights.get("found") ?? new Highlight();
  CSS.highlights.set("found", highlight);
  for (const range of marked.get(root) ?? []) highlight.delete(range);
  for (const range of ranges) highlight.add(range);
  marked.set(root, ranges);

  const shown = ranges.at(current % ranges.length);
  shown?.startContainer.parentElement?.scrollIntoView({ block: "nearest" });
  return ranges.length;
}
