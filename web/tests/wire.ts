// Reads and writes links as docs/links.md describes them, without the product's own code.

import { deflateSync, inflateSync } from "node:zlib";

export function jsonOf(link: string): string {
  return String(
    inflateSync(Buffer.from(/(?:^|#)v1\.(.*)\.end/.exec(link)?.[1] ?? "", "base64url")),
  );
}

export function linkTo(home: string, workspace: object): string {
  return `${home}#v1.${deflateSync(JSON.stringify(workspace)).toString("base64url")}.end`;
}

export function source(name: string, text: string): object {
  return { name, content: { text } };
}

/** Each column is a list of panes, by kind or in full. */
export function columns(...all: (string | object)[][]): object[] {
  return all.map((panes) => ({
    panes: panes.map((pane) => (typeof pane === "string" ? { kind: pane } : pane)),
  }));
}

/** A small fragment shader with a word in it to tell it by. */
export function marked(word: string): string {
  return `void main() { gl_FragColor = vec4(1.0); } // ${word}`;
}
