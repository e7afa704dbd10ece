//! The edits that do away with a function or a structure, which no removal can while the fault passes through it.

use super::edits::Edit;
use super::outline::{Outline, Tokens};

/// `result name(parameters) { statements return value; }`, in which the `return` may be missing.
struct Function {
    whole: Tokens,
    name: usize,
    parameters: Vec<Tokens>,
    statements: Tokens,
    value: Option<Tokens>,
}

impl Outline<'_> {
    fn top_level(&self) -> &[Tokens] {
        self.blocks.last().map_or(&[], |statements| statements)
    }

    fn function(&self, whole: &Tokens) -> Option<Function> {
        let open = self.outermost(whole.clone()).find(|&at| self.token(at) == "(")?;
        let brace = self.partners[open] + 1;
        (open >= whole.start + 2 && self.token(brace) == "{" && self.partners[brace] > brace)
            .then_some(())?;
        let (body, mut parameters) = (brace + 1..self.partners[brace], self.arguments(open));
        parameters.retain(|parameter| parameter.len() > 1);
        let returns = body.clone().find(|&at| self.token(at) == "return");
        let end =
            returns.and_then(|at| self.outermost(at..body.end).find(|&at| self.token(at) == ";"));
        // An early `return` has to be reduced away first.
        (returns.is_none() || end == Some(body.end - 1)).then_some(())?;
        let value = returns.map(|at| at + 1..body.end - 1).filter(|value| !value.is_empty());
        let statements = body.start..returns.unwrap_or(body.end);
        Some(Function { whole: whole.clone(), name: open - 1, parameters, statements, value })
    }

    /// Moves the body of each function that is called once to before the statement that calls it.
    pub(super) fn inline_functions(&self) -> Vec<Edit> {
        self.top_level().iter().filter_map(|whole| self.inline(&self.function(whole)?)).collect()
    }

    fn inline(&self, function: &Function) -> Option<Edit> {
        let is_call =
            |at: &usize| self.token(*at) == self.token(function.name) && self.token(at + 1) == "(";
        let [call] =
            (function.whole.end..self.tokens.len()).filter(is_call).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let around = self.blocks.iter().flatten().filter(|statement| statement.contains(&call));
        let (statement, caller) =
            (around.clone().min_by_key(|it| it.len())?, around.max_by_key(|it| it.len())?);
        let renamed = |tokens: &Tokens| self.renamed(tokens, function, caller);
        let bind = |(parameter, argument): (&Tokens, &Tokens)| {
            let declaration = renamed(&(parameter.end - 2..parameter.end));
            format!("{declaration} = {};\n", self.source(argument))
        };
        let mut before: String =
            function.parameters.iter().zip(&self.arguments(call + 1)).map(bind).collect();
        if !function.statements.is_empty() {
            before += &(renamed(&function.statements) + "\n");
        }
        let value = function
            .value
            .as_ref()
            .map(|value| format!("({})", renamed(value)))
            .unwrap_or_default();
        let start = self.tokens[statement.start].start;
        let up_to_call = &self.text[start..self.tokens[call].start];
        let replaced = start..self.tokens[self.partners[call + 1]].end;
        Some(Edit(vec![
            (self.bytes(&function.whole), String::new()),
            (replaced, before + up_to_call + &value),
        ]))
    }

    /// The text of some of a function's tokens, with new names for those of its variables that the caller also has.
    fn renamed(&self, tokens: &Tokens, function: &Function, caller: &Tokens) -> String {
        let declares = |at: usize| {
            self.is_name(at - 1)
                && !self.is_name(at + 1)
                && !matches!(self.token(at - 1), "return" | "else")
        };
        let is_local = |name| {
            (function.name + 2..function.whole.end).any(|at| self.token(at) == name && declares(at))
        };
        let is_taken = |name: &str| caller.clone().any(|at| self.token(at) == name);
        let (mut text, mut done) = (String::new(), self.tokens[tokens.start].start);
        for at in tokens.clone() {
            let name = self.token(at);
            text += &self.text[std::mem::replace(&mut done, self.tokens[at].end)..done];
            if self.is_name(at) && self.token(at - 1) != "." && is_taken(name) && is_local(name) {
                let is_free = |suffix: &String| {
                    (0..self.tokens.len()).all(|at| self.token(at) != name.to_owned() + suffix)
                };
                text +=
                    &(2..).map(|number: u32| number.to_string()).find(is_free).unwrap_or_default();
            }
        }
        text
    }

    /// Puts the type of a structure's only member in its place.
    pub(super) fn unwrap_structures(&self) -> Vec<Edit> {
        let unwrap = |whole: &Tokens| {
            let words: Vec<&str> = whole.clone().map(|at| self.token(at)).collect();
            let ["struct", name, "{", ty, member, ";", "}", ";"] = words[..] else { return None };
            let replace = |at: usize| match self.token(at) {
                "." if self.token(at + 1) == member => {
                    Some((self.bytes(&(at..at + 2)), String::new()))
                }
                word => (word == name).then(|| (self.tokens[at].clone(), ty.to_owned())),
            };
            let uses = (whole.end..self.tokens.len()).filter_map(replace);
            Some(Edit(std::iter::once((self.bytes(whole), String::new())).chain(uses).collect()))
        };
        self.top_level().iter().filter(|whole| whole.len() == 8).filter_map(unwrap).collect()
    }

    /// Indents each line by its braces, since unwrapped and inlined bodies keep their old depth.
    pub(super) fn indent(&self) -> Vec<Edit> {
        let (mut changes, mut depth) = (Vec::new(), 0usize);
        for at in 1..self.tokens.len() {
            depth = (depth + usize::from(self.token(at - 1) == "{"))
                .saturating_sub((self.token(at) == "}").into());
            let gap = &self.text[self.tokens[at - 1].end..self.tokens[at].start];
            let Some((_, old)) = gap.rsplit_once('\n').filter(|(_, old)| old.trim().is_empty())
            else {
                continue;
            };
            let starts_statement = matches!(self.token(at - 1), ";" | "{" | "}")
                || self.token(at - 1).starts_with('#');
            let new = "    ".repeat(
                depth + usize::from(!starts_statement && !matches!(self.token(at), "{" | "}")),
            );
            if old != new {
                changes.push((self.tokens[at].start - old.len()..self.tokens[at].start, new));
            }
        }
        Vec::from_iter((!changes.is_empty()).then_some(Edit(changes)))
    }
}
