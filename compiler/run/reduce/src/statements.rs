//! The edits that remove statements, or the branches and loops around them.

use crate::edit::Edit;
use crate::outline::{Outline, Tokens};

/// The tokens that start a statement with a body.
const COMPOUND_STARTS: [&str; 7] = ["if", "for", "while", "do", "switch", "loop", "{"];
const INDENT: &str = "    ";

/// Groups of `count` neighbours, from the end. One that is left over is for a smaller count to try.
pub fn groups<T>(items: &[T], count: usize) -> impl Iterator<Item = &[T]> {
    items.rchunks(count).filter(move |group| count == 1 || group.len() > 1)
}

pub fn remove(outline: &Outline, count: usize) -> Vec<Edit> {
    let mut edits = Vec::new();
    for block in &outline.blocks {
        for group in groups(block, count) {
            let tokens = group[0].start..group[group.len() - 1].end;
            edits.push(Edit::remove(outline.bytes(&tokens)));
        }
    }
    edits
}

/// Keeps one part of each compound statement.
pub fn unwrap(outline: &Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    for statement in outline.blocks.iter().flatten() {
        if !COMPOUND_STARTS.contains(&outline.token(statement.start)) {
            continue;
        }
        for at in outline.outermost(statement.clone()) {
            let kept: Tokens = match outline.token(at) {
                // The inside of a pair of braces.
                "{" => at + 1..outline.partners[at],
                // All that follows the condition, for a body without braces.
                "(" if at == statement.start + 1 => outline.partners[at] + 1..statement.end,
                // The `if` without its `else`.
                "else" => statement.start..at,
                _ => continue,
            };
            if !kept.is_empty() {
                edits.push(outline.keep(statement, &kept));
            }
        }
    }
    edits
}

/// Indents each line by its braces, since unwrapped and inlined bodies keep their old depth.
pub fn indent(outline: &Outline) -> Vec<Edit> {
    let mut edit = Edit::default();
    let mut depth: usize = 0;
    for at in 1..outline.tokens.len() {
        let previous = outline.token(at - 1);
        let token = outline.token(at);
        if previous == "{" {
            depth += 1;
        }
        if token == "}" {
            depth = depth.saturating_sub(1);
        }

        // Only the first token of a line is indented, and not if a comment comes before it.
        let start = outline.tokens[at].start;
        let gap = &outline.text[outline.tokens[at - 1].end..start];
        let Some((_, old)) = gap.rsplit_once('\n') else { continue };
        if !old.trim().is_empty() {
            continue;
        }

        let starts_statement = matches!(previous, ";" | "{" | "}") || previous.starts_with('#');
        let is_continuation = !starts_statement && !matches!(token, "{" | "}");
        let new = INDENT.repeat(if is_continuation { depth + 1 } else { depth });
        if old != new {
            edit.replace(start - old.len()..start, new);
        }
    }
    vec![edit]
}
