//! Refuses WGSL whose syntax tree would be deep or very long, before naga sees it.
//!
//! naga walks expressions, `else if` ladders and the uses between declarations by recursion, and
//! limits only brackets. This scan overestimates the tree's height: every operator, `else` and
//! bracket of an item adds to it.

use std::ops::Range;

use core_source::{Diagnostic, FileId, Span};

use crate::tokens::tokens;

const MAX_DEPTH: usize = 400;
/// naga needs more stack for a statement than for an operator.
const LEVELS_OF_ELSE: usize = 3;
const MAX_DECLARATIONS: usize = 2000;
/// naga's time for a function grows with the square of its length.
const MAX_TOKENS: usize = 250_000;

/// The inside of a pair of brackets: items between commas, or statements.
#[derive(Default)]
struct Group {
    /// The height of the tallest item that has ended.
    tallest_item: usize,
    /// The levels that the current item has of its own.
    own_levels: usize,
    /// The height of the tallest group in the current item.
    tallest_inner: usize,
}

impl Group {
    fn height(&self) -> usize {
        self.tallest_item.max(self.own_levels + self.tallest_inner)
    }

    fn end_item(&mut self) {
        *self = Group { tallest_item: self.height(), ..Group::default() };
    }
}

#[derive(Default)]
struct Scan {
    group: Group,
    /// The groups around `group`, the outermost first.
    outer: Vec<Group>,
    declarations: usize,
    tokens: usize,
}

impl Scan {
    fn count(&mut self, token: &str, next: &str) {
        self.tokens += 1;
        match token {
            "(" | "[" | "{" => self.outer.push(std::mem::take(&mut self.group)),
            ")" => self.close_group(),
            "]" => {
                self.close_group();
                // Indices chain, as in `a[1][2]`.
                self.group.own_levels += 1;
            }
            "}" => {
                self.close_group();
                if next != "else" {
                    self.group.end_item();
                }
            }
            "," | ";" => self.group.end_item(),
            // A decimal point.
            "." if next.starts_with(|first: char| first.is_ascii_digit()) => {}
            "." | "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "<" | ">" => {
                self.group.own_levels += 1;
            }
            "else" => self.group.own_levels += LEVELS_OF_ELSE,
            "fn" | "struct" | "alias" | "const" | "override" | "var" if self.outer.is_empty() => {
                self.declarations += 1;
            }
            _ => {}
        }
    }

    fn close_group(&mut self) {
        let height = self.group.height() + 1;
        self.group = self.outer.pop().unwrap_or_default();
        self.group.tallest_inner = self.group.tallest_inner.max(height);
    }

    /// What is past its limit by now.
    fn excess(&self) -> Option<String> {
        if self.outer.len() + self.group.height() > MAX_DEPTH {
            Some(format!("this nests or chains deeper than the limit of {MAX_DEPTH} levels"))
        } else if self.declarations > MAX_DECLARATIONS {
            Some(format!("there are more than the limit of {MAX_DECLARATIONS} global declarations"))
        } else if self.tokens > MAX_TOKENS {
            Some(format!("there are more than the limit of {MAX_TOKENS} tokens"))
        } else {
            None
        }
    }
}

/// Fails at the token that passes a limit.
pub fn check(text: &str, file: FileId) -> Result<(), Diagnostic> {
    let mut scan = Scan::default();
    let mut tokens = tokens(text).peekable();
    while let Some(token) = tokens.next() {
        let next = tokens.peek().map_or("", |next| next.text);
        scan.count(token.text, next);
        if let Some(message) = scan.excess() {
            return Err(Diagnostic::error(message).at(Span::new(file, token.range())));
        }
    }
    Ok(())
}

/// The first of the opening brackets that have the most others around them.
pub fn deepest_bracket(text: &str) -> Range<usize> {
    let mut depth = 0;
    let mut greatest_depth = 0;
    let mut deepest = 0..0;
    for token in tokens(text) {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if depth > greatest_depth {
            greatest_depth = depth;
            deepest = token.range();
        }
    }
    deepest
}
