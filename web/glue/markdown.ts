// Markdown as elements. A lesson may come from anyone's link, so its HTML stays text and its images
// are not fetched.

import MarkdownIt from "markdown-it";

/** A link with this scheme holds commands for the page. */
const SCRIPT_SCHEME = "do:";
/** Deeper quotes and lists are flattened, since laying them out is recursive. */
const DEEPEST = 24;

const parser = new MarkdownIt({ html: false });
// Addresses are checked below, and commands must not be escaped as a URL would be.
parser.normalizeLink = (address) => address;
parser.validateLink = () => true;

type Token = ReturnType<typeof parser.parse>[number];
type Follow = (commands: string) => void;

/** A fenced block, such as one that opens with `exercise Title`. */
export interface Fence {
  kind: string;
  name: string;
  /** From 1. */
  line: number;
  /** It is in no list and no quotation. */
  isAtMargin: boolean;
}

function fenceOf({ info, map, level }: Token): Fence {
  const [kind = ""] = info.trim().split(/[ \t]/, 1);
  const name = info.trim().slice(kind.length).trim();
  return { kind, name, line: (map?.[0] ?? 0) + 1, isAtMargin: level === 0 };
}

/**
 * An address without `<` and `>` around it must write a space as `%20`. Unlike
 * `decodeURIComponent`, this leaves a stray `%` alone, as in `find=%phi`.
 */
function percentDecoded(text: string): string {
  const query = `text=${text.replace(/[&+]/g, encodeURIComponent)}`;
  return new URLSearchParams(query).get("text") ?? "";
}

function link(address: string, follow: Follow): HTMLElement | undefined {
  const anchor = document.createElement("a");
  if (/^https?:\/\//.test(address)) {
    return Object.assign(anchor, { href: address, target: "_blank", rel: "noopener noreferrer" });
  }
  if (!address.startsWith(SCRIPT_SCHEME)) return undefined;
  const commands = percentDecoded(address.slice(SCRIPT_SCHEME.length));
  anchor.dataset.script = commands;
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    follow(commands);
  });
  // Unlike a button, an anchor can break across lines.
  return Object.assign(anchor, { href: "./", role: "button", className: "action" });
}

/** `undefined` for a token that gives only its text. */
function element(token: Token, follow: Follow): HTMLElement | undefined {
  if (token.type === "link_open") return link(String(token.attrGet("href") ?? ""), follow);
  if (token.type === "heading_open")
    return document.createElement(token.tag === "h1" ? "h3" : "h4");
  if (token.block && token.tag === "code") return document.createElement("pre");
  if (!token.tag || token.hidden || token.type === "image" || token.type === "softbreak")
    return undefined;
  const made = document.createElement(token.tag);
  // A table cell's alignment. The security policy allows no style attribute.
  const alignment = /text-align:(\w+)/.exec(String(token.attrGet("style") ?? ""))?.[1];
  if (alignment) made.style.textAlign = alignment;
  return made;
}

/** `standIn` may give something to show in place of a fenced block. */
export function render(
  root: Element,
  markdown: string,
  follow: Follow,
  standIn?: (fence: Fence) => Node | undefined,
): void {
  root.replaceChildren();
  const parents = [root];
  const tokens = parser
    .parse(markdown, {})
    .flatMap((token) => (token.type === "inline" ? (token.children ?? []) : token));
  for (const token of tokens) {
    if (token.nesting < 0) {
      parents.pop();
      continue;
    }
    const parent = parents.at(-1) ?? root;
    const replacement = token.type === "fence" ? standIn?.(fenceOf(token)) : undefined;
    if (replacement) {
      parent.append(replacement);
      continue;
    }
    const made = parents.length < DEEPEST ? element(token, follow) : undefined;
    if (made) parent.append(made);
    if (token.nesting > 0) parents.push(made ?? parent);
    else (made ?? parent).append(token.type === "softbreak" ? " " : token.content);
  }
}
