//! Expands macros, as in C. Only some languages have `#` and variadic macros.
//!
//! A macro's replacement is put back in front of the input and scanned again, so that it may call
//! other macros, even with arguments from the text that follows it. Until its last token has been
//! read the macro itself is off, which is why `#define x x + 1` does not go on for ever.

use std::rc::Rc;

use core_source::Span;
use rustc_hash::FxHashSet;

use crate::lexer::tokenize_synthetic;
use crate::limits::{Budget, MAX_EXPANDED_TOKENS, MAX_PREPROCESSOR_NESTING};
use crate::macros::{Macro, Macros};
use crate::report::{Report, Reported, count};
use crate::token::{Token, TokenKind, spell};

/// What is left to scan: the replacements of the macros being expanded, and then the text.
struct Input {
    /// A stack, so the next to be read is last.
    replacements: Vec<Replacement>,
    text: std::vec::IntoIter<Token>,
}

enum Replacement {
    Token(Token),
    /// The end of this macro's replacement, after which it may expand again.
    EndOf(Rc<str>),
}

impl Input {
    /// Whether the next token is `(`.
    fn opens_call(&self) -> bool {
        for replacement in self.replacements.iter().rev() {
            if let Replacement::Token(token) = replacement {
                return token.is("(");
            }
        }
        self.text.as_slice().first().is_some_and(|token| token.is("("))
    }
}

/// One use of a macro.
struct Call {
    arguments: Vec<Vec<Token>>,
    /// From the name to the closing bracket.
    span: Span,
    line: u32,
}

pub struct Expander<'a> {
    macros: &'a Macros,
    /// The macros whose replacements are being scanned.
    expanding: FxHashSet<Rc<str>>,
    /// How many arguments are being expanded, one inside the other.
    depth: usize,
    in_condition: bool,
    budget: &'a mut Budget,
    report: &'a mut Report,
}

impl<'a> Expander<'a> {
    pub fn new(macros: &'a Macros, budget: &'a mut Budget, report: &'a mut Report) -> Self {
        let expanding = FxHashSet::default();
        Expander { macros, expanding, depth: 0, in_condition: false, budget, report }
    }

    /// Expands the line of an `#if`, where `defined` is an operator.
    pub fn expand_condition(mut self, tokens: Vec<Token>) -> Vec<Token> {
        self.in_condition = true;
        self.expand(tokens)
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Vec<Token> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut input = Input { replacements: Vec::new(), text: tokens.into_iter() };
        while let Some(mut token) = self.next(&mut input) {
            if token.kind != TokenKind::Word || token.frozen {
                output.push(token);
            } else if token.is("__LINE__") {
                output.push(token.replaced(TokenKind::Number, &token.line.to_string()));
            } else if self.in_condition && token.is("defined") {
                output.push(self.defined(token, &mut input));
            } else if let Some(definition) = self.macros.get(&token.text) {
                token.frozen = self.expanding.contains(&token.text);
                // Without brackets, the name of a function-like macro is an ordinary word.
                let lacks_arguments = definition.parameters.is_some() && !input.opens_call();
                if token.frozen || lacks_arguments {
                    output.push(token);
                } else {
                    self.replace(token, definition, &mut input);
                }
            } else {
                output.push(token);
            }
        }
        output
    }

    fn next(&mut self, input: &mut Input) -> Option<Token> {
        while let Some(replacement) = input.replacements.pop() {
            match replacement {
                Replacement::Token(token) => return Some(token),
                Replacement::EndOf(name) => self.expanding.remove(&name),
            };
        }
        input.text.next()
    }

    /// Reads the operand of `defined`, which is not expanded, and gives 1 or 0.
    fn defined(&mut self, operator: Token, input: &mut Input) -> Token {
        let is_bracketed = input.opens_call();
        if is_bracketed {
            self.next(input);
        }
        let name = self.next(input).filter(|name| name.kind == TokenKind::Word);
        let is_well_formed = name.is_some()
            && (!is_bracketed || self.next(input).is_some_and(|close| close.is(")")));
        if !is_well_formed {
            self.report.error(operator.span, "write this as `defined(NAME)`");
        }
        let is_defined = name.is_some_and(|name| self.macros.is_defined(&name.text));
        operator.replaced(TokenKind::Number, if is_defined { "1" } else { "0" })
    }

    /// Puts the macro's replacement in front of the input. After an error the call just vanishes.
    fn replace(&mut self, name: Token, definition: &Macro, input: &mut Input) {
        let Ok(call) = self.read_call(&name, definition, input) else { return };
        let Ok(replacement) = self.substitute(definition, &call) else { return };
        self.expanding.insert(name.text.clone());
        input.replacements.push(Replacement::EndOf(name.text));
        input.replacements.extend(replacement.into_iter().rev().map(Replacement::Token));
    }

