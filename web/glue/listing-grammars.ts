// The editor's colouring for the languages that the output panes list.

import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";

const COMMENT = { regex: /(;|\/\/).*|\/\*.*?\*\//, token: "comment" };
const VALUE = { regex: /%\w+/, token: "propertyName" };
const NUMBER = {
  regex: /-?(0x[\da-f]+|\d+\.?\d*(e[-+]?\d+)?)\b/i,
  token: "number",
};
/** It keeps the other rules from matching in the middle of a word. */
const WORD = { regex: /\w+/, token: null };

const GCN_OPCODE = {
  regex: /(([svp]|ds|lds|t?buffer|image|flat|global|scratch)_\w+|exp(ort)?)\b/,
  token: "operatorKeyword",
};
const GCN_REGISTER = {
  regex: /([sv]|ttmp)(\d+\b|\[[\d:-]+\])|(vcc|exec)(_lo|_hi)?\b|(scc|m0|null|off)\b/,
  token: "propertyName",
};

export const spirv = simpleMode({
  start: [
    COMMENT,
    { regex: /"(?:[^\\"]|\\.)*"?/, token: "string" },
    VALUE,
    { regex: /Op[A-Z]\w*/, token: "keyword" },
    NUMBER,
    WORD,
  ],
});

export const nir = simpleMode({
  start: [
    { regex: /\/\/.*/, token: "comment" },
    VALUE,
    { regex: /\d+(x\d+)?(?=\s+%\w+ =)/, token: "typeName" },
    { regex: /(= )([a-z]\w*)/, token: ["operator", "operatorKeyword"] },
    { regex: /@[a-z]\w*/, token: "operatorKeyword" },
    {
      regex: /(if|else|loop|block|impl|break|continue|return|decl_\w+)\b/,
      token: "keyword",
    },
    { regex: /b\d+\b/, token: "labelName" },
    NUMBER,
    WORD,
  ],
});

export const aco = simpleMode({
  start: [
    COMMENT,
    VALUE,
    { regex: /l?[sv]\d+b?(?=:)/, token: "typeName" },
    GCN_OPCODE,
    GCN_REGISTER,
    { regex: /BB\d+/, token: "labelName" },
    NUMBER,
    WORD,
  ],
});

/** Both families: GCN's words are in lower case, and R600's in upper case. */
export const isa = simpleMode({
  start: [
    COMMENT,
    { regex: /[\w.]+:(?=\s*$)|BB\d+/, token: "labelName" },
    { regex: /\s*\.[a-z]\w+/, token: "keyword", sol: true },
    GCN_OPCODE,
    GCN_REGISTER,
    {
      regex: /([RT]\d+|P[VS]|KC\d\[\d+\]|Param\d+)(?!\w)(\.[xyzw01_]+)?/,
      token: "propertyName",
    },
    { regex: /[A-Z][A-Z\d_]+(?![\w:[])/, token: "operatorKeyword" },
    NUMBER,
    WORD,
  ],
});
