//! Macro definitions and their expansion, as in C but without `#` and variadic macros.

use std::rc::Rc;

use core_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::{MAX_EXPANDED_TOKENS, MAX_MACRO_PARAMETERS, MAX_PREPROCESSOR_NESTING};
use crate::report::{Report, count};
use crate::token::{Token, TokenKind, tokenize_synthetic};

struct Macro {
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
}

impl Macro {
    fn is_same_as(&self, other: &Macro) -> bool {
        self.parameters == other.parameters && super::spell(&self.body) == super::spell(&other.body)
    }

    fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|name| *name == token.text)
    }
}

/// What is left to scan: the replacements of the macros being expanded, and then the text.
struct Input {
    /// Last first.
    replacements: Vec<Replacement>,
    text: std::vec::IntoIter<Token>,
}

enum Replacement {
    Token(Token),
    /// The end of this macro's replacement, after which it may expand again.
    EndOf(Rc<str>),
}

impl Input {
    fn opens_call(&self) -> bool {
        let replaced = self.replacements.iter().rev().find_map(|replacement| match replacement {
            Replacement::Token(token) => Some(token),
            Replacement::EndOf(_) => None,
        });
        replaced.or(self.text.as_slice().first()).is_some_and(|token| token.is("("))
    }
}

#[derive(Default)]
pub struct Macros {
    definitions: FxHashMap<Rc<str>, Rc<Macro>>,
    expanding: FxHashSet<Rc<str>>,
    pub tokens_handled: usize,
    depth: usize,
    in_condition: bool,
}

impl Macros {
    /// No macros yet, but with the work of earlier units counted against the limit.
    pub fn having_handled(tokens_handled: usize) -> Macros {
        Macros { tokens_handled, ..Macros::default() }
    }

    /// Defines one of GLSL's own macros, each of which is a number.
    pub fn predefine(&mut self, name: &str, number: &str, span: Span) {
        let (kind, text) = (TokenKind::Number, number.into());
        let number = Token {
            kind,
            text,
            span,
            line: 1,
            starts_line: false,
            follows_space: true,
            frozen: false,
        };
        self.definitions
            .insert(name.into(), Rc::new(Macro { parameters: None, body: vec![number] }));
    }

    pub fn is_defined(&self, name: &str) -> bool {
        name == "__LINE__" || self.definitions.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    /// Takes the tokens after `#define`.
    pub fn define(&mut self, tokens: &[Token], directive: Span, report: &mut Report) {
        let Some((name, rest)) =
            tokens.split_first().filter(|(name, _)| name.kind == TokenKind::Word)
        else {
            return report.error(directive, "a macro needs a name");
        };
        let (parameters, body) = match rest.first() {
            Some(open) if open.is("(") && !open.follows_space => match parse_parameters(&rest[1..])
            {
                Ok((parameters, body)) => (Some(parameters), body),
                Err(message) => return report.error(open.span, message),
            },
            _ => (None, rest),
        };
        if let Some(paste) =
            [body.first(), body.last()].into_iter().flatten().find(|token| token.is("##"))
        {
            return report.error(paste.span, "`##` needs a token on each side");
        }
        let definition = Rc::new(Macro { parameters, body: body.to_vec() });
        if self
            .definitions
            .insert(name.text.clone(), definition.clone())
            .is_some_and(|old| !old.is_same_as(&definition))
        {
            let message = format!("the macro `{}` is already defined as something else", name.text);
            report.error_with_help(
                name.span,
                message,
                format!("put `#undef {}` before this line", name.text),
            );
        }
    }

    /// Expands an `#if` line, where `defined` is an operator.
    pub fn expand_condition(&mut self, tokens: &[Token], report: &mut Report) -> Vec<Token> {
        self.in_condition = true;
        let tokens = self.expand(tokens.to_vec(), report);
        self.in_condition = false;
        tokens
    }

    pub fn expand(&mut self, tokens: Vec<Token>, report: &mut Report) -> Vec<Token> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut input = Input { replacements: Vec::new(), text: tokens.into_iter() };
        while let Some(mut token) = self.next(&mut input) {
            if token.kind != TokenKind::Word || token.frozen {
                output.push(token);
            } else if token.is("__LINE__") {
                output.push(token.replaced(TokenKind::Number, &token.line.to_string()));
            } else if self.in_condition && token.is("defined") {
                output.push(self.defined(token, &mut input, report));
            } else if let Some(definition) = self.definitions.get(&token.text).cloned() {
                token.frozen = self.expanding.contains(&token.text);
                if token.frozen || (definition.parameters.is_some() && !input.opens_call()) {
                    output.push(token);
                } else if let Some(replacement) = self.call(&token, &definition, &mut input, report)
                {
                    self.expanding.insert(token.text.clone());
                    input.replacements.push(Replacement::EndOf(token.text));
                    input
                        .replacements
                        .extend(replacement.into_iter().rev().map(Replacement::Token));
                }
            } else {
                output.push(token);
            }
        }
        output
    }

    fn next(&mut self, input: &mut Input) -> Option<Token> {
        loop {
            match input.replacements.pop() {
                None => return input.text.next(),
                Some(Replacement::Token(token)) => return Some(token),
                Some(Replacement::EndOf(name)) => self.expanding.remove(&name),
            };
        }
    }

