//! Assembly text to words. Ids are numbered in the order in which they first appear, as `spirv-as` numbers them.

use std::sync::LazyLock;

use core_source::{Diagnostic, FileId, Span, SpirvModule};
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;

use super::grammar::{Expected, enumerant_value, instruction_set};
use super::number::Number;
use crate::Result;
use crate::module::{Grammar, HEADER_WORDS, Id, grammar_of, split_string};

/// What `spirv-as` writes, so that the two give the same file.
const GENERATOR: u32 = 7 << 16;
const LATEST_VERSION: u32 = 0x1_0600;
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
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start_matches('\u{feff}').trim_start());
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
        if first != ';' {
            tokens.push(Token {
                text: &rest[..length],
                span: Span::new(file, start..start + length),
            });
        }
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (end, b'"') => return Some(end + 1),
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}

fn starts_instruction(tokens: &[Token]) -> bool {
    let is_opcode =
        |text: &str| text.starts_with("Op") && text[2..].starts_with(char::is_uppercase);
    is_opcode(tokens[0].text) || tokens.get(1).is_some_and(|next| next.text == "=")
}

fn grammar_named(name: &str) -> Option<Grammar> {
    let older = VENDOR_SUFFIXES.iter().filter_map(|suffix| name.strip_suffix(suffix));
    [name].into_iter().chain(older).find_map(|name| GRAMMAR_BY_NAME.get(name).copied())
}

/// The version in the comment that `spirv-dis` starts with.
fn declared_version(text: &str) -> Option<u32> {
    let minor = text.lines().take(5).find_map(|line| line.trim().strip_prefix("; Version: 1."))?;
    minor.parse::<u8>().ok().map(|minor| 0x1_0000 | u32::from(minor) << 8)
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
    let all = tokenize(text, file)?;
    let header =
        vec![MAGIC_NUMBER, declared_version(text).unwrap_or(LATEST_VERSION), GENERATOR, 0, 0];
    let mut assembler = Assembler { words: header, ..Assembler::default() };
    let (mut tokens, mut spans) = (&all[..], Vec::new());
    while !tokens.is_empty() {
        let head = if tokens.get(1).is_some_and(|token| token.text == "=") { 3 } else { 1 };
        let length = (head..tokens.len())
            .find(|&index| starts_instruction(&tokens[index..]))
            .unwrap_or(tokens.len());
        let span = tokens[0].span.to(tokens[length - 1].span);
        if spans.len() == MAX_INSTRUCTIONS {
            return Err(Diagnostic::error(format!(
                "the text is over the limit of {MAX_INSTRUCTIONS} instructions"
            ))
            .at(span));
        }
        assembler.instruction(&tokens[..length]).map_err(|error| error.at(span))?;
        spans.push(Some(span));
        tokens = &tokens[length..];
    }
    assembler.words[HEADER_WORDS - 2] = assembler.ids.len() as u32 + 1;
    Ok(SpirvModule { words: assembler.words, spans, stage: None })
}

impl<'a> Assembler<'a> {
    fn push_id(&mut self, token: Token<'a>) -> Result<Id> {
        let name = token
            .text
            .strip_prefix('%')
            .filter(|name| !name.is_empty())
            .ok_or_else(|| token.error("an id"))?;
        let next = self.ids.len() as Id + 1;
        let id = *self.ids.entry(name).or_insert(next);
        self.words.push(id);
        Ok(id)
    }

