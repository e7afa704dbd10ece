// Finding text in a pane that is not a listing. Highlights leave the document as Leptos made it.

const marked = new WeakMap<Element, Range[]>();

function matches(root: Element, needle: string): Range[] {
  const pattern = new RegExp(needle.replace(/[^\w\s]/g, "\\$&"), "gi");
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
  marked.get(root)?.forEach((range) => highlight.delete(range));
  ranges.forEach((range) => highlight.add(range));
  marked.set(root, ranges);
  ranges.at(current % ranges.length)?.startContainer.parentElement?.scrollIntoView({ block: "nearest" });
  return ranges.length;
}
