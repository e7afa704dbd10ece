//! A SPIR-V binary split into instructions, with look-ups by id.
//!
//! rspirv's grammar says what each instruction holds. Its loader is not used: it sorts instructions into sections,
//! which loses their place in the span table, and it panics on some damaged binaries.

use std::sync::LazyLock;

use core_source::{Diagnostic, Span, SpirvModule};
use rspirv::grammar::{self, OperandKind, OperandQuantifier};
use rspirv::spirv::{self, Decoration, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::Result;

pub type Id = u32;
pub type Grammar = &'static grammar::Instruction<'static>;

pub const HEADER_WORDS: usize = 5;
/// The specification's own limit.
pub const MAX_ID_BOUND: u32 = 0x3f_ffff;
const MAX_INSTRUCTIONS: usize = 1 << 20;
/// More names, and more decorated things, than most modules have.
const USUAL_SUBJECTS: usize = 56;

/// What splitting an instruction needs from its grammar.
struct Form {
    grammar: Grammar,
    required_operands: usize,
    has_type: bool,
    has_result: bool,
}

impl Form {
    fn of(grammar: Grammar) -> Form {
        let has = |kind| grammar.operands.iter().take(2).any(|operand| operand.kind == kind);
        let required =
            grammar.operands.iter().filter(|operand| operand.quantifier == OperandQuantifier::One);
        let (has_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
        Form { grammar, required_operands: required.count(), has_type, has_result }
    }
}

static FORMS: LazyLock<FxHashMap<u32, Form>> = LazyLock::new(|| {
    grammar::INSTRUCTION_TABLE.iter().map(|row| (row.opcode as u32, Form::of(row))).collect()
});

pub fn grammar_of(opcode: u32) -> Option<Grammar> {
    FORMS.get(&opcode).map(|form| form.grammar)
}

#[derive(Clone, Copy)]
pub struct Inst<'a> {
    pub op: Op,
    pub grammar: Grammar,
    /// Zero where there is none, as for `result`.
    pub ty: Id,
    pub result: Id,
    /// The words after the result.
    pub args: &'a [u32],
    pub span: Option<Span>,
}

impl<'a> Inst<'a> {
    /// Zero, which is no id, past the end.
    pub fn arg(&self, index: usize) -> u32 {
        self.args.get(index).copied().unwrap_or(0)
    }

    pub fn args_from(&self, index: usize) -> &'a [u32] {
        self.args.get(index..).unwrap_or(&[])
    }

    /// The string that starts at an argument, and the arguments after it.
    pub fn string(&self, index: usize) -> (String, &'a [u32]) {
        split_string(self.args_from(index))
    }

    pub fn name(&self) -> String {
        format!("Op{}", self.grammar.opname)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span)
    }
}

pub fn split_string(words: &[u32]) -> (String, &[u32]) {
    let count = words
        .iter()
        .position(|word| word.to_le_bytes().contains(&0))
        .map_or(words.len(), |last| last + 1);
    let mut bytes: Vec<u8> = words[..count].iter().flat_map(|word| word.to_le_bytes()).collect();
    bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    (text, &words[count..])
}

/// What a decoration or a name is attached to: an id, or a member of a struct type.
pub type Subject = (Id, Option<u32>);

pub struct Module<'a> {
    pub version: u32,
    pub insts: Vec<Inst<'a>>,
    /// For each id, the index of the instruction that defines it.
    definitions: Vec<u32>,
    decorations: FxHashMap<Subject, SmallVec<[(u32, u32); 3]>>,
    names: FxHashMap<Subject, &'a [u32]>,
}

