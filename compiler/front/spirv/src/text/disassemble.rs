//! Words to assembly text, with ids named after what they are.

use core_listing::{Block, Line, Listing, Origin, TokenKind};
use core_source::SpirvModule;
use rspirv::grammar::OperandKind;
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{Expected, enumerant_name, instruction_set};
use super::number::Number;
use crate::Result;
use crate::module::{Id, Inst, Module, NO_ID, grammar_of, join_words, split_string};

/// The column at which opcodes start.
const INDENT: usize = 16;
const MAX_NAME_LENGTH: usize = 40;

struct Printer<'m, 'a> {
    module: &'m Module<'a>,
    names: FxHashMap<Id, String>,
}

/// The listing's text assembles to the same module, perhaps with its ids renumbered.
pub fn disassemble(binary: &SpirvModule) -> Result<Listing> {
    let module = Module::parse(binary)?;
    let mut printer = Printer { module: &module, names: FxHashMap::default() };
    printer.name_ids();

    let mut listing = Listing::default();
    let minor_version = module.version >> 8 & 0xff;
    listing.line().token(TokenKind::Comment, "; SPIR-V");
    listing.line().token(TokenKind::Comment, format_args!("; Version: 1.{minor_version}"));
    let mut block = None;
    for inst in &module.insts {
        if inst.op == Op::Label {
            let label = format!("%{}", printer.name(inst.result));
            let first_line = listing.lines.len() as u32;
            listing.blocks.push(Block { id: inst.result, label, first_line, ..Block::default() });
            block = Some(inst.result);
        } else if inst.op == Op::FunctionEnd {
            block = None;
        }
        let mut origin = None;
        if let Some(span) = inst.span {
            origin = Some(listing.origins.len() as u32);
            listing.origins.push(Origin { spans: vec![span], reason: None });
        }
        printer.instruction(inst, listing.push(Line { origin, block, ..Line::default() }));
    }
    Ok(listing)
}

impl Printer<'_, '_> {
    fn name(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn number(&self, type_id: Id) -> Option<Number> {
        self.module.definition(type_id).ok().and_then(|ty| Number::declared_by(ty.op, ty.args))
    }

    /// Gives a distinct name to every id that has an `OpName` or that can be described.
    fn name_ids(&mut self) {
        let mut taken = FxHashSet::default();
        for inst in self.module.insts.iter().filter(|inst| inst.result != NO_ID) {
            let given = Some(self.module.name((inst.result, None))).filter(|name| !name.is_empty());
            let Some(name) = given.or_else(|| self.describe(inst)) else { continue };
            let legal = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
            let mut name: String = name.chars().take(MAX_NAME_LENGTH).map(legal).collect();
            // A name of digits alone could be that of an id that has no name.
            while name.bytes().all(|byte| byte.is_ascii_digit()) || !taken.insert(name.clone()) {
                name += &format!("_{}", inst.result);
            }
            self.names.insert(inst.result, name);
        }
    }

    /// A name for a type or a constant that has none.
    fn describe(&self, inst: &Inst) -> Option<String> {
        let of = |index| self.name(inst.arg(index));
        let sized = |name: &str| {
            if inst.arg(0) == 32 { name.to_owned() } else { format!("{name}{}", inst.arg(0)) }
        };
        Some(match inst.op {
            Op::TypeVoid => "void".into(),
            Op::TypeBool => "bool".into(),
            Op::TypeInt => sized(if inst.arg(1) == 0 { "uint" } else { "int" }),
            Op::TypeFloat => sized("float"),
            Op::TypeVector => format!("v{}{}", inst.arg(1), of(0)),
            Op::TypeMatrix => format!("mat{}{}", inst.arg(1), of(0)),
            Op::TypeArray => format!("_arr_{}_{}", of(0), of(1)),
            Op::TypeRuntimeArray => format!("_runtimearr_{}", of(0)),
            Op::TypePointer => {
                let class = enumerant_name(OperandKind::StorageClass, inst.arg(0))?;
                format!("_ptr_{class}_{}", of(1))
            }
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::Constant => {
                let value = self.number(inst.ty)?.format(inst.constant_bits());
                format!("{}_{}", self.name(inst.ty), value.trim_end_matches(".0").replace('-', "n"))
            }
            _ => return None,
        })
    }

    fn instruction(&self, inst: &Inst, line: &mut Line) {
        if inst.result != NO_ID {
            let name = self.name(inst.result);
            line.pad_to(INDENT.saturating_sub(name.len() + "% = ".len()));
            line.token(TokenKind::Def(inst.result), format_args!("%{name}")).plain(" = ");
        }
        line.pad_to(INDENT).token(TokenKind::Opcode, inst.name());
        if inst.ty != NO_ID {
            line.plain(" ").token(TokenKind::Type, format_args!("%{}", self.name(inst.ty)));
        }
        let mut words = inst.args;
        let mut expected = Expected::new(inst.grammar.operands);
        while !words.is_empty() {
            let kind = expected.take().unwrap_or(OperandKind::LiteralInteger);
            let (token, text) = self.operand(inst, kind, &mut words, &mut expected);
            line.plain(" ").token(token, text);
        }
    }

    /// Takes one operand, which is at least one word, from the start of `words`.
    fn operand(
        &self,
        inst: &Inst,
        kind: OperandKind,
        words: &mut &[u32],
        expected: &mut Expected,
    ) -> (TokenKind, String) {
        use OperandKind::*;
        if kind == LiteralString {
            let (text, rest) = split_string(words);
            *words = rest;
            let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
            return (TokenKind::Name, format!("\"{escaped}\""));
        }
        let word = words[0];
        *words = &words[1..];
        let mut literal = |number: Number| {
            let high = if number.is_two_words() { words.split_off_first() } else { None };
            (TokenKind::Constant, number.format(join_words(word, high.copied().unwrap_or(0))))
        };
        match kind {
            IdRef | IdScope | IdMemorySemantics => {
                (TokenKind::Use(word), format!("%{}", self.name(word)))
            }
            LiteralInteger => literal(Number::WORD),
            LiteralFloat => literal(Number::Float { bits: 32 }),
            LiteralContextDependentNumber => literal(self.type_of_literals(inst)),
            LiteralExtInstInteger => {
                let name = self.extended_name(inst.arg(0), word);
                (TokenKind::Opcode, name.map_or(word.to_string(), String::from))
            }
            LiteralSpecConstantOpInteger => match grammar_of(word) {
                Some(inner) => {
                    // The remaining operands are those of the inner opcode.
                    *expected = Expected::new(inner.operands);
                    (TokenKind::Opcode, inner.opname.into())
                }
                None => (TokenKind::Opcode, word.to_string()),
            },
            _ => {
                expected.add_parameters(kind, word);
                let name = enumerant_name(kind, word).unwrap_or_else(|| format!("!{word}"));
                (TokenKind::Keyword, name)
            }
        }
    }

    /// A constant's literal has the constant's type, and a switch's have that of its selector.
    fn type_of_literals(&self, inst: &Inst) -> Number {
        let ty = match inst.op {
            Op::Switch => self.module.type_of(inst.arg(0)).unwrap_or(NO_ID),
            _ => inst.ty,
        };
        self.number(ty).unwrap_or(Number::WORD)
    }

    fn extended_name(&self, set: Id, opcode: u32) -> Option<&'static str> {
        let table = instruction_set(&self.module.instruction_set(set).ok()?)?;
        Some(table.lookup_opcode(opcode)?.opname)
    }
}