    /// Reads the arguments that follow `name`, if the macro takes any.
    fn read_call(
        &mut self,
        name: &Token,
        definition: &Macro,
        input: &mut Input,
    ) -> Result<Call, Reported> {
        let mut call = Call { arguments: Vec::new(), span: name.span, line: name.line };
        let Some(parameters) = &definition.parameters else { return Ok(call) };
        let _open = self.next(input);
        let mut argument = Vec::new();
        let mut open_brackets = 0usize;
        let variadic_index = definition.is_variadic().then(|| parameters.len() - 1);
        let close = loop {
            let Some(mut token) = self.next(input) else {
                let message =
                    format!("this call of the macro `{}` is never closed with `)`", name.text);
                self.report.error(name.span, message);
                return Err(Reported);
            };
            match &*token.text {
                ")" if open_brackets == 0 => break token,
                "," if open_brackets == 0 && Some(call.arguments.len()) != variadic_index => {
                    call.arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                "(" => open_brackets += 1,
                ")" => open_brackets -= 1,
                // By the time that the argument is expanded, that macro may be on again.
                _ => token.frozen |= self.expanding.contains(&token.text),
            }
            argument.push(token);
        };
        // `F()` has one empty argument, unless `F` takes none.
        if !parameters.is_empty() || !call.arguments.is_empty() || !argument.is_empty() {
            call.arguments.push(argument);
        }
        if Some(call.arguments.len()) == variadic_index {
            call.arguments.push(Vec::new());
        }
        if call.arguments.len() != parameters.len() {
            let wanted = count(parameters.len(), "argument");
            let given = call.arguments.len();
            let message = format!("the macro `{}` takes {wanted}, not {given}", name.text);
            self.report.error(name.span, message);
            return Err(Reported);
        }
        call.span = name.span.to(close.span);
        Ok(call)
    }

    /// The macro's body, with the arguments in place of the parameters and each `##` carried out.
    fn substitute(&mut self, definition: &Macro, call: &Call) -> Result<Vec<Token>, Reported> {
        let body = &definition.body;
        let argument_tokens: usize = call.arguments.iter().map(Vec::len).sum();
        self.spend(1 + body.len() + argument_tokens, call.span)?;
        // Each argument is expanded at most once, however often the body names it.
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; call.arguments.len()];
        let mut output: Vec<Token> = Vec::new();
        // An empty argument leaves nothing for a `##` after it to paste on to.
        let mut left_is_empty = false;
        for (at, token) in body.iter().enumerate() {
            if token.is("##") || self.stringizes(definition, at) {
                continue;
            }
            let follows_paste = at > 0 && body[at - 1].is("##");
            let precedes_paste = body.get(at + 1).is_some_and(|next| next.is("##"));
            let mut tokens: &[Token] = match definition.parameter_index(token) {
                Some(index) if at > 0 && self.stringizes(definition, at - 1) => {
                    let text = format!("{:?}", spell(&call.arguments[index]));
                    self.spend(text.len(), call.span)?;
                    &[Token::new(TokenKind::String, &text, call.span)]
                }
                // An operand of `##` is pasted as it was written.
                Some(index) if follows_paste || precedes_paste => &call.arguments[index],
                Some(index) => expanded[index]
                    .get_or_insert_with(|| self.expand_argument(&call.arguments[index])),
                // The body's own tokens are blamed on the call, which is what the user is reading.
                None => &[Token { span: call.span, line: call.line, ..token.clone() }],
            };
            self.spend(tokens.len(), call.span)?;
            let pastes = follows_paste && !left_is_empty;
            left_is_empty = tokens.is_empty() && !pastes;
            let is_after_comma = output.last().is_some_and(|left| left.is(","));
            if pastes && is_after_comma && definition.is_variadic() {
                // `, ## __VA_ARGS__` loses its comma if there are no such arguments.
                output.truncate(output.len() - usize::from(tokens.is_empty()));
            } else if pastes
                && let Some(left) = output.last_mut()
                && let Some(right) = tokens.first()
            {
                // Pasting can double a token's length each time, so it is paid for by the byte.
                self.spend(left.text.len() + right.text.len(), call.span)?;
                if paste(left, right) {
                    tokens = &tokens[1..];
                } else if !self.macros.is_full_c {
                    // Microsoft's preprocessors leave the two as they are, and HLSL relies on it.
                    let message = format!(
                        "pasting `{}` and `{}` does not give one token",
                        left.text, right.text
                    );
                    self.report.error(left.span, message);
                }
            }
            output.extend_from_slice(tokens);
        }
        Ok(output)
    }

    /// Whether the body's token at `at` is a `#` that makes a string of the parameter after it.
    fn stringizes(&self, definition: &Macro, at: usize) -> bool {
        let is_parameter = |token| definition.parameter_index(token).is_some();
        definition.body[at].is("#") && definition.body.get(at + 1).is_some_and(is_parameter)
    }

    fn expand_argument(&mut self, argument: &[Token]) -> Vec<Token> {
        self.depth += 1;
        let tokens = self.expand(argument.to_vec());
        self.depth -= 1;
        tokens
    }

    /// Counts work against the limits. Once one is passed, no macro expands any more.
    fn spend(&mut self, tokens: usize, span: Span) -> Result<(), Reported> {
        let spent = &mut self.budget.expanded_tokens;
        if *spent > MAX_EXPANDED_TOKENS {
            return Err(Reported);
        }
        *spent += tokens;
        let message = if self.depth >= MAX_PREPROCESSOR_NESTING {
            *spent = usize::MAX;
            format!("macro calls nest deeper than the limit of {MAX_PREPROCESSOR_NESTING}")
        } else if *spent > MAX_EXPANDED_TOKENS {
            format!("macros expand to more than the limit of {MAX_EXPANDED_TOKENS} tokens")
        } else {
            return Ok(());
        };
        self.report.fatal(span, message);
        Err(Reported)
    }
}

/// `left ## right`. Says whether the two make one token.
fn paste(left: &mut Token, right: &Token) -> bool {
    let text = format!("{}{}", left.text, right.text);
    let [token] = &tokenize_synthetic(&text, left.span)[..] else { return false };
    *left = left.replaced(token.kind, &token.text);
    left.frozen = false;
    true
}
