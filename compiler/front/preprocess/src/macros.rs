//! The table of macros, which `#define` and `#undef` change.

use std::rc::Rc;

use core_source::{Diagnostic, Severity, Span};
use rustc_hash::FxHashMap;

use crate::limits::MAX_MACRO_PARAMETERS;
use crate::report::Report;
use crate::token::{Token, TokenKind, spell};

/// The name of a last parameter that is written `...`, and takes all the remaining arguments.
const VARIADIC: &str = "__VA_ARGS__";

pub struct Macro {
    /// `None` for an object-like macro, which is used without brackets.
    pub parameters: Option<Vec<Rc<str>>>,
    pub body: Vec<Token>,
}

impl Macro {
    /// Which parameter this token of the body names, if any.
    pub fn parameter_index(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|name| *name == token.text)
    }

    pub fn is_variadic(&self) -> bool {
        self.parameters.iter().flatten().last().is_some_and(|name| &**name == VARIADIC)
    }

    fn is_same_as(&self, other: &Macro) -> bool {
        self.parameters == other.parameters && spell(&self.body) == spell(&other.body)
    }
}

#[derive(Default)]
pub struct Macros {
    definitions: FxHashMap<Rc<str>, Macro>,
    /// See [`Language::is_full_c`](crate::Language::is_full_c).
    pub is_full_c: bool,
}

impl Macros {
    pub fn get(&self, name: &str) -> Option<&Macro> {
        self.definitions.get(name)
    }

    pub fn is_defined(&self, name: &str) -> bool {
        // `__LINE__` is not in the table, since it differs from token to token.
        name == "__LINE__" || self.definitions.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    pub fn define_number(&mut self, name: &str, number: &str, span: Span) {
        let body = vec![Token::new(TokenKind::Number, number, span)];
        self.definitions.insert(name.into(), Macro { parameters: None, body });
    }

    /// Takes the tokens after `#define`.
    pub fn define(&mut self, tokens: &[Token], directive: Span, report: &mut Report) {
        let (name, rest) = match tokens {
            [name, rest @ ..] if name.kind == TokenKind::Word => (name, rest),
            _ => return report.error(directive, "a macro needs a name"),
        };
        let (parameters, body) = match rest {
            // After a space, the bracket is the start of the body.
            [open, rest @ ..] if open.is("(") && !open.follows_space => {
                match parse_parameters(rest, self.is_full_c) {
                    Ok((parameters, body)) => (Some(parameters), body),
                    Err(message) => return report.error(open.span, message),
                }
            }
            _ => (None, rest),
        };
        let mut ends = body.first().into_iter().chain(body.last());
        if let Some(paste) = ends.find(|token| token.is("##")) {
            return report.error(paste.span, "`##` needs a token on each side");
        }
        let definition = Macro { parameters, body: body.to_vec() };
        if self.get(&name.text).is_some_and(|old| !old.is_same_as(&definition)) {
            let message = format!("the macro `{}` is already defined as something else", name.text);
            let help = format!("put `#undef {}` before this line", name.text);
            let severity = if self.is_full_c { Severity::Warning } else { Severity::Error };
            report.push(Diagnostic::new(severity, message).at(name.span).with_help(help));
        }
        self.definitions.insert(name.text.clone(), definition);
    }
}

/// Takes the tokens after a definition's `(`, and gives the parameters and the body.
fn parse_parameters(
    tokens: &[Token],
    allows_variadic: bool,
) -> Result<(Vec<Rc<str>>, &[Token]), String> {
    let malformed = || "a macro's parameters are different names between commas".to_owned();
    let close = tokens.iter().position(|token| token.is(")")).ok_or_else(malformed)?;
    let body = &tokens[close + 1..];
    let mut names = Vec::new();
    if close == 0 {
        return Ok((names, body));
    }
    for parameter in tokens[..close].split(|token| token.is(",")) {
        if names.len() == MAX_MACRO_PARAMETERS {
            return Err(format!(
                "this macro has more than the limit of {MAX_MACRO_PARAMETERS} parameters"
            ));
        }
        match parameter {
            [name] if name.kind == TokenKind::Word && !names.contains(&name.text) => {
                names.push(name.text.clone());
            }
            _ if allows_variadic && spell(parameter) == "..." => names.push(VARIADIC.into()),
            _ => return Err(malformed()),
        }
    }
    Ok((names, body))
}
