//! The edits that do away with a function or a structure, which no removal can while the fault
//! passes through it.

use crate::edit::Edit;
use crate::outline::{Outline, Tokens};

/// `result name(parameters) { statements return value; }`, in which the `return` may be missing.
struct Function {
    whole: Tokens,
    name: usize,
    parameters: Vec<Tokens>,
    statements: Tokens,
    value: Option<Tokens>,
}

impl Function {
    /// `None` if the declaration `whole` is no function of that shape.
    fn read(outline: &Outline, whole: &Tokens) -> Option<Self> {
        let open = outline.find_outermost(whole.clone(), "(")?;
        let brace = outline.partners[open] + 1;
        let has_type_and_name = open >= whole.start + 2;
        let has_body = outline.token(brace) == "{" && outline.partners[brace] > brace;
        if !has_type_and_name || !has_body {
            return None;
        }
        let mut parameters = outline.arguments(open);
        // A lone `void` is no parameter.
        parameters.retain(|parameter| parameter.len() > 1);

        let mut statements = brace + 1..outline.partners[brace];
        let mut value = None;
        if let Some(keyword) = statements.clone().find(|&at| outline.token(at) == "return") {
            let semicolon = outline.find_outermost(keyword..statements.end, ";")?;
            // An early `return` has to be reduced away first.
            if semicolon != statements.end - 1 {
                return None;
            }
            statements.end = keyword;
            if semicolon > keyword + 1 {
                value = Some(keyword + 1..semicolon);
            }
        }
        Some(Self { whole: whole.clone(), name: open - 1, parameters, statements, value })
    }

    /// Whether it has a parameter or a variable of this name: one that follows a type's name.
    fn declares(&self, outline: &Outline, name: &str) -> bool {
        (self.name + 2..self.whole.end).any(|at| {
            outline.token(at) == name
                && outline.is_name(at - 1)
                && !matches!(outline.token(at - 1), "return" | "else")
                && !outline.is_name(at + 1)
        })
    }

    /// The text of some of its tokens, with new names for those of its variables that the caller
    /// also has.
    fn renamed(&self, outline: &Outline, tokens: &Tokens, caller: &Tokens) -> String {
        let mut text = String::new();
        let mut copied_to = outline.tokens[tokens.start].start;
        for at in tokens.clone() {
            let end = outline.tokens[at].end;
            text += &outline.text[copied_to..end];
            copied_to = end;

            let name = outline.token(at);
            let clashes = outline.is_name(at)
                && !outline.is_field(at)
                && outline.has_token(caller.clone(), name)
                && self.declares(outline, name);
            if clashes {
                text += &free_suffix(outline, name).to_string();
            }
        }
        text
    }
}

/// The least number from 2 up that makes `name` into one that the text does not have.
fn free_suffix(outline: &Outline, name: &str) -> u32 {
    let mut number = 2;
    while outline.has_token(0..outline.tokens.len(), &format!("{name}{number}")) {
        number += 1;
    }
    number
}

/// Moves the body of each function that is called once to before the statement that calls it.
pub fn inline_functions(outline: &Outline) -> Vec<Edit> {
    let functions = outline.top_level().iter().filter_map(|whole| Function::read(outline, whole));
    functions.filter_map(|function| inline(outline, &function)).collect()
}

fn inline(outline: &Outline, function: &Function) -> Option<Edit> {
    let name = outline.token(function.name);
    let is_call = |&at: &usize| outline.token(at) == name && outline.token(at + 1) == "(";
    let calls: Vec<usize> = (function.whole.end..outline.tokens.len()).filter(is_call).collect();
    let [call] = calls[..] else { return None };
    let open = call + 1;

    // Of the statements around the call, the smallest holds it and the largest is its function.
    let around = outline.blocks.iter().flatten().filter(|statement| statement.contains(&call));
    let statement = around.clone().min_by_key(|statement| statement.len())?;
    let caller = around.max_by_key(|statement| statement.len())?;
    let renamed = |tokens: &Tokens| function.renamed(outline, tokens, caller);

    // Each parameter becomes a variable. Its last two tokens leave out qualifiers such as `in`.
    let mut text = String::new();
    for (parameter, argument) in function.parameters.iter().zip(outline.arguments(open)) {
        let type_and_name = renamed(&(parameter.end - 2..parameter.end));
        text += &format!("{type_and_name} = {};\n", outline.source(&argument));
    }
    if !function.statements.is_empty() {
        text += &format!("{}\n", renamed(&function.statements));
    }
    // The statement follows, with the returned value in place of the call.
    let start = outline.tokens[statement.start].start;
    text += &outline.text[start..outline.tokens[call].start];
    if let Some(value) = &function.value {
        text += &format!("({})", renamed(value));
    }

    let mut edit = Edit::remove(outline.bytes(&function.whole));
    edit.replace(start..outline.tokens[outline.partners[open]].end, text);
    Some(edit)
}

/// Puts the type of a structure's only member in place of the structure.
pub fn unwrap_structures(outline: &Outline) -> Vec<Edit> {
    let mut edits = Vec::new();
    for whole in outline.top_level() {
        let words: Vec<&str> = whole.clone().map(|at| outline.token(at)).collect();
        let ["struct", name, "{", ty, member, ";", "}", ";"] = words[..] else { continue };
        let mut edit = Edit::remove(outline.bytes(whole));
        for at in whole.end..outline.tokens.len() {
            if outline.token(at) == "." && outline.token(at + 1) == member {
                edit.replace(outline.bytes(&(at..at + 2)), "");
            } else if outline.token(at) == name {
                edit.replace(outline.tokens[at].clone(), ty);
            }
        }
        edits.push(edit);
    }
    edits
}
