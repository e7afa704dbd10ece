//! Words to assembly text, with ids named after what they are.

use core_listing::{Block, Line, Listing, Origin, TokenKind};
use core_source::SpirvModule;
use rspirv::grammar::OperandKind;
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{Expected, enumerant_name, instruction_set};
use super::number::Number;
use crate::Result;
use crate::module::{Id, Inst, Module, grammar_of, split_string};

/// The column at which opcodes start.
const INDENT: usize = 16;
const MAX_NAME: usize = 40;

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
    listing.line().token(TokenKind::Comment, "; SPIR-V");
    listing
        .line()
        .token(TokenKind::Comment, format_args!("; Version: 1.{}", module.version >> 8 & 0xff));
    let mut block = None;
    for inst in &module.insts {
        if inst.op == Op::Label {
            let (label, first_line) =
                (format!("%{}", printer.name(inst.result)), listing.lines.len() as u32);
            listing.blocks.push(Block { id: inst.result, label, first_line, ..Block::default() });
        }
        block = if inst.op == Op::Label {
            Some(inst.result)
        } else {
            block.filter(|_| inst.op != Op::FunctionEnd)
        };
        let origin = inst.span.map(|span| {
            listing.origins.push(Origin { spans: vec![span], reason: None });
            listing.origins.len() as u32 - 1
        });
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

    fn name_ids(&mut self) {
        let mut taken = FxHashSet::default();
        for inst in self.module.insts.iter().filter(|inst| inst.result != 0) {
            let given = Some(self.module.name((inst.result, None))).filter(|name| !name.is_empty());
            let Some(name) = given.or_else(|| self.describe(inst)) else { continue };
            let legal = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
            let mut name: String = name.chars().take(MAX_NAME).map(legal).collect();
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
            Op::TypePointer => format!(
                "_ptr_{}_{}",
                enumerant_name(OperandKind::StorageClass, inst.arg(0))?,
                of(1)
            ),
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::Constant => {
                let value = self
                    .number(inst.ty)?
                    .format(u64::from(inst.arg(0)) | u64::from(inst.arg(1)) << 32);
                format!("{}_{}", self.name(inst.ty), value.trim_end_matches(".0").replace('-', "n"))
            }
            _ => return None,
        })
    }

    fn instruction(&self, inst: &Inst, line: &mut Line) {
        if inst.result != 0 {
            let name = self.name(inst.result);
            line.pad_to(INDENT.saturating_sub(name.len() + 4));
            line.token(TokenKind::Def(inst.result), format_args!("%{name}")).plain(" = ");
        }
        line.pad_to(INDENT).token(TokenKind::Opcode, inst.name());
        if inst.ty != 0 {
            line.plain(" ").token(TokenKind::Type, format_args!("%{}", self.name(inst.ty)));
        }
        let (mut words, mut expected) = (inst.args, Expected::new(inst.grammar.operands));
        while !words.is_empty() {
            let kind = expected.take().unwrap_or(OperandKind::LiteralInteger);
            let (token, text) = self.operand(inst, kind, &mut words, &mut expected);
            line.plain(" ").token(token, text);
        }
    }

    /// Takes at least one word.
    fn operand(
        &self,
        inst: &Inst,
        kind: OperandKind,
        words: &mut &[u32],
        expected: &mut Expected,
    ) -> (TokenKind, String) {
        use OperandKind::*;
        let (all, word) = (*words, words[0]);
        *words = &all[1..];
        let number = match kind {
            IdRef | IdScope | IdMemorySemantics => {
                return (TokenKind::Use(word), format!("%{}", self.name(word)));
            }
            LiteralString => {
                let text;
                (text, *words) = split_string(all);
                return (
                    TokenKind::Name,
                    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
                );
            }
            LiteralExtInstInteger => {
                let table = self
                    .module
                    .instruction_set(inst.arg(0))
                    .ok()
                    .and_then(|name| instruction_set(&name));
                let row = table.and_then(|table| table.lookup_opcode(word));
                return (TokenKind::Opcode, row.map_or(word.to_string(), |row| row.opname.into()));
            }
            LiteralSpecConstantOpInteger => {
                let Some(inner) = grammar_of(word) else {
                    return (TokenKind::Opcode, word.to_string());
                };
                *expected = Expected::new(inner.operands);
                return (TokenKind::Opcode, inner.opname.into());
            }
            LiteralInteger => Number::WORD,
            LiteralFloat => Number::Float { bits: 32 },
            LiteralContextDependentNumber => {
                let selector_type =
                    || self.module.definition(inst.arg(0)).map_or(0, |selector| selector.ty);
                self.number(if inst.op == Op::Switch { selector_type() } else { inst.ty })
                    .unwrap_or(Number::WORD)
            }
            _ => {
                expected.add_parameters(kind, word);
                return (
                    TokenKind::Keyword,
                    enumerant_name(kind, word).unwrap_or_else(|| format!("!{word}")),
                );
            }
        };
        let high =
            if number.words() == 2 { words.split_off_first().copied().unwrap_or(0) } else { 0 };
        (TokenKind::Constant, number.format(u64::from(word) | u64::from(high) << 32))
    }
}
