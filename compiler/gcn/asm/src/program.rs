//! Reads a whole text: labels, directives and instructions, line by line.
//!
//! A branch may name a label further down. No instruction's size depends on a label's value, so the
//! first pass finds every address, and a second one, if it is needed, fills them in.

use core_source::{Diagnostic, Span};

use crate::expression::{Symbols, Value};
use crate::instruction::Machine;
use crate::parser::{Parser, error};
use crate::tokens::{Kind, Lexer, Token};
use crate::{Assembly, MAX_CODE_BYTES, MAX_ERRORS, Placed, Result};

pub const WORD_BYTES: usize = 4;
const ALIGN_HELP: &str = "`.p2align 2` pads to the next word";

/// What a pass has made so far.
#[derive(Default)]
pub struct Program {
    pub code: Vec<u8>,
    instructions: Vec<Placed>,
    /// Only the section `.text` is kept.
    pub is_outside_text: bool,
    /// Within a block that is skipped: where it began, and the directive that ends it.
    pub skipping: Option<(Span, &'static str)>,
    /// `.end` has been read, or the code is over its limit.
    pub has_ended: bool,
    errors: Vec<Diagnostic>,
}

pub fn assemble(text: &str, machine: &Machine) -> Result<Assembly, Vec<Diagnostic>> {
    let mut symbols = Symbols::default();
    let mut program = Program::read(text, machine, &mut symbols);
    // A line with an error has no size, so after one the addresses are not worth filling in.
    if symbols.needs_second_pass && program.errors.is_empty() {
        program = Program::read(text, machine, &mut symbols.for_second_pass());
    }
    let Program { code, instructions, errors, .. } = program;
    if !errors.is_empty() {
        return Err(errors);
    }
    if code.is_empty() {
        return Err(vec![Diagnostic::error("the assembly has no instructions")]);
    }
    if !code.len().is_multiple_of(WORD_BYTES) {
        let message = format!("the code has {} bytes, which is not whole words", code.len());
        return Err(vec![Diagnostic::error(message).with_help(ALIGN_HELP)]);
    }
    Ok(Assembly { chip: machine.chip, wave_size: machine.wave_size, code, instructions })
}

impl Program {
    fn read<'a>(text: &'a str, machine: &Machine, symbols: &mut Symbols<'a>) -> Program {
        let mut program = Program::default();
        let mut lexer = Lexer::new(text);
        while !program.has_ended && program.errors.len() < MAX_ERRORS {
            let tokens = lexer.statement().unwrap_or_else(|error| {
                program.errors.push(error);
                Vec::new()
            });
            let Some(first) = tokens.first() else { break };
            if let Some((_, end)) = program.skipping {
                program.skipping.take_if(|_| first.is(end));
                continue;
            }
            let mut parser = Parser::new(&tokens, machine, symbols, program.code.len());
            if let Err(error) = program.statement(&mut parser) {
                program.errors.push(error);
            }
        }
        if let Some((start, end)) = program.skipping {
            program.errors.push(error(start, format!("this block has no `{end}`")));
        }
        program
    }

    fn statement(&mut self, parser: &mut Parser) -> Result {
        while parser.sees(1, ":") {
            let label = parser.take(Kind::Word, "a label that starts with no digit")?;
            parser.skip(1);
            if !self.is_outside_text {
                parser.symbols.define(label, Value::address(parser.address), true)?;
            }
        }
        let Some(first) = parser.peek(0) else { return Ok(()) };
        if parser.sees(1, "=") {
            parser.assignment("=")?;
        } else if first.kind == Kind::Word && first.text.starts_with('.') {
            self.directive(parser)?;
        } else {
            self.instruction(first, parser)?;
        }
        parser.expect_end()
    }

    fn instruction(&mut self, first: Token, parser: &mut Parser) -> Result {
        let (parts, words) = parser.instruction()?;
        let span = first.span.to(parser.last());
        if self.is_outside_text {
            return Err(error(span, "an instruction must be in the section `.text`"));
        }
        let start = self.code.len();
        if !start.is_multiple_of(WORD_BYTES) {
            return Err(error(span, "an instruction must start at a word").with_help(ALIGN_HELP));
        }
        for word in words {
            self.append(&word.to_le_bytes(), 1, span)?;
        }
        let bytes = start..self.code.len();
        self.instructions.push(Placed { bytes, line: first.line, span, parts });
        Ok(())
    }

    /// Appends `bytes` so many times. `span` is what asks for them.
    pub fn append(&mut self, bytes: &[u8], times: usize, span: Span) -> Result {
        if bytes.len().saturating_mul(times) > MAX_CODE_BYTES - self.code.len() {
            self.has_ended = true;
            let limit = MAX_CODE_BYTES >> 20;
            return Err(error(span, format!("the code is over the limit of {limit} MiB")));
        }
        self.code.extend(bytes.repeat(times));
        Ok(())
    }
}
