//! What to call a value of a listing, in the words of the source.

use std::collections::BTreeMap;

use core_source::Span;

use crate::diff::uses;
use crate::sheet::Sheet;

/// How many operands deep the name of a merged value is sought.
const SEARCH_DEPTH: usize = 4;
const CONTROL_WORDS: [&str; 7] = ["for", "while", "do", "loop", "if", "else", "switch"];

pub struct Names<'a> {
    sheet: &'a Sheet,
    /// By file.
    texts: Vec<&'a str>,
    /// After phis have become copies, a value may have several.
    defining_rows: BTreeMap<u32, Vec<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(sheet: &'a Sheet, texts: Vec<&'a str>) -> Self {
        let mut defining_rows = BTreeMap::<u32, Vec<usize>>::new();
        for &(value, row) in sheet.defined.iter() {
            defining_rows.entry(value).or_default().push(row as usize);
        }
        Self { sheet, texts, defining_rows }
    }

    /// The variable that the value is assigned to, or else its expression.
    pub fn of_value(&self, value: u32) -> Option<String> {
        let rows = self.defining_rows.get(&value)?;
        let (text, span) = self.place(*rows.first()?)?;
        // A phi belongs to its loop or branch as a whole. The values that it merges belong to its variable.
        if let Some(keyword) = control_word(text, span) {
            return Some(
                self.merged_variable(rows)
                    .map_or_else(|| format!("value of the `{keyword}`"), str::to_owned),
            );
        }
        let expression = || text.get(span.start as usize..span.end as usize)?.lines().next();
        assigned_variable(text, span).or_else(expression).map(str::to_owned)
    }

    fn place(&self, row: usize) -> Option<(&'a str, Span)> {
        let span = *self.sheet.spans(row).first()?;
        Some((self.texts.get(span.file.index())?, span))
    }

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
            let operands = merges.filter_map(|&row| self.sheet.line(row)).flat_map(uses);
            rows = operands
                .filter_map(|value| self.defining_rows.get(&value))
                .flatten()
                .copied()
                .collect();
            rows.sort_unstable();
            rows.dedup();
        }
        None
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn control_word(text: &str, span: Span) -> Option<&str> {
    let word = text.get(span.start as usize..)?.split(|character| !is_in_word(character)).next()?;
    CONTROL_WORDS.contains(&word).then_some(word)
}

/// `x`, if the span is all of `x = …`, `x++` or the right side of an assignment to `x`.
fn assigned_variable(text: &str, span: Span) -> Option<&str> {
    let before = text.get(..span.start as usize)?;
    let expression = text.get(span.start as usize..span.end as usize)?;
    let stepped = ["++", "--"]
        .iter()
        .find_map(|step| expression.strip_suffix(step).or(expression.strip_prefix(step)));
    if stepped.is_some() {
        return stepped.map(str::trim);
    }
    if let Some(left) =
        expression.find('=').and_then(|at| left_side(&expression[..=at], &expression[at + 1..]))
    {
        return target(left);
    }
    let is_swizzle = |character: char| character == '.' || character.is_ascii_lowercase();
    let after = text[span.end as usize..].trim_start_matches(is_swizzle).trim_start();
    let is_whole_value = after.starts_with([';', ',', ')']);
    left_side(before.trim_end(), expression).filter(|_| is_whole_value).and_then(target)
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
    let name_end = declared.find('[').filter(|_| declared.ends_with(']')).unwrap_or(declared.len());
    let start = declared[..name_end]
        .trim_end_matches(|character| is_in_word(character) || character == '.')
        .len();
    Some(&declared[start..]).filter(|name| !name.is_empty())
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
        let sheet = Sheet::new(&listing);
        let names = [1, 2, 3].map(|value| Names::new(&sheet, vec![text]).of_value(value).unwrap());
        assert_eq!(names, ["sum", "sum", "value of the `for`"]);
    }
}
