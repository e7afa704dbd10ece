// Syntax colouring for the editor. The compiler does the real parsing.

import { StreamLanguage, syntaxHighlighting, type StreamParser } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import type { Extension } from "@codemirror/state";
import { tagHighlighter, tags } from "@lezer/highlight";

function words(list: string): Record<string, boolean> {
  return Object.fromEntries(list.split(/\s+/).map((word) => [word, true]));
}

const TYPE_PATTERNS = [
  /void|bool|u?int(\d+_t)?|float(\d+_t)?|double|[iuf]\d\d/,
  /([biudf]\d*)?(vec\d|mat\d(x\d)?)[fiuh]?/,
  /atomic(_uint)?|array/,
  /[iu]?(sampler|image|subpassInput)\w*/,
  /[iu]?texture(\dD|Cube|Buffer|_)\w*/,
];
const TYPE = new RegExp(`^(${TYPE_PATTERNS.map((pattern) => pattern.source).join("|")})$`);

const KEYWORDS = `if else for while do switch case default break continue return discard struct
  const in out inout uniform buffer shared layout attribute varying flat smooth noperspective
  centroid sample patch precise invariant precision highp mediump lowp readonly writeonly coherent
  volatile restrict fn let var loop continuing override`;

function directive(stream: { eatWhile(pattern: RegExp): boolean }): string {
  stream.eatWhile(/\w/);
  return "meta";
}

function likeC(name: string, keywords: string, type: RegExp, builtIn: RegExp) {
  return clike({
    name,
    keywords: words(keywords),
    atoms: words("true false"),
    types: (word: string) => type.test(word),
    builtin: (word: string) => builtIn.test(word),
    hooks: { "#": directive },
  });
}

/** The classes are those of the listings' tokens, so one palette serves both. */
const colours = syntaxHighlighting(
  tagHighlighter([
    { tag: [tags.keyword, tags.meta], class: "t-keyword" },
    { tag: tags.typeName, class: "t-type" },
    { tag: [tags.number, tags.atom, tags.string], class: "t-constant" },
    {
      tag: [tags.standard(tags.variableName), tags.propertyName],
      class: "t-value",
    },
    { tag: tags.operatorKeyword, class: "t-opcode" },
    { tag: tags.labelName, class: "t-block" },
    { tag: tags.comment, class: "t-comment" },
  ]),
);

const define = (parser: StreamParser<unknown>): Extension => [
  StreamLanguage.define(parser),
  colours,
];

/** GLSL, WGSL and the shaders in a .shader_test. */
export const SHADING = define(likeC("shading", KEYWORDS, TYPE, /^gl_/));

/** `grammar_of` in web/page/src/panes/source.rs has the same. */
export type Grammar = "shading" | "hlsl" | "spirv" | "nir" | "aco" | "isa";

const loaded: Partial<Record<Grammar, Extension>> = { shading: SHADING };

async function load(grammar: Grammar): Promise<Extension> {
  if (grammar === "shading") return SHADING;
  if (grammar !== "hlsl") return define((await import("./listing-grammars.ts"))[grammar]);
  const hlsl = await import("./hlsl-grammar.ts");
  return define(likeC("hlsl", hlsl.KEYWORDS, hlsl.TYPE, hlsl.BUILT_IN));
}

/** The other grammars are fetched when first needed. Until `onLoad` is called, GLSL's stands in. */
export function colouring(grammar: Grammar, onLoad: () => void): Extension {
  const known = loaded[grammar];
  if (known) return known;
  load(grammar).then(
    (extension) => {
      loaded[grammar] ??= extension;
      onLoad();
    },
    // Without the network, the text can do with the colours that it has.
    () => undefined,
  );
  return SHADING;
}
