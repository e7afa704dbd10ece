//! What to call a value of a listing, in the words of the source.

use std::collections::BTreeMap;

use core_listing::Line;
use core_source::Span;

use crate::lazy_listing::LazyListing;

/// How many operands deep the name of a merged value is sought.
const SEARCH_DEPTH: usize = 4;
const CONTROL_WORDS: [&str; 7] = ["for", "while", "do", "loop", "if", "else", "switch"];

pub struct Names<'a> {
    listing: &'a LazyListing,
    /// By file.
    texts: Vec<&'a str>,
    /// After phis have become copies, a value may have several.
    defining_rows: BTreeMap<u32, Vec<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(listing: &'a LazyListing, texts: Vec<&'a str>) -> Self {
        let mut defining_rows = BTreeMap::<u32, Vec<usize>>::new();
        for &(value, row) in listing.defined.iter() {
            defining_rows.entry(value).or_default().push(row as usize);
        }
        Self { listing, texts, defining_rows }
    }

    /// The variable that the value is assigned to, or else its expression.
    pub fn of_value(&self, value: u32) -> Option<String> {
        let rows = self.defining_rows.get(&value)?;
        let (text, span) = self.place(*rows.first()?)?;
        // A phi belongs to its loop or branch as a whole. The values that it merges belong to its
        // variable.
        if let Some(keyword) = control_word(text, span) {
            return Some(match self.merged_variable(rows) {
                Some(variable) => variable.to_owned(),
                None => format!("value of the `{keyword}`"),
            });
        }
        let expression = || text.get(span.start as usize..span.end as usize)?.lines().next();
        assigned_variable(text, span).or_else(expression).map(str::to_owned)
    }

    /// The row's first span, with the text of its file.
    fn place(&self, row: usize) -> Option<(&'a str, Span)> {
        let span = *self.listing.spans(row).first()?;
        Some((self.texts.get(span.file.index())?, span))
    }

    /// Searches the operands of a phi, and theirs if they are phis too, for one that has a name.
    fn merged_variable(&self, merges: &[usize]) -> Option<&'a str> {
        let variable =
            |&row: &usize| self.place(row).and_then(|(text, span)| assigned_variable(text, span));
        let mut rows = merges.to_vec();
        for _ in 0..SEARCH_DEPTH {
            // From the last: a loop's first value may be a constant that other variables share.
            if let Some(name) = rows.iter().rev().find_map(variable) {
                return Some(name);
            }
            let merges = rows.iter().filter(|&&row| {
                self.place(row).is_none_or(|(text, span)| control_word(text, span).is_some())
            });
            let operands = merges.filter_map(|&row| self.listing.line(row)).flat_map(Line::uses);
            let definitions = operands.filter_map(|value| self.defining_rows.get(&value));
            rows = definitions.flatten().copied().collect();
            rows.sort_unstable();
            rows.dedup();
        }
        None
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The keyword, if the span starts at a loop or a branch.
fn control_word(text: &str, span: Span) -> Option<&str> {
    let word = text.get(span.start as usize..)?.split(|character| !is_in_word(character)).next()?;
    CONTROL_WORDS.contains(&word).then_some(word)
}

/// `x`, if the span is all of `x = …`, `x++` or the right side of an assignment to `x`.
fn assigned_variable(text: &str, span: Span) -> Option<&str> {
    let before = text.get(..span.start as usize)?;
    let expression = text.get(span.start as usize..span.end as usize)?;
    for step in ["++", "--"] {
        if let Some(variable) = expression.strip_suffix(step).or(expression.strip_prefix(step)) {
            return Some(variable.trim());
        }
    }
    if let Some(equals) = expression.find('=')
        && let Some(left) = left_side(&expression[..=equals], &expression[equals + 1..])
    {
        return target(left);
    }

    // Otherwise the span must be the whole right side, but for a swizzle.
    let is_swizzle = |character: char| character == '.' || character.is_ascii_lowercase();
    let after = text[span.end as usize..].trim_start_matches(is_swizzle).trim_start();
    if !after.starts_with([';', ',', ')']) {
        return None;
    }
    target(left_side(before.trim_end(), expression)?)
}

/// What comes before the operator, if `head` ends in an assignment's and not in a comparison's.
fn left_side<'a>(head: &'a str, tail: &str) -> Option<&'a str> {
    let left = head.strip_suffix('=')?;
    let is_shift = left.ends_with("<<") || left.ends_with(">>");
    let compares = tail.starts_with('=') || left.ends_with(['=', '<', '>', '!']) && !is_shift;
    (!compares).then(|| left.trim_end_matches(|character: char| "+-*/%&|^<> ".contains(character)))
}

/// The variable at the end of `float x` or `x.y`, or before the type in WGSL's `let x: f32`.
fn target(left: &str) -> Option<&str> {
    let statement = left.rsplit([';', '{', '}', '\n']).next()?;
    let declared = statement.split(':').next()?.trim_end();
    // An index may hold anything, so the name is sought from its opening bracket.
    let name_end = declared.find('[').filter(|_| declared.ends_with(']')).unwrap_or(declared.len());
    let is_in_name = |character| is_in_word(character) || character == '.';
    let before_name = declared[..name_end].trim_end_matches(is_in_name);
    let name = &declared[before_name.len()..];
    (!name.is_empty()).then_some(name)
}

#[cfg(test)]
mod tests {
    use core_listing::{Listing, Origin, TokenKind};
    use core_source::FileId;

    use super::*;

    fn span_of(text: &str, part: &str) -> Span {
        let start = text.find(part).unwrap();
        Span::new(FileId(0), start..start + part.len())
    }

    #[test]
    fn only_a_whole_value_takes_the_name_of_its_variable() {
        let cases = [
            ("vec3 base = texture(albedo, uv).rgb;", "texture(albedo, uv)", Some("base")),
            ("vec3 base = texture(albedo, uv).rgb;", "uv", None),
            ("float a = 1.0; sum.x += b * 2.0;", "sum.x += b * 2.0", Some("sum.x")),
            ("float a = 1.0; taps[i + 1] = b * 2.0;", "b * 2.0", Some("taps[i + 1]")),
            ("for (int i = 0; i < n; i++)", "i++", Some("i")),
            ("let depth: f32 = a * b;", "a * b", Some("depth")),
            ("if (a == b + 1)", "b + 1", None),
            ("if (a <= b)", "a <= b", None),
        ];
        for (text, part, name) in cases {
            assert_eq!(assigned_variable(text, span_of(text, part)), name, "{part} in {text}");
        }
    }

    #[test]
    fn a_phi_is_named_after_what_it_merges() {
        let text = "for (;;) sum += x;";
        let mut listing = Listing::default();
        for (value, operand, part) in [(1, 2, "fo"), (2, 1, "sum += x"), (3, 9, "for")] {
            let origin = listing.origins.len() as u32;
            listing.origins.push(Origin { spans: vec![span_of(text, part)], reason: None });
            listing
                .line()
                .token(TokenKind::Def(value), "%")
                .token(TokenKind::Use(operand), "%")
                .origin = Some(origin);
        }
        let listing = LazyListing::new(&listing);
        let names =
            [1, 2, 3].map(|value| Names::new(&listing, vec![text]).of_value(value).unwrap());
        assert_eq!(names, ["sum", "sum", "value of the `for`"]);
    }
}
