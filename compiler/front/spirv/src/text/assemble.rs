//! Assembly text to words.
//!
//! Line ends mean nothing: an instruction runs until the next opcode or `%name =`. Ids are numbered
//! in the order in which they first appear, as `spirv-as` numbers them.

use std::sync::LazyLock;

use core_source::{Diagnostic, FileId, Span, SpirvModule};
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;

use super::grammar::{Expected, enumerant_value, instruction_set};
use super::number::Number;
use crate::Result;
use crate::module::{Grammar, Id, NO_ID, grammar_of, split_string};

/// What `spirv-as` writes, so that the two give the same file.
const GENERATOR: u32 = 7 << 16;
/// A version has its major number in the third byte, and its minor number in the second.
const VERSION_1_0: u32 = 0x1_0000;
const VERSION_1_6: u32 = 0x1_0600;
/// The word of the header that is one more than the highest id.
const ID_BOUND_WORD: usize = 3;
/// More than fit in the largest file, unless they are far shorter than real ones.
const MAX_INSTRUCTIONS: usize = 1 << 19;

/// Names that opcodes had before they joined the core, which older tools still print.
const VENDOR_SUFFIXES: [&str; 3] = ["KHR", "EXT", "GOOGLE"];

static GRAMMAR_BY_NAME: LazyLock<FxHashMap<&str, Grammar>> =
    LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|row| (row.opname, row)).collect());

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    span: Span,
}

impl Token<'_> {
    fn error(self, expected: &str) -> Diagnostic {
        let shown: String = self.text.chars().take(40).collect();
        Diagnostic::error(format!("expected {expected}, found `{shown}`")).at(self.span)
    }
}

fn tokenize(text: &str, file: FileId) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let length = match first {
            ';' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '=' => 1,
            '"' => string_length(rest).ok_or_else(|| {
                Diagnostic::error("this string is never closed")
                    .at(Span::new(file, start..start + 1))
            })?,
            _ => {
                rest.find(|c: char| c.is_whitespace() || c == ';' || c == '=').unwrap_or(rest.len())
            }
        };
        let is_comment = first == ';';
        if !is_comment {
            let span = Span::new(file, start..start + length);
            tokens.push(Token { text: &rest[..length], span });
        }
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The length of the quoted string that `text` starts with, quotes included.
fn string_length(text: &str) -> Option<usize> {
    let mut position = 1;
    loop {
        match text.as_bytes().get(position)? {
            b'"' => return Some(position + 1),
            b'\\' => position += 2,
            _ => position += 1,
        }
    }
}

/// The bytes of a string's text. A backslash only means that the next byte stands for itself.
fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = text.bytes();
    let mut unescaped = Vec::new();
    while let Some(byte) = bytes.next() {
        if byte == b'\\' {
            unescaped.extend(bytes.next());
        } else {
            unescaped.push(byte);
        }
    }
    unescaped
}

/// Whether the tokens start with `%name =`.
fn names_result(tokens: &[Token]) -> bool {
    tokens.get(1).is_some_and(|token| token.text == "=")
}

fn is_opcode(token: Token) -> bool {
    token.text.strip_prefix("Op").is_some_and(|name| name.starts_with(char::is_uppercase))
}

/// How many of the tokens belong to the first instruction.
fn instruction_length(tokens: &[Token]) -> usize {
    let first_operand = if names_result(tokens) { 3 } else { 1 };
    (first_operand..tokens.len())
        .find(|&index| is_opcode(tokens[index]) || names_result(&tokens[index..]))
        .unwrap_or(tokens.len())
}

/// Looks up an opcode's name without its `Op`.
fn grammar_named(name: &str) -> Option<Grammar> {
    let without_suffix = VENDOR_SUFFIXES.iter().filter_map(|suffix| name.strip_suffix(suffix));
    [name].into_iter().chain(without_suffix).find_map(|name| GRAMMAR_BY_NAME.get(name).copied())
}

