//! The edits that do away with a variable, an operand or a call.

use crate::edit::Edit;
use crate::outline::{Outline, Tokens};

const BINARY_OPERATORS: &[&str] = &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "&&", "||"];
/// Brackets after these are no call.
const KEYWORDS: [&str; 6] = ["if", "for", "while", "switch", "layout", "return"];
/// How many of the names in its initialiser are tried in place of a variable.
const MAX_NAMES_TRIED: usize = 3;
/// With more uses than this, copying the initialiser to each would make the text longer.
const MAX_USES_OF_COPY: usize = 2;

/// Removes each variable, and puts something from its initialiser where it was used.
pub fn substitute_variables(outline: &Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    for block in &outline.blocks {
        let Some(last) = block.last() else { continue };
        for statement in block {
            edits.extend(substitute(outline, statement, last.end));
        }
    }
    edits
}

/// For a statement `type name = value;`, whose variable lives until `scope_end`.
fn substitute(outline: &Outline, statement: &Tokens, scope_end: usize) -> Vec<Edit> {
    let Some(equals) = outline.find_outermost(statement.clone(), "=") else { return Vec::new() };
    let is_declaration =
        equals >= statement.start + 2 && outline.is_name(equals - 1) && outline.is_name(equals - 2);
    if !is_declaration {
        return Vec::new();
    }
    let ty = outline.token(equals - 2);
    let name = outline.token(equals - 1);
    let value = equals + 1..statement.end - 1;
    let is_use = |&at: &usize| outline.token(at) == name && !outline.is_field(at);
    let uses: Vec<usize> = (statement.end..scope_end).filter(is_use).collect();

    // The candidates: the whole value, each variable in it, and a constant.
    let is_variable =
        |&at: &usize| outline.is_name(at) && !outline.is_field(at) && outline.token(at + 1) != "(";
    let variables = value.clone().filter(is_variable);
    let mut replacements: Vec<_> = variables.map(|at| outline.token(at).to_owned()).collect();
    replacements.dedup();
    replacements.truncate(MAX_NAMES_TRIED);
    if uses.len() <= MAX_USES_OF_COPY && !value.is_empty() {
        replacements.insert(0, format!("({})", outline.source(&value)));
    }
    replacements.push(format!("{ty}(1)"));

    let mut edits = Vec::new();
    for replacement in &replacements {
        let mut edit = Edit::remove(outline.bytes(statement));
        for &at in &uses {
            edit.replace(outline.tokens[at].clone(), replacement);
        }
        edits.push(edit);
    }
    edits
}

/// Drops either side of each operator, and puts each argument in place of its call.
pub fn drop_operands(outline: &Outline) -> Vec<Edit> {
    let bytes = &outline.tokens;
    let mut edits = Vec::new();
    for start in (0..bytes.len()).filter(|&at| starts_operand(outline, at)) {
        let operator = operand_end(outline, start);
        let right = operator + 1;
        if BINARY_OPERATORS.contains(&outline.token(operator)) && starts_operand(outline, right) {
            let right_last = operand_end(outline, right) - 1;
            edits.push(Edit::remove(bytes[start].start..bytes[right].start));
            edits.push(Edit::remove(bytes[operator - 1].end..bytes[right_last].end));
        }

        // Plain brackets count as a call without a name.
        let open = if outline.is_name(start) { start + 1 } else { start };
        if outline.token(open) == "(" && !KEYWORDS.contains(&outline.token(start)) {
            let call = start..outline.partners[open] + 1;
            for argument in outline.arguments(open) {
                edits.push(outline.keep(&call, &argument));
            }
        }
    }
    edits
}

fn starts_operand(outline: &Outline, at: usize) -> bool {
    let can_start = |first: char| first.is_alphanumeric() || first == '_' || first == '(';
    if !outline.token(at).starts_with(can_start) {
        return false;
    }
    let Some(previous) = at.checked_sub(1) else { return true };
    let before = outline.token(previous);
    let follows_operand =
        before.ends_with([')', ']', '.']) || (outline.is_name(previous) && before != "return");
    !follows_operand
}

/// The end of the name, number, call or bracket at `start`, with its indices and fields.
fn operand_end(outline: &Outline, start: usize) -> usize {
    let mut end = outline.partners[start] + 1;
    loop {
        end = match outline.token(end) {
            "(" | "[" => outline.partners[end] + 1,
            "." if outline.is_name(end + 1) => end + 2,
            _ => return end,
        };
    }
}
