//! The rough shape of C-like text: tokens, brackets and statements. It need not be valid in any
//! language.

use std::ops::Range;

use crate::edit::Edit;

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

/// Of the token, comment or space at the start of `rest`, whose first character is `first`.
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
        outline.read_tokens(range);
        outline.split(0..outline.tokens.len(), 0);
        outline
    }

    fn read_tokens(&mut self, range: Range<usize>) {
        let mut open_brackets = Vec::new();
        let mut at = range.start;
        while let Some(first) = self.text[at..range.end].chars().next() {
            let rest = &self.text[at..range.end];
            let bytes = at..at + token_length(rest, first);
            at = bytes.end;
            if rest.starts_with("//") || rest.starts_with("/*") {
                self.comments.push(bytes);
                continue;
            }
            if first.is_whitespace() {
                continue;
            }
            let index = self.tokens.len();
            self.tokens.push(bytes);
            self.partners.push(index);
            if matches!(first, '(' | '[' | '{') {
                open_brackets.push(index);
            } else if matches!(first, ')' | ']' | '}')
                && let Some(opening) = open_brackets.pop()
            {
                self.partners[opening] = index;
            }
        }
    }

    /// The declarations that are inside no braces.
    pub fn top_level(&self) -> &[Tokens] {
        self.blocks.last().map_or(&[], Vec::as_slice)
    }

    /// Empty past the end.
    pub fn token(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |bytes| &self.text[bytes.clone()])
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.token(index).starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    /// Whether a dot comes before it, so that it names no variable.
    pub fn is_field(&self, index: usize) -> bool {
        index > 0 && self.token(index - 1) == "."
    }

    pub fn has_token(&self, mut tokens: Tokens, wanted: &str) -> bool {
        tokens.any(|at| self.token(at) == wanted)
    }

    pub fn bytes(&self, tokens: &Tokens) -> Range<usize> {
        self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end
    }

    pub fn source(&self, tokens: &Tokens) -> &'a str {
        &self.text[self.bytes(tokens)]
    }

    /// The tokens of a range that are inside none of its brackets; a pair of brackets gives its
    /// opening one.
    pub fn outermost(&self, tokens: Tokens) -> impl Iterator<Item = usize> {
        let after = |&at: &usize| self.partners.get(at).map(|partner| partner + 1);
        std::iter::successors(Some(tokens.start), after).take_while(move |&at| at < tokens.end)
    }

    pub fn find_outermost(&self, tokens: Tokens, wanted: &str) -> Option<usize> {
        self.outermost(tokens).find(|&at| self.token(at) == wanted)
    }

    /// What the commas separate in the brackets that open at `open`.
    pub fn arguments(&self, open: usize) -> Vec<Tokens> {
        let close = self.partners[open];
        let commas = self.outermost(open + 1..close).filter(|&at| self.token(at) == ",");
        let mut arguments = Vec::new();
        let mut start = open + 1;
        for end in commas.chain([close]) {
            if start < end {
                arguments.push(start..end);
            }
            start = end + 1;
        }
        arguments
    }

    /// The edit that leaves just `kept` of `whole`.
    pub fn keep(&self, whole: &Tokens, kept: &Tokens) -> Edit {
        let cuts = [whole.start..kept.start, kept.end..whole.end];
        Edit::removing(cuts.iter().filter(|cut| !cut.is_empty()).map(|cut| self.bytes(cut)))
    }

    /// Adds the statements of `tokens` as a block, after those of the blocks inside them.
    fn split(&mut self, tokens: Tokens, depth: usize) {
        let mut statements = Vec::new();
        let mut start = tokens.start;
        let outermost: Vec<usize> = self.outermost(tokens).collect();
        for at in outermost {
            let end = self.partners[at] + 1;
            if self.token(at) == "{" && depth < MAX_DEPTH {
                self.split(at + 1..end - 1, depth + 1);
            }
            if self.ends_statement(start, at) {
                statements.push(start..end);
                start = end;
            }
        }
        self.blocks.push(statements);
    }

    /// Whether the statement that begins at `start` ends with the token or the brackets at `at`.
    fn ends_statement(&self, start: usize, at: usize) -> bool {
        let next = self.token(self.partners[at] + 1);
        match self.token(at) {
            _ if next == "else" => false,
            // A structure or block may have a name after it, and a `do` has its `while`.
            "{" => next != ";" && self.token(start) != "do" && !self.has_instance_name(start, at),
            ":" => matches!(self.token(start), "case" | "default"),
            token => token == ";" || token.starts_with('#'),
        }
    }

    /// Whether the braces at `brace` are like those of `uniform Block { .. } name;`.
    fn has_instance_name(&self, start: usize, brace: usize) -> bool {
        let is_qualifier =
            |at| matches!(self.token(at), "uniform" | "buffer" | "struct" | "in" | "out");
        // A function's parameters have `in` and `out` too.
        let is_block = (start..brace).any(is_qualifier) && self.token(brace - 1) != ")";
        let name = self.partners[brace] + 1;
        is_block && self.is_name(name) && matches!(self.token(name + 1), ";" | "[")
    }
}
