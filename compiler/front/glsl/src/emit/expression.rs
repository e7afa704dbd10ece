//! Computes the value of an expression.

use rspirv::spirv::{Op, Word};

use super::Emitter;
use super::arithmetic::Shaped;
use super::module::{ids, literal};
use super::place::Place;
use crate::hir::{Expr, ExprId, ExprKind, Traits};
use crate::scalar::Scalar;
use crate::syntax::ast::BinaryOp;
use crate::types::{Numeric, Type};

/// The shape of a type that the checker has found to be numeric.
pub fn shape(ty: &Type) -> Numeric {
    ty.numeric().unwrap_or(Numeric::vector(Scalar::Uint, 1))
}

impl Emitter<'_> {
    /// For a `void` expression, an id that must not be used.
    pub(super) fn value(&mut self, id: ExprId) -> Word {
        let outer = (self.module.span, self.is_precise);
        // A long sum is deep on its left side, so that side is walked with a loop.
        let mut chain = vec![id];
        while let Some(Expr { kind: ExprKind::Binary(_) | ExprKind::Convert, operands, .. }) =
            chain.last().map(|&id| &self.program[id]).filter(|expr| expr.folded().is_none())
        {
            chain.push(operands[0]);
        }
        let mut value = 0;
        for (step, &id) in chain.iter().rev().enumerate() {
            let expr = &self.program[id];
            self.enter(id);
            value = match (expr.folded(), &expr.kind) {
                (Some(constant), _) => self.constant(&expr.ty, constant),
                _ if step == 0 => self.compute(id),
                (_, ExprKind::Binary(op)) => self.apply_binary(*op, value, expr),
                _ => self.apply_conversion(value, &self.program[expr.operands[0]].ty, &expr.ty),
            };
        }
        (self.module.span, self.is_precise) = outer;
        value
    }

    /// Makes the next instructions those of this expression.
    pub(super) fn enter(&mut self, id: ExprId) {
        (self.module.span, self.is_precise) =
            (Some(self.program[id].span), self.precise.contains(&id));
    }

    pub(super) fn shaped(&mut self, id: ExprId) -> Shaped {
        (self.value(id), shape(&self.program[id].ty))
    }

    pub(super) fn values(&mut self, exprs: &[ExprId]) -> Vec<Word> {
        exprs.iter().map(|&expr| self.value(expr)).collect()
    }

    /// Evaluates an expression for its effects alone.
    pub(super) fn discard(&mut self, id: ExprId) {
        let expr = &self.program[id];
        match expr.kind {
            _ if !expr.traits.contains(Traits::GUARDED) => {}
            ExprKind::Assign
                if self
                    .program
                    .root_variable(expr.operands[0])
                    .is_some_and(|it| self.program.linked(it).is_table()) => {}
            ExprKind::Variable(_) | ExprKind::Member(_) | ExprKind::Index => drop(self.place(id)),
            _ => drop(self.value(id)),
        }
    }

    fn compute(&mut self, id: ExprId) -> Word {
        let Expr { kind, operands, ty, .. } = &self.program[id];
        match kind {
            ExprKind::Unary(op) => {
                let operand = self.shaped(operands[0]);
                self.unary(*op, operand)
            }
            ExprKind::Construct => self.construct_any(operands, ty),
            ExprKind::Assign => {
                let (target, value) = (self.place(operands[0]), self.value(operands[1]));
                self.store(&target, value);
                value
            }
            ExprKind::Update { op, yields_previous } => {
                let (target, operand) = (self.place(operands[0]), self.shaped(operands[1]));
                let previous = self.load(&target);
                let value = self.binary(*op, (previous, shape(ty)), operand, shape(ty));
                self.store(&target, value);
                if *yields_previous { previous } else { value }
            }
            ExprKind::Conditional => self.conditional(id),
            ExprKind::Sequence => {
                let (effects, last) =
                    operands.split_at(operands.len() - usize::from(*ty != Type::Void));
                effects.iter().for_each(|&operand| self.discard(operand));
                last.first().map_or(0, |&last| self.value(last))
            }
            ExprKind::Length => self.length(operands[0]),
            ExprKind::NonUniform => {
                let value = self.value(operands[0]);
                self.non_uniform_copy(value, ty)
            }
            ExprKind::Call(function) => {
                let value = self.call(*function, operands);
                if self.program[*function].is_non_uniform {
                    self.non_uniform_copy(value, ty)
                } else {
                    value
                }
            }
            ExprKind::Intrinsic(intrinsic, signature) => {
                self.intrinsic(*intrinsic, signature, operands)
            }
            _ => {
                let place = self.place(id);
                let value = self.load(&place);
                let is_non_uniform = self.program.qualifiers_on_path(id).any(|it| it.non_uniform);
                if is_non_uniform { self.non_uniform_copy(value, ty) } else { value }
            }
        }
    }

    fn non_uniform_copy(&mut self, value: Word, ty: &Type) -> Word {
        let copy = self.op(Op::CopyObject, ty, &[value]);
        self.mark_non_uniform(copy);
        copy
    }

    fn construct_any(&mut self, operands: &[ExprId], ty: &Type) -> Word {
        if let Some(result) = ty.numeric() {
            let arguments: Vec<Shaped> =
                operands.iter().map(|&operand| self.shaped(operand)).collect();
            return self.construct(&arguments, result);
        }
        let parts = self.values(operands);
        self.op(
            if matches!(ty, Type::Image(_)) { Op::SampledImage } else { Op::CompositeConstruct },
            ty,
            &parts,
        )
    }

    fn apply_binary(&mut self, op: BinaryOp, left: Word, expr: &Expr) -> Word {
        let (left_type, right) = (&self.program[expr.operands[0]].ty, expr.operands[1]);
        match op {
            BinaryOp::And | BinaryOp::Or if self.is_guarded(right) => {
                self.short_circuit(op, left, right)
            }
            BinaryOp::Equal | BinaryOp::NotEqual => {
                let right = self.value(right);
                self.compare(op, left, right, left_type)
            }
            _ => {
                let right = self.shaped(right);
                self.binary(op, (left, shape(left_type)), right, shape(&expr.ty))
            }
        }
    }

    fn apply_conversion(&mut self, value: Word, from: &Type, to: &Type) -> Word {
        let op = match (from.numeric(), to.numeric()) {
            (Some(from), Some(to)) => return self.convert(value, from, to.scalar),
            _ if from == to => return value,
            (Some(address), _) if address.is_scalar() => Op::ConvertUToPtr,
            (_, Some(address)) if address.is_scalar() => Op::ConvertPtrToU,
            _ => Op::Bitcast,
        };
        self.op(op, to, &[value])
    }

    fn length(&mut self, array: ExprId) -> Word {
        let expr = &self.program[array];
        if let Some(length) = self.place_type(array).part_count() {
            return self.filled(shape(&Type::INT), length.into());
        }
        let (ExprKind::Member(index), Some(Place::Pointer(block))) =
            (&expr.kind, expr.operands.first().map(|&block| self.place(block)))
        else {
            self.refuse("the length of this array is not known");
            return 0;
        };
        let (block, uint) = (self.address(&block), self.type_id(&Type::UINT));
        let length =
            self.raw(Op::ArrayLength, uint, [ids(&[block]), vec![literal(*index)]].concat());
        self.op(Op::Bitcast, &Type::INT, &[length])
    }

    /// An expression's type, with the sizes that the linker gave to its variable.
    fn place_type(&self, id: ExprId) -> Type {
        let expr = &self.program[id];
        match expr.kind {
            ExprKind::Variable(id) => self.program.linked(id).ty.clone(),
            ExprKind::Member(index) => self.place_type(expr.operands[0]).part(index),
            ExprKind::Index => self.place_type(expr.operands[0]).part(0),
            _ => expr.ty.clone(),
        }
    }
}