impl<'a> Module<'a> {
    pub fn parse(binary: &'a SpirvModule) -> Result<Self> {
        let Some((&[spirv::MAGIC_NUMBER, version, _, bound, _], mut words)) =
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
            definitions: vec![u32::MAX; bound as usize],
            decorations: FxHashMap::with_capacity_and_hasher(USUAL_SUBJECTS, FxBuildHasher),
            names: FxHashMap::with_capacity_and_hasher(USUAL_SUBJECTS, FxBuildHasher),
        };
        while !words.is_empty() {
            if module.insts.len() == MAX_INSTRUCTIONS {
                return Err(Diagnostic::error(format!(
                    "the SPIR-V is over the limit of {MAX_INSTRUCTIONS} instructions"
                )));
            }
            let (offset, span) =
                (binary.words.len() - words.len(), binary.spans.get(module.insts.len()));
            let span = span.copied().flatten();
            let damaged = |why| {
                Diagnostic::error(format!("the SPIR-V is damaged at word {offset}: {why}")).at(span)
            };
            let inst = split_instruction(&mut words, span).map_err(damaged)?;
            module.add(inst).map_err(damaged)?;
        }
        Ok(module)
    }

    fn add(&mut self, inst: Inst<'a>) -> Result<(), String> {
        if inst.result != 0 {
            match self.definitions.get_mut(inst.result as usize) {
                Some(entry) if *entry == u32::MAX => *entry = self.insts.len() as u32,
                Some(_) => return Err(format!("%{} is defined twice", inst.result)),
                None => return Err(format!("%{} is past the id bound", inst.result)),
            }
        }
        let (whole, member) = ((inst.arg(0), None), (inst.arg(0), Some(inst.arg(1))));
        match inst.op {
            Op::Name => drop(self.names.insert(whole, inst.args_from(1))),
            Op::MemberName => drop(self.names.insert(member, inst.args_from(2))),
            Op::Decorate | Op::DecorateId | Op::DecorateString => {
                self.decorate(whole, (inst.arg(1), inst.arg(2)))
            }
            Op::MemberDecorate => self.decorate(member, (inst.arg(2), inst.arg(3))),
            Op::GroupDecorate => {
                inst.args_from(1).iter().for_each(|&id| self.copy_group(whole, (id, None)))
            }
            Op::GroupMemberDecorate => {
                let members = inst.args_from(1).as_chunks().0;
                members.iter().for_each(|&[id, member]| self.copy_group(whole, (id, Some(member))));
            }
            _ => {}
        }
        self.insts.push(inst);
        Ok(())
    }

    fn decorate(&mut self, subject: Subject, decoration: (u32, u32)) {
        let list = self.decorations.entry(subject).or_default();
        if Decoration::from_u32(decoration.0).is_some()
            && list.iter().all(|known| known.0 != decoration.0)
        {
            list.push(decoration);
        }
    }

    fn copy_group(&mut self, group: Subject, subject: Subject) {
        let decorations = self.decorations.get(&group).cloned().unwrap_or_default();
        decorations.into_iter().for_each(|decoration| self.decorate(subject, decoration));
    }

    pub fn id_bound(&self) -> usize {
        self.definitions.len()
    }

    pub fn index_of(&self, id: Id) -> Result<usize> {
        let index = self.definitions.get(id as usize).filter(|&&index| index != u32::MAX);
        index
            .map(|&index| index as usize)
            .ok_or_else(|| Diagnostic::error(format!("%{id} is used but never defined")))
    }

    pub fn definition(&self, id: Id) -> Result<Inst<'a>> {
        self.index_of(id).map(|index| self.insts[index])
    }

    /// The instructions with this opcode among those before the first function.
    pub fn declared(&self, op: Op) -> impl Iterator<Item = &Inst<'a>> {
        self.insts
            .iter()
            .take_while(|inst| inst.op != Op::Function)
            .filter(move |inst| inst.op == op)
    }

    /// The decoration's first operand, or zero if it takes none.
    pub fn decoration(&self, subject: Subject, decoration: Decoration) -> Option<u32> {
        self.decorations
            .get(&subject)?
            .iter()
            .find(|entry| entry.0 == decoration as u32)
            .map(|entry| entry.1)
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
        Ok(self.definition(id)?.string(0).0)
    }
}

fn split_instruction<'a>(words: &mut &'a [u32], span: Option<Span>) -> Result<Inst<'a>, String> {
    let (length, opcode) = (words[0] as usize >> 16, words[0] & 0xffff);
    let &Form { grammar, required_operands, has_type, has_result } =
        FORMS.get(&opcode).ok_or_else(|| format!("{opcode} is no opcode"))?;
    if length <= required_operands || length > words.len() {
        return Err(format!("Op{} is cut short", grammar.opname));
    }
    let mut args = &words[1..length];
    *words = &words[length..];
    let mut take =
        |is_present| if is_present { args.split_off_first().copied().unwrap_or(0) } else { 0 };
    let (ty, result) = (take(has_type), take(has_result));
    Ok(Inst { op: grammar.opcode, grammar, ty, result, args, span })
}