    fn instruction(&mut self, tokens: &[Token<'a>]) -> Result<()> {
        let (result, opcode, mut operands) = match tokens {
            [result, equals, opcode, operands @ ..] if equals.text == "=" => {
                (Some(*result), *opcode, operands)
            }
            [opcode, operands @ ..] => (None, *opcode, operands),
            [] => return Ok(()),
        };
        let grammar = opcode
            .text
            .strip_prefix("Op")
            .and_then(grammar_named)
            .ok_or_else(|| opcode.error("an opcode"))?;
        let (name, start) = (opcode.text, self.words.len());
        let too_few = || Diagnostic::error(format!("{name} needs more operands"));
        let has = |kind| grammar.operands.iter().any(|operand| operand.kind == kind);
        self.words.push(grammar.opcode as u32);
        let ty = has(OperandKind::IdResultType)
            .then(|| self.push_id(*operands.split_off_first().ok_or_else(too_few)?));
        let ty = ty.transpose()?.unwrap_or(0);
        let result = match (result, has(OperandKind::IdResult)) {
            (Some(result), true) => self.push_id(result)?,
            (None, false) => 0,
            (None, true) => {
                return Err(Diagnostic::error(format!(
                    "{name} has a result: write `%name = {name}`"
                )));
            }
            (Some(_), false) => {
                return Err(Diagnostic::error(format!("{name} has no result to give a name to")));
            }
        };
        let (first_argument, mut expected) = (self.words.len(), Expected::new(grammar.operands));
        for &token in operands {
            let kind = expected.take().ok_or_else(|| token.error(&format!("the end of {name}")))?;
            // A switch's literals have the type of its selector, and an extended instruction follows its set.
            let context = if ty == 0 || kind == OperandKind::LiteralExtInstInteger {
                self.words.get(first_argument).copied()
            } else {
                Some(ty)
            };
            self.operand(kind, token, context.unwrap_or(0), &mut expected)?;
        }
        if !expected.is_satisfied() {
            return Err(too_few());
        }
        let length = u16::try_from(self.words.len() - start);
        self.words[start] |=
            u32::from(length.map_err(|_| Diagnostic::error("an instruction is too long"))?) << 16;
        let args = &self.words[first_argument..];
        if grammar.opcode == Op::ExtInstImport {
            self.instruction_sets.insert(result, split_string(args).0);
        } else if let Some(number) =
            Number::declared_by(grammar.opcode, args).or(self.numbers.get(&ty).copied())
        {
            self.numbers.insert(result, number);
        }
        Ok(())
    }

    fn push_number(&mut self, number: Number, token: Token) -> Result<()> {
        let value =
            number.parse(token.text).ok_or_else(|| token.error("a number that fits the type"))?;
        self.words.extend(&[value as u32, (value >> 32) as u32][..number.words()]);
        Ok(())
    }

    fn push_string(&mut self, token: Token) -> Result<()> {
        let inside = token.text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        let mut escaped = false;
        let is_kept = |&byte: &u8| {
            escaped = byte == b'\\' && !escaped;
            !escaped
        };
        let mut bytes: Vec<u8> = inside
            .ok_or_else(|| token.error("a string in quotes"))?
            .bytes()
            .filter(is_kept)
            .collect();
        bytes.resize(bytes.len() / 4 * 4 + 4, 0);
        self.words.extend(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        Ok(())
    }

    fn operand(
        &mut self,
        kind: OperandKind,
        token: Token<'a>,
        context: Id,
        expected: &mut Expected,
    ) -> Result<()> {
        use OperandKind::*;
        let word = match kind {
            IdRef | IdScope | IdMemorySemantics => return self.push_id(token).map(drop),
            LiteralString => return self.push_string(token),
            LiteralInteger => return self.push_number(Number::WORD, token),
            LiteralFloat => return self.push_number(Number::Float { bits: 32 }, token),
            LiteralContextDependentNumber => {
                let unknown = || {
                    Diagnostic::error("this number's type is not a declared integer or float type")
                };
                return self.push_number(*self.numbers.get(&context).ok_or_else(unknown)?, token);
            }
            LiteralExtInstInteger => {
                let table =
                    self.instruction_sets.get(&context).and_then(|name| instruction_set(name));
                let row = table.and_then(|table| table.iter().find(|row| row.opname == token.text));
                let number = row.map(|row| row.opcode.into()).or(token.text.parse().ok());
                number.ok_or_else(|| token.error("an instruction of this set"))?
            }
            LiteralSpecConstantOpInteger => {
                let inner =
                    grammar_named(token.text).or_else(|| grammar_of(token.text.parse().ok()?));
                let inner = inner.ok_or_else(|| token.error("an opcode without its `Op`"))?;
                *expected = Expected::new(inner.operands);
                inner.opcode as u32
            }
            _ => {
                let raw = || token.text.strip_prefix('!')?.parse().ok();
                let value = enumerant_value(kind, token.text).or_else(raw);
                let value = value.ok_or_else(|| token.error(&format!("a value of {kind:?}")))?;
                expected.add_parameters(kind, value);
                value
            }
        };
        self.words.push(word);
        Ok(())
    }
}