/// The version in the comment that `spirv-dis` starts with.
fn declared_version(text: &str) -> Option<u32> {
    let minor = text.lines().take(5).find_map(|line| line.trim().strip_prefix("; Version: 1."))?;
    let minor: u8 = minor.parse().ok()?;
    Some(VERSION_1_0 | u32::from(minor) << 8)
}

#[derive(Default)]
struct Assembler<'a> {
    ids: FxHashMap<&'a str, Id>,
    /// For each number type and each value of one, how its literals are spelt.
    numbers: FxHashMap<Id, Number>,
    instruction_sets: FxHashMap<Id, String>,
    words: Vec<u32>,
}

/// Assembles the text of `file`. Every instruction gets its place in that text as its span.
pub fn assemble(text: &str, file: FileId) -> Result<SpirvModule> {
    let tokens = tokenize(text, file)?;
    let version = declared_version(text).unwrap_or(VERSION_1_6);
    let header = vec![MAGIC_NUMBER, version, GENERATOR, 0, 0];
    let mut assembler = Assembler { words: header, ..Assembler::default() };
    let mut spans = Vec::new();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let (instruction, after) = rest.split_at(instruction_length(rest));
        let span = instruction[0].span.to(instruction[instruction.len() - 1].span);
        if spans.len() == MAX_INSTRUCTIONS {
            let message = format!("the text is over the limit of {MAX_INSTRUCTIONS} instructions");
            return Err(Diagnostic::error(message).at(span));
        }
        assembler.instruction(instruction).map_err(|error| error.at(span))?;
        spans.push(Some(span));
        rest = after;
    }
    assembler.words[ID_BOUND_WORD] = assembler.ids.len() as u32 + 1;
    Ok(SpirvModule { words: assembler.words, spans, stage: None })
}

