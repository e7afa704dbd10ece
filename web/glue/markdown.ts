// Markdown as elements. A lesson may come from anyone's link, so its HTML stays text and its images are not fetched.

import { type Node, Parser } from "commonmark";

/** A link with this scheme holds commands for the page. */
const SCRIPT_SCHEME = "do:";
/** Deeper quotes and lists are flattened, since laying them out is recursive. */
const DEEPEST = 24;
const TAGS: Partial<Record<Node["type"], string>> = {
  paragraph: "p",
  html_block: "p",
  block_quote: "blockquote",
  code_block: "pre",
  code: "code",
  item: "li",
  emph: "em",
  strong: "strong",
  thematic_break: "hr",
};

type Follow = (commands: string) => void;

function link(address: string, follow: Follow): HTMLElement | undefined {
  const anchor = document.createElement("a");
  if (/^https?:\/\//.test(address)) return Object.assign(anchor, { href: address, target: "_blank", rel: "noopener noreferrer" });
  if (!address.startsWith(SCRIPT_SCHEME)) return undefined;
  // The parser has escaped the address for a URL.
  const commands = new URLSearchParams(`do=${address.slice(SCRIPT_SCHEME.length).replace(/[&+]/g, encodeURIComponent)}`).get("do") ?? "";
  anchor.dataset.script = commands;
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    follow(commands);
  });
  // Unlike a button, an anchor can break across lines.
  return Object.assign(anchor, { href: "./", role: "button", className: "action" });
}

function element(node: Node, follow: Follow): HTMLElement | undefined {
  if (node.type === "link") return link(node.destination ?? "", follow);
  if (node.type === "heading") return document.createElement(node.level === 1 ? "h3" : "h4");
  if (node.type === "list") return document.createElement(node.listType === "ordered" ? "ol" : "ul");
  const tag = TAGS[node.type];
  return tag ? document.createElement(tag) : undefined;
}

export function render(root: Element, markdown: string, follow: Follow): void {
  root.replaceChildren();
  const parents = [root];
  const walker = new Parser().parse(markdown).walker();
  for (let step = walker.next(); step; step = walker.next()) {
    if (!step.entering) {
      parents.pop();
      continue;
    }
    const parent = parents.at(-1) ?? root;
    const made = parents.length < DEEPEST ? element(step.node, follow) : undefined;
    if (made) parent.append(made);
    if (step.node.isContainer) parents.push(made ?? parent);
    else (made ?? parent).append(step.node.literal ?? " ");
  }
}
