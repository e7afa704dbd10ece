//! Refuses WGSL whose syntax tree would be deep or very long, before naga sees it.
//!
//! naga walks expressions, `else if` ladders and the uses between declarations by recursion, and limits only brackets.
//! This scan overestimates the tree's height: every operator, `else` and bracket of an item adds to it.

use std::ops::Range;

use super::tokens::tokens;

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
    tallest: usize,
    /// The levels that the current item has of its own, and the height of the tallest group in it.
    own: usize,
    inner: usize,
}

impl Group {
    fn height(&self) -> usize {
        self.tallest.max(self.own + self.inner)
    }

    fn end_item(&mut self) {
        *self = Group { tallest: self.height(), ..Group::default() };
    }
}

/// What is past a limit, and where.
pub fn excess(text: &str) -> Option<(String, Range<usize>)> {
    let (mut group, mut outer, mut declarations) = (Group::default(), Vec::new(), 0);
    let mut tokens = tokens(text).enumerate().peekable();
    while let Some((index, range)) = tokens.next() {
        let next = tokens.peek().map_or("", |(_, next)| &text[next.clone()]);
        match &text[range.clone()] {
            "(" | "[" | "{" => outer.push(std::mem::take(&mut group)),
            close @ (")" | "]" | "}") => {
                let inner = std::mem::replace(&mut group, outer.pop().unwrap_or_default());
                group.inner = group.inner.max(inner.height() + 1);
                group.own += usize::from(close == "]");
                if close == "}" && next != "else" {
                    group.end_item();
                }
            }
            "," | ";" => group.end_item(),
            "." if next.starts_with(|first: char| first.is_ascii_digit()) => {}
            "." | "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "<" | ">" => {
                group.own += 1
            }
            "else" => group.own += LEVELS_OF_ELSE,
            "fn" | "struct" | "alias" | "const" | "override" | "var" if outer.is_empty() => {
                declarations += 1
            }
            _ => {}
        }
        if outer.len() + group.height() > MAX_DEPTH {
            return Some((
                format!("this nests or chains deeper than the limit of {MAX_DEPTH} levels"),
                range,
            ));
        } else if declarations > MAX_DECLARATIONS {
            return Some((
                format!("there are more than the limit of {MAX_DECLARATIONS} global declarations"),
                range,
            ));
        } else if index == MAX_TOKENS {
            return Some((format!("there are more than the limit of {MAX_TOKENS} tokens"), range));
        }
    }
    None
}

/// The first of the opening brackets that have the most others around them.
pub fn deepest_bracket(text: &str) -> Range<usize> {
    let mut depth = 0;
    let mut deepest = (0, 0..0);
    for range in tokens(text) {
        match &text[range.clone()] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if depth > deepest.0 {
            deepest = (depth, range);
        }
    }
    deepest.1
}
