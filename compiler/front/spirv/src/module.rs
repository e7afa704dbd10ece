//! A SPIR-V binary split into instructions, with look-ups by id.
//!
//! A binary is a header and then instructions. The first word of an instruction has its opcode in
//! the low half, and its length in words in the high half. Then come the id of its result's type
//! and the id of its result, if it has them, and then its operands.
//!
//! rspirv's grammar says what each instruction holds. Its loader is not used: it sorts instructions
//! into sections, which loses their place in the span table, and it panics on some damaged
//! binaries.

use std::sync::LazyLock;

use core_source::{Diagnostic, Span, SpirvModule};
use rspirv::grammar::{self, OperandKind, OperandQuantifier};
use rspirv::spirv::{self, Decoration, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::Result;

/// The number by which SPIR-V names a type, a value, a block or a function.
pub type Id = u32;
/// An opcode's row in the grammar: its name and the kinds of its operands.
pub type Grammar = &'static grammar::Instruction<'static>;

/// Ids start at 1.
pub const NO_ID: Id = 0;
/// The specification's own limit.
const MAX_ID_BOUND: u32 = 0x3f_ffff;
const MAX_INSTRUCTIONS: usize = 1 << 20;
/// More names, and more decorated things, than most modules have.
const USUAL_SUBJECTS: usize = 56;
/// In `Module::definitions`, an id that no instruction defines.
const UNDEFINED: u32 = u32::MAX;

/// What splitting an instruction needs from its grammar.
struct Form {
    grammar: Grammar,
    required_operands: usize,
    has_type: bool,
    has_result: bool,
}

impl Form {
    fn of(grammar: Grammar) -> Form {
        let operands = grammar.operands.iter();
        let starts_with = |kind| operands.clone().take(2).any(|operand| operand.kind == kind);
        let required = operands.clone().filter(|it| it.quantifier == OperandQuantifier::One);
        Form {
            grammar,
            required_operands: required.count(),
            has_type: starts_with(OperandKind::IdResultType),
            has_result: starts_with(OperandKind::IdResult),
        }
    }
}

static FORMS: LazyLock<FxHashMap<u32, Form>> = LazyLock::new(|| {
    grammar::INSTRUCTION_TABLE.iter().map(|row| (row.opcode as u32, Form::of(row))).collect()
});

pub fn grammar_of(opcode: u32) -> Option<Grammar> {
    FORMS.get(&opcode).map(|form| form.grammar)
}

/// One instruction, which borrows its words from the binary.
#[derive(Clone, Copy)]
pub struct Inst<'a> {
    pub op: Op,
    pub grammar: Grammar,
    /// The result's type, or [`NO_ID`].
    pub ty: Id,
    /// [`NO_ID`] if the instruction has no result.
    pub result: Id,
    /// The words after the result.
    pub args: &'a [u32],
    pub span: Option<Span>,
}

impl<'a> Inst<'a> {
    /// Past the end this is [`NO_ID`], so a missing operand is an error where it is looked up.
    pub fn arg(&self, index: usize) -> u32 {
        self.args.get(index).copied().unwrap_or(NO_ID)
    }

    /// The first `N` arguments, to give them names.
    pub fn first_args<const N: usize>(&self) -> [u32; N] {
        std::array::from_fn(|index| self.arg(index))
    }

    pub fn args_from(&self, index: usize) -> &'a [u32] {
        self.args.get(index..).unwrap_or(&[])
    }

    /// The bits of a scalar constant.
    pub fn constant_bits(&self) -> u64 {
        join_words(self.arg(0), self.arg(1))
    }

    /// The string that starts at an argument.
    pub fn string(&self, index: usize) -> String {
        split_string(self.args_from(index)).0
    }

    pub fn name(&self) -> String {
        format!("Op{}", self.grammar.opname)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span)
    }

    pub fn unsupported(&self) -> Diagnostic {
        self.error(format!("{} is not supported", self.name()))
    }
}

/// A 64-bit literal has its low word first.
pub fn join_words(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// The string that `words` start with, and the words after it. A string has four bytes to a word,
/// and ends with a zero byte.
pub fn split_string(words: &[u32]) -> (String, &[u32]) {
    let last = words.iter().position(|word| word.to_le_bytes().contains(&0));
    let (string, rest) = words.split_at(last.map_or(words.len(), |last| last + 1));
    let bytes = string.iter().flat_map(|word| word.to_le_bytes());
    let bytes: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), rest)
}

/// What a decoration or a name is attached to: an id, or a member of a struct type.
pub type Subject = (Id, Option<u32>);

pub struct Module<'a> {
    pub version: u32,
    pub insts: Vec<Inst<'a>>,
    /// For each id, the index of the instruction that defines it.
    definitions: Vec<u32>,
    /// Each subject's decorations, with the first operand of each.
    decorations: FxHashMap<Subject, SmallVec<[(Decoration, u32); 3]>>,
    names: FxHashMap<Subject, &'a [u32]>,
}

