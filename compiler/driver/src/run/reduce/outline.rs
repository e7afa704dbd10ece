//! The rough shape of C-like text: tokens, brackets and statements. It need not be valid in any language.

use std::ops::Range;

/// A range of tokens.
pub type Tokens = Range<usize>;

/// Deeper blocks are taken as single statements, which bounds the recursion.
const MAX_DEPTH: usize = 64;
const OPERATOR_CHARACTERS: &str = "+-*/%<>=!&|^";

pub struct Outline<'a> {
    pub text: &'a str,
    /// The bytes of each token. A preprocessor line is one token, and comments are none.
    pub tokens: Vec<Range<usize>>,
    pub comments: Vec<Range<usize>>,
    /// For an opening bracket, the one that closes it; for any other token, itself.
    pub partners: Vec<usize>,
    /// The statements of each pair of braces, and last those of the whole text.
    pub blocks: Vec<Vec<Tokens>>,
}

fn token_length(rest: &str, first: char) -> usize {
    let until = |stop: &dyn Fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
    match first {
        _ if first == '#' || rest.starts_with("//") => until(&|c| c == '\n' || c == '\r'),
        _ if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
        _ if first.is_ascii_digit() => until(&|c| !c.is_alphanumeric() && c != '.'),
        _ if first.is_alphabetic() || first == '_' => until(&|c| !c.is_alphanumeric() && c != '_'),
        _ if OPERATOR_CHARACTERS.contains(first) => until(&|c| !OPERATOR_CHARACTERS.contains(c)),
        _ => first.len_utf8(),
    }
}

impl<'a> Outline<'a> {
    /// Of the part `range` of `text`.
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        let mut outline = Self {
            text,
            tokens: Vec::new(),
            comments: Vec::new(),
            partners: Vec::new(),
            blocks: Vec::new(),
        };
        let (mut at, mut open) = (range.start, Vec::new());
        while let Some(first) = text[at..range.end].chars().next() {
            let bytes = at..at + token_length(&text[at..range.end], first);
            at = bytes.end;
            if text[bytes.clone()].starts_with("//") || text[bytes.clone()].starts_with("/*") {
                outline.comments.push(bytes);
            } else if !first.is_whitespace() {
                let index = outline.tokens.len();
                outline.tokens.push(bytes);
                outline.partners.push(index);
                match first {
                    '(' | '[' | '{' => open.push(index),
                    ')' | ']' | '}' => {
                        open.pop().into_iter().for_each(|opening| outline.partners[opening] = index)
                    }
                    _ => {}
                }
            }
        }
        outline.split(0..outline.tokens.len(), 0);
        outline
    }

    /// Empty past the end.
    pub fn token(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |bytes| &self.text[bytes.clone()])
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.token(index).starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    pub fn bytes(&self, tokens: &Tokens) -> Range<usize> {
        self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end
    }

    pub fn source(&self, tokens: &Tokens) -> &'a str {
        &self.text[self.bytes(tokens)]
    }

    /// The tokens of a range that are inside none of its brackets; a pair of brackets gives its opening one.
    pub fn outermost(&self, tokens: Tokens) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tokens.start), |&at| {
            self.partners.get(at).map(|partner| partner + 1)
        })
        .take_while(move |&at| at < tokens.end)
    }

    /// What the commas separate in the brackets that open at `open`.
    pub fn arguments(&self, open: usize) -> Vec<Tokens> {
        let close = self.partners[open];
        let commas = self.outermost(open + 1..close).filter(|&at| self.token(at) == ",");
        let stops: Vec<_> = std::iter::once(open).chain(commas).chain([close]).collect();
        stops
            .windows(2)
            .map(|pair| pair[0] + 1..pair[1])
            .filter(|argument| !argument.is_empty())
            .collect()
    }

    fn split(&mut self, tokens: Tokens, depth: usize) {
        let (mut statements, mut start) = (Vec::new(), tokens.start);
        for at in self.outermost(tokens).collect::<Vec<_>>() {
            let end = self.partners[at] + 1;
            if self.token(at) == "{" && depth < MAX_DEPTH {
                self.split(at + 1..end - 1, depth + 1);
            }
            let is_last = match self.token(at) {
                // A structure or block may have a name after it, and a `do` has its `while`.
                "{" => {
                    self.token(end) != ";"
                        && self.token(start) != "do"
                        && !self.names_block(start, at)
                }
                ":" => matches!(self.token(start), "case" | "default"),
                token => token == ";" || token.starts_with('#'),
            };
            if is_last && self.token(end) != "else" {
                statements.push(start..end);
                start = end;
            }
        }
        self.blocks.push(statements);
    }

    fn names_block(&self, start: usize, brace: usize) -> bool {
        (start..brace)
            .any(|at| matches!(self.token(at), "uniform" | "buffer" | "struct" | "in" | "out"))
            && self.token(brace - 1) != ")"
            && self.is_name(self.partners[brace] + 1)
            && matches!(self.token(self.partners[brace] + 2), ";" | "[")
    }
}
