//! Writes instructions into functions.

use rspirv::dr::{Block, Function, Instruction, Operand};
use rspirv::spirv::{FunctionControl, GlslStd450Op, Op, Word};

use super::{Editor, ids, result};
use crate::Result;

impl Editor {
    /// Writes every block again. `visit` keeps an instruction, or writes others in its place.
    pub fn rewrite(
        &mut self,
        mut visit: impl FnMut(&mut Self, Instruction) -> Result<()>,
    ) -> Result<()> {
        let mut functions = std::mem::take(&mut self.module.functions);
        for function in &mut functions {
            self.function = function.def_id().unwrap_or(0);
            for block in &mut function.blocks {
                for inst in std::mem::take(&mut block.instructions) {
                    visit(self, inst)?;
                }
                block.instructions = std::mem::take(&mut self.code);
            }
        }
        self.module.functions = functions;
        Ok(())
    }

    /// Makes what has been written into a function of one block, without parameters or a result.
    pub fn end_function(&mut self) -> Word {
        let void = self.void();
        let ty = self.intern(Op::TypeFunction, None, ids(&[void]));
        let id = self.new_id();
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(ty)];
        let label = Instruction::new(Op::Label, None, Some(self.new_id()), Vec::new());
        let block = Block { label: Some(label), instructions: std::mem::take(&mut self.code) };
        self.module.functions.push(Function {
            def: Some(Instruction::new(Op::Function, Some(void), Some(id), operands)),
            end: Some(Instruction::new(Op::FunctionEnd, None, None, Vec::new())),
            parameters: Vec::new(),
            blocks: vec![block],
        });
        id
    }

    pub fn keep(&mut self, inst: Instruction) {
        self.code.push(inst);
    }

    /// An instruction that has no result.
    pub fn effect(&mut self, op: Op, operands: &[Word]) {
        self.keep(Instruction::new(op, None, None, ids(operands)));
    }

    /// A value with a new id, which is not in any block yet.
    pub fn define(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Instruction {
        let id = self.new_id();
        self.value_types.insert(id, ty);
        Instruction::new(op, Some(ty), Some(id), operands)
    }

    pub fn emit(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let inst = self.define(op, ty, operands);
        let id = result(&inst);
        self.keep(inst);
        id
    }

    pub fn op(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        self.emit(op, ty, ids(operands))
    }

    /// A function of GLSL.std.450 that has one argument, and gives the same type.
    pub fn math(&mut self, function: GlslStd450Op, argument: Word) -> Word {
        let number = Operand::LiteralExtInstInteger(function as u32);
        let operands = vec![Operand::IdRef(self.math_library), number, Operand::IdRef(argument)];
        self.emit(Op::ExtInst, self.type_of(argument), operands)
    }

    pub fn load(&mut self, pointer: Word) -> Word {
        self.op(Op::Load, self.pointee_of(pointer), &[pointer])
    }

    /// A scalar is its own only part.
    pub fn parts(&mut self, value: Word) -> Vec<Word> {
        let children = self.children(self.type_of(value));
        if children.is_empty() {
            return vec![value];
        }
        let extract = |(index, ty): (u32, Word)| {
            self.emit(Op::CompositeExtract, ty, vec![Operand::IdRef(value), index.into()])
        };
        (0..).zip(children).map(extract).collect()
    }

    /// The inverse of [`parts`](Self::parts).
    pub fn compose(&mut self, ty: Word, parts: &[Word]) -> Word {
        match parts {
            &[scalar] if self.children(ty).is_empty() => scalar,
            _ => self.op(Op::CompositeConstruct, ty, parts),
        }
    }

    pub fn bitcast(&mut self, value: Word, ty: Word) -> Word {
        if self.type_of(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }

    /// Gives `value` the id of an instruction that is dropped.
    pub fn replace(&mut self, dropped: &Instruction, value: Word) {
        let Instruction { result_type, result_id, .. } = *dropped;
        self.keep(Instruction::new(Op::CopyObject, result_type, result_id, ids(&[value])));
    }
}