impl<'a> Module<'a> {
    pub fn parse(binary: &'a SpirvModule) -> Result<Self> {
        let Some((&[spirv::MAGIC_NUMBER, version, _generator, bound, _schema], mut words)) =
            binary.words.split_first_chunk()
        else {
            return Err(Diagnostic::error("this is not a SPIR-V binary: its header is missing"));
        };
        if bound > MAX_ID_BOUND {
            return Err(Diagnostic::error(format!(
                "the SPIR-V id bound {bound} is over the limit of {MAX_ID_BOUND}"
            )));
        }
        let mut module = Self {
            version,
            insts: Vec::with_capacity(words.len() / 4),
            definitions: vec![UNDEFINED; bound as usize],
            decorations: FxHashMap::with_capacity_and_hasher(USUAL_SUBJECTS, FxBuildHasher),
            names: FxHashMap::with_capacity_and_hasher(USUAL_SUBJECTS, FxBuildHasher),
        };
        while !words.is_empty() {
            if module.insts.len() == MAX_INSTRUCTIONS {
                return Err(Diagnostic::error(format!(
                    "the SPIR-V is over the limit of {MAX_INSTRUCTIONS} instructions"
                )));
            }
            let offset = binary.words.len() - words.len();
            let span = binary.spans.get(module.insts.len()).copied().flatten();
            let damaged = |why| {
                Diagnostic::error(format!("the SPIR-V is damaged at word {offset}: {why}")).at(span)
            };
            let inst = split_instruction(&mut words, span).map_err(damaged)?;
            module.add(inst).map_err(damaged)?;
        }
        Ok(module)
    }

    fn add(&mut self, inst: Inst<'a>) -> Result<(), String> {
        if inst.result != NO_ID {
            match self.definitions.get_mut(inst.result as usize) {
                Some(entry) if *entry == UNDEFINED => *entry = self.insts.len() as u32,
                Some(_) => return Err(format!("%{} is defined twice", inst.result)),
                None => return Err(format!("%{} is past the id bound", inst.result)),
            }
        }
        self.note_annotation(&inst);
        self.insts.push(inst);
        Ok(())
    }

    /// Files a name or a decoration under its subject.
    fn note_annotation(&mut self, inst: &Inst<'a>) {
        let whole = (inst.arg(0), None);
        let member = (inst.arg(0), Some(inst.arg(1)));
        match inst.op {
            Op::Name => {
                self.names.insert(whole, inst.args_from(1));
            }
            Op::MemberName => {
                self.names.insert(member, inst.args_from(2));
            }
            Op::Decorate | Op::DecorateId | Op::DecorateString => {
                self.decorate(whole, inst.arg(1), inst.arg(2))
            }
            Op::MemberDecorate => self.decorate(member, inst.arg(2), inst.arg(3)),
            Op::GroupDecorate => {
                for &id in inst.args_from(1) {
                    self.copy_group(whole, (id, None));
                }
            }
            Op::GroupMemberDecorate => {
                for &[id, member] in inst.args_from(1).as_chunks().0 {
                    self.copy_group(whole, (id, Some(member)));
                }
            }
            _ => {}
        }
    }

    /// Keeps only the first of each known decoration, so that no list can grow without bound.
    fn decorate(&mut self, subject: Subject, number: u32, operand: u32) {
        let Some(decoration) = Decoration::from_u32(number) else { return };
        let list = self.decorations.entry(subject).or_default();
        if list.iter().all(|&(known, _)| known != decoration) {
            list.push((decoration, operand));
        }
    }

    fn copy_group(&mut self, group: Subject, subject: Subject) {
        for (decoration, operand) in self.decorations.get(&group).cloned().unwrap_or_default() {
            self.decorate(subject, decoration as u32, operand);
        }
    }

    /// Every id is less than this.
    pub fn id_bound(&self) -> usize {
        self.definitions.len()
    }

    /// The position in `insts` of the instruction that defines an id.
    pub fn index_of(&self, id: Id) -> Result<usize> {
        match self.definitions.get(id as usize) {
            Some(&index) if index != UNDEFINED => Ok(index as usize),
            _ => Err(Diagnostic::error(format!("%{id} is used but never defined"))),
        }
    }

    pub fn definition(&self, id: Id) -> Result<Inst<'a>> {
        self.index_of(id).map(|index| self.insts[index])
    }

    /// The id of a value's type.
    pub fn type_of(&self, value: Id) -> Result<Id> {
        Ok(self.definition(value)?.ty)
    }

    /// The instructions before the first function.
    pub fn declarations(&self) -> impl Iterator<Item = &Inst<'a>> {
        self.insts.iter().take_while(|inst| inst.op != Op::Function)
    }

    /// The declarations with this opcode.
    pub fn declared(&self, op: Op) -> impl Iterator<Item = &Inst<'a>> {
        self.declarations().filter(move |inst| inst.op == op)
    }

    /// The decoration's first operand, or zero if it takes none.
    pub fn decoration(&self, subject: Subject, decoration: Decoration) -> Option<u32> {
        let list = self.decorations.get(&subject)?;
        list.iter().find(|&&(known, _)| known == decoration).map(|&(_, operand)| operand)
    }

    pub fn has(&self, id: Id, decoration: Decoration) -> bool {
        self.decoration((id, None), decoration).is_some()
    }

    /// Empty where there is none.
    pub fn name(&self, subject: Subject) -> String {
        self.names.get(&subject).map(|words| split_string(words).0).unwrap_or_default()
    }

    /// The name of the extended instruction set that an id imports.
    pub fn instruction_set(&self, id: Id) -> Result<String> {
        Ok(self.definition(id)?.string(0))
    }
}

/// Takes one instruction from the start of `words`.
fn split_instruction<'a>(words: &mut &'a [u32], span: Option<Span>) -> Result<Inst<'a>, String> {
    let length = words[0] as usize >> 16;
    let opcode = words[0] & 0xffff;
    let form = FORMS.get(&opcode).ok_or_else(|| format!("{opcode} is no opcode"))?;
    let grammar = form.grammar;
    if length <= form.required_operands || length > words.len() {
        return Err(format!("Op{} is cut short", grammar.opname));
    }
    let mut args = &words[1..length];
    *words = &words[length..];

    let mut take_id = || args.split_off_first().copied().unwrap_or(NO_ID);
    let ty = if form.has_type { take_id() } else { NO_ID };
    let result = if form.has_result { take_id() } else { NO_ID };
    Ok(Inst { op: grammar.opcode, grammar, ty, result, args, span })
}