impl<'a> Assembler<'a> {
    fn instruction(&mut self, tokens: &[Token<'a>]) -> Result<()> {
        let (result, opcode, mut operands) = match tokens {
            [result, equals, opcode, operands @ ..] if equals.text == "=" => {
                (Some(*result), *opcode, operands)
            }
            [opcode, operands @ ..] => (None, *opcode, operands),
            [] => return Ok(()),
        };
        let name = opcode.text;
        let grammar = name.strip_prefix("Op").and_then(grammar_named);
        let grammar = grammar.ok_or_else(|| opcode.error("an opcode"))?;
        let has = |kind| grammar.operands.iter().any(|operand| operand.kind == kind);
        let too_few = || Diagnostic::error(format!("{name} needs more operands"));

        let start = self.words.len();
        self.words.push(grammar.opcode as u32);
        // The text has the result before its type, and the binary after it.
        let mut ty = NO_ID;
        if has(OperandKind::IdResultType) {
            ty = self.push_id(*operands.split_off_first().ok_or_else(too_few)?)?;
        }
        let result = self.push_result(name, result, has(OperandKind::IdResult))?;

        let first_argument = self.words.len();
        let mut expected = Expected::new(grammar.operands);
        for &token in operands {
            let kind = expected.take().ok_or_else(|| token.error(&format!("the end of {name}")))?;
            // A constant's literal has the constant's type. A switch's literals have the type of
            // its first operand, and an extended instruction is of the set in its first operand.
            let context = if ty == NO_ID || kind == OperandKind::LiteralExtInstInteger {
                self.words.get(first_argument).copied().unwrap_or(NO_ID)
            } else {
                ty
            };
            self.push_operand(kind, token, context, &mut expected)?;
        }
        if !expected.is_satisfied() {
            return Err(too_few());
        }

        let Ok(length) = u16::try_from(self.words.len() - start) else {
            return Err(Diagnostic::error("an instruction is too long"));
        };
        self.words[start] |= u32::from(length) << 16;
        self.remember(grammar.opcode, ty, result, first_argument);
        Ok(())
    }

    /// Notes what later operands need to know of the instruction just assembled.
    fn remember(&mut self, op: Op, ty: Id, result: Id, first_argument: usize) {
        let args = &self.words[first_argument..];
        if op == Op::ExtInstImport {
            self.instruction_sets.insert(result, split_string(args).0);
        } else if let Some(number) = Number::declared_by(op, args) {
            self.numbers.insert(result, number);
        } else if let Some(&number) = self.numbers.get(&ty) {
            self.numbers.insert(result, number);
        }
    }

    fn push_result(&mut self, name: &str, result: Option<Token<'a>>, is_due: bool) -> Result<Id> {
        let message = match (result, is_due) {
            (Some(result), true) => return self.push_id(result),
            (None, false) => return Ok(NO_ID),
            (None, true) => format!("{name} has a result: write `%name = {name}`"),
            (Some(_), false) => format!("{name} has no result to give a name to"),
        };
        Err(Diagnostic::error(message))
    }

    /// `context` is the id that says how a literal is to be read: a type, a value or a set.
    fn push_operand(
        &mut self,
        kind: OperandKind,
        token: Token<'a>,
        context: Id,
        expected: &mut Expected,
    ) -> Result<()> {
        use OperandKind::*;
        match kind {
            IdRef | IdScope | IdMemorySemantics => {
                self.push_id(token)?;
            }
            LiteralString => self.push_string(token)?,
            LiteralInteger => self.push_number(Number::WORD, token)?,
            LiteralFloat => self.push_number(Number::Float { bits: 32 }, token)?,
            LiteralContextDependentNumber => {
                let Some(&number) = self.numbers.get(&context) else {
                    let message = "this number's type is not a declared integer or float type";
                    return Err(Diagnostic::error(message));
                };
                self.push_number(number, token)?;
            }
            LiteralExtInstInteger => {
                let number = self.extended_opcode(context, token.text).or(token.text.parse().ok());
                self.words.push(number.ok_or_else(|| token.error("an instruction of this set"))?);
            }
            LiteralSpecConstantOpInteger => {
                let by_number = || grammar_of(token.text.parse().ok()?);
                let inner = grammar_named(token.text).or_else(by_number);
                let inner = inner.ok_or_else(|| token.error("an opcode without its `Op`"))?;
                // The remaining operands are those of the inner opcode.
                *expected = Expected::new(inner.operands);
                self.words.push(inner.opcode as u32);
            }
            _ => {
                // `!7` gives an enumerant by its number.
                let by_number = || token.text.strip_prefix('!')?.parse().ok();
                let value = enumerant_value(kind, token.text).or_else(by_number);
                let value = value.ok_or_else(|| token.error(&format!("a value of {kind:?}")))?;
                expected.add_parameters(kind, value);
                self.words.push(value);
            }
        }
        Ok(())
    }

    fn extended_opcode(&self, set: Id, name: &str) -> Option<u32> {
        let table = instruction_set(self.instruction_sets.get(&set)?)?;
        table.iter().find(|row| row.opname == name).map(|row| row.opcode.into())
    }

    fn push_id(&mut self, token: Token<'a>) -> Result<Id> {
        let name = token.text.strip_prefix('%').filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| token.error("an id"))?;
        let next = self.ids.len() as Id + 1;
        let id = *self.ids.entry(name).or_insert(next);
        self.words.push(id);
        Ok(id)
    }

    fn push_number(&mut self, number: Number, token: Token) -> Result<()> {
        let value =
            number.parse(token.text).ok_or_else(|| token.error("a number that fits the type"))?;
        self.words.push(value as u32);
        if number.is_two_words() {
            self.words.push((value >> 32) as u32);
        }
        Ok(())
    }

    fn push_string(&mut self, token: Token) -> Result<()> {
        let inside = token.text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        let mut bytes = unescape(inside.ok_or_else(|| token.error("a string in quotes"))?);
        // At least one zero byte ends the string, and more fill its last word.
        bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
        self.words.extend(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        Ok(())
    }
}