    fn defined(&mut self, operator: Token, input: &mut Input, report: &mut Report) -> Token {
        let bracketed = input.opens_call() && self.next(input).is_some();
        let name = self.next(input).filter(|name| name.kind == TokenKind::Word);
        if name.is_none() || (bracketed && !self.next(input).is_some_and(|close| close.is(")"))) {
            report.error(operator.span, "write this as `defined(NAME)`");
        }
        operator.replaced(
            TokenKind::Number,
            if name.is_some_and(|name| self.is_defined(&name.text)) { "1" } else { "0" },
        )
    }

    /// Counts work against the limit, and says whether it may go on.
    fn spend(&mut self, tokens: usize, span: Span, report: &mut Report) -> Option<()> {
        if self.tokens_handled > MAX_EXPANDED_TOKENS {
            return None;
        }
        self.tokens_handled += tokens;
        if self.depth >= MAX_PREPROCESSOR_NESTING {
            self.tokens_handled = usize::MAX;
            report.fatal(
                span,
                format!("macro calls nest deeper than the limit of {MAX_PREPROCESSOR_NESTING}"),
            );
        } else if self.tokens_handled > MAX_EXPANDED_TOKENS {
            report.fatal(
                span,
                format!("macros expand to more than the limit of {MAX_EXPANDED_TOKENS} tokens"),
            );
        }
        (self.tokens_handled <= MAX_EXPANDED_TOKENS).then_some(())
    }

    fn call(
        &mut self,
        name: &Token,
        definition: &Macro,
        input: &mut Input,
        report: &mut Report,
    ) -> Option<Vec<Token>> {
        let (arguments, span) = match &definition.parameters {
            Some(parameters) => self.arguments(name, parameters.len(), input, report)?,
            None => (Vec::new(), name.span),
        };
        self.spend(
            1 + definition.body.len() + arguments.iter().map(Vec::len).sum::<usize>(),
            span,
            report,
        )?;
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut output = Vec::new();
        let mut left_is_empty = false;
        for (at, token) in definition.body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let pasted_left = at > 0 && definition.body[at - 1].is("##");
            let pasted =
                pasted_left || definition.body.get(at + 1).is_some_and(|next| next.is("##"));
            // The body's own tokens are blamed on the call, which is the line that the user is reading.
            let own = [Token { span, line: name.line, ..token.clone() }];
            let mut tokens = match definition.parameter(token) {
                Some(index) if pasted => &arguments[index][..],
                Some(index) => expanded[index]
                    .get_or_insert_with(|| self.expand_argument(&arguments[index], report)),
                None => &own,
            };
            self.spend(tokens.len(), span, report)?;
            let is_empty = tokens.is_empty() && (!pasted_left || left_is_empty);
            if pasted_left
                && !left_is_empty
                && let (Some(left), [right, rest @ ..]) = (output.last_mut(), tokens)
            {
                self.spend(right.text.len() + Token::clone(left).text.len(), span, report)?;
                paste(left, right, report);
                tokens = rest;
            }
            output.extend_from_slice(tokens);
            left_is_empty = is_empty;
        }
        Some(output)
    }

    fn expand_argument(&mut self, argument: &[Token], report: &mut Report) -> Vec<Token> {
        self.depth += 1;
        let tokens = self.expand(argument.to_vec(), report);
        self.depth -= 1;
        tokens
    }

    /// Reads a call's arguments, and gives the span of the whole call too.
    fn arguments(
        &mut self,
        name: &Token,
        wanted: usize,
        input: &mut Input,
        report: &mut Report,
    ) -> Option<(Vec<Vec<Token>>, Span)> {
        self.next(input);
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0usize);
        let close = loop {
            let Some(mut token) = self.next(input) else {
                report.error(
                    name.span,
                    format!("this call of the macro `{}` is never closed with `)`", name.text),
                );
                return None;
            };
            match &*token.text {
                ")" if depth == 0 => break token,
                "," if depth == 0 => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => token.frozen |= self.expanding.contains(&token.text),
            }
            current.push(token);
        };
        if wanted > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != wanted {
            let message = format!(
                "the macro `{}` takes {}, not {}",
                name.text,
                count(wanted, "argument"),
                arguments.len()
            );
            report.error(name.span, message);
            return None;
        }
        Some((arguments, name.span.to(close.span)))
    }
}

/// Takes the tokens after a definition's `(`, and gives the parameters and the body.
fn parse_parameters(tokens: &[Token]) -> Result<(Vec<Rc<str>>, &[Token]), String> {
    let malformed = || "a macro's parameters are different names between commas".to_owned();
    let close = tokens.iter().position(|token| token.is(")")).ok_or_else(malformed)?;
    let mut names = Vec::new();
    for parameter in tokens[..close].split(|token| token.is(",")).filter(|_| close > 0) {
        if names.len() == MAX_MACRO_PARAMETERS {
            return Err(format!(
                "this macro has more than the limit of {MAX_MACRO_PARAMETERS} parameters"
            ));
        }
        match parameter {
            [name] if name.kind == TokenKind::Word && !names.contains(&name.text) => {
                names.push(name.text.clone())
            }
            _ => return Err(malformed()),
        }
    }
    Ok((names, &tokens[close + 1..]))
}

fn paste(left: &mut Token, right: &Token, report: &mut Report) {
    let text = format!("{}{}", left.text, right.text);
    match &tokenize_synthetic(&text, left.span)[..] {
        [token] => *left = Token { frozen: false, ..left.replaced(token.kind, &token.text) },
        _ => report.error(
            left.span,
            format!("pasting `{}` and `{}` does not give one token", left.text, right.text),
        ),
    }
}
