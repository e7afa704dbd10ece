//! Computes the value of an expression. Operands are evaluated from left to right.

use rspirv::dr::Operand;
use rspirv::spirv::{Op, Word};

use super::arithmetic::Shaped;
use super::module::literal;
use super::place::Place;
use super::{Lowering, NO_VALUE};
use crate::{BinaryOp, Expr, ExprId, ExprKind, Numeric, Scalar, Traits, Type};

/// The shape of a type that the front end has found to be numeric.
pub fn shape(ty: &Type) -> Numeric {
    ty.numeric().unwrap_or(Numeric::vector(Scalar::Uint, 1))
}

impl Lowering<'_> {
    pub(super) fn value(&mut self, id: ExprId) -> Word {
        let program = self.program;
        let outer_span = self.module.span;
        let outer_is_precise = self.is_precise;
        // A long sum is deep on its left side, so that side is walked with a loop and not by
        // recursion: down to the first operand, and then back up through the operators.
        let mut operators = Vec::new();
        let mut first = id;
        while matches!(program[first].kind, ExprKind::Binary(_) | ExprKind::Convert)
            && program[first].folded().is_none()
        {
            operators.push(first);
            first = program[first].operands[0];
        }
        self.enter(first);
        let mut value = match program[first].folded() {
            Some(constant) => self.constant(&program[first].ty, constant),
            None => self.compute(first),
        };
        while let Some(operator) = operators.pop() {
            self.enter(operator);
            let expr = &program[operator];
            value = match expr.kind {
                ExprKind::Binary(op) => self.apply_binary(op, value, expr),
                _ => self.apply_conversion(value, &program[expr.operands[0]].ty, &expr.ty),
            };
        }
        self.module.span = outer_span;
        self.is_precise = outer_is_precise;
        value
    }

    /// Makes the next instructions those of this expression.
    pub(super) fn enter(&mut self, id: ExprId) {
        self.module.span = Some(self.program[id].span);
        self.is_precise = self.precise.contains(id);
    }

    pub(super) fn shaped(&mut self, id: ExprId) -> Shaped {
        Shaped::new(self.value(id), shape(&self.program[id].ty))
    }

    pub(super) fn values(&mut self, exprs: &[ExprId]) -> Vec<Word> {
        exprs.iter().map(|&expr| self.value(expr)).collect()
    }

    /// Evaluates an expression whose value nothing uses.
    pub(super) fn for_effects(&mut self, id: ExprId) {
        let expr = &self.program[id];
        if !expr.traits.contains(Traits::GUARDED) {
            return;
        }
        match expr.kind {
            // The only assignment to a table is its initialiser, and it starts with that value.
            ExprKind::Assign if self.is_in_table(expr.operands[0]) => {}
            // The indices may have effects, but nothing need be loaded.
            ExprKind::Variable(_) | ExprKind::Member(_) | ExprKind::Index => {
                self.place(id);
            }
            _ => {
                self.value(id);
            }
        }
    }

    fn is_in_table(&self, target: ExprId) -> bool {
        let program = self.program;
        program.root_variable(target).is_some_and(|id| program[program.linked(id)].is_table())
    }

    /// Any expression but a constant, a binary operator or a conversion.
    fn compute(&mut self, id: ExprId) -> Word {
        let Expr { kind, operands, ty, .. } = &self.program[id];
        match kind {
            ExprKind::Unary(op) => {
                let operand = self.shaped(operands[0]);
                self.unary(*op, operand)
            }
            ExprKind::Construct => self.constructor(operands, ty),
            ExprKind::Assign => self.assign(operands[0], operands[1]),
            ExprKind::Update { op, yields_previous } => {
                let (previous, new) = self.update(operands[0], *op, operands[1]);
                if *yields_previous { previous } else { new }
            }
            ExprKind::Conditional => self.conditional(id),
            ExprKind::Sequence => self.sequence(operands, ty),
            ExprKind::Length => self.length(operands[0]),
            ExprKind::NonUniform => {
                let value = self.value(operands[0]);
                self.non_uniform_copy(value, ty)
            }
            ExprKind::Call(function) => {
                let value = self.call(*function, operands);
                let is_non_uniform = self.program[*function].is_non_uniform;
                if is_non_uniform { self.non_uniform_copy(value, ty) } else { value }
            }
            ExprKind::Intrinsic(intrinsic, signature) => {
                self.intrinsic(*intrinsic, signature, operands)
            }
            _ => self.read(id),
        }
    }

    /// The value of a variable, or of a part of something.
    fn read(&mut self, id: ExprId) -> Word {
        let place = self.place(id);
        let value = self.load(&place);
        if self.program.qualifiers_on_path(id).any(|qualifiers| qualifiers.non_uniform) {
            return self.non_uniform_copy(value, &self.program[id].ty);
        }
        value
    }

    fn assign(&mut self, target: ExprId, value: ExprId) -> Word {
        let place = self.place(target);
        let value = self.value(value);
        self.store(&place, value);
        value
    }

    /// `target op= operand`. Gives the target's previous value and its new one.
    fn update(&mut self, target: ExprId, op: BinaryOp, operand: ExprId) -> (Word, Word) {
        let ty = &self.program[target].ty;
        let place = self.place(target);
        let value = self.shaped(operand);
        let previous = self.load(&place);
        let new = match ty {
            Type::CooperativeMatrix(_) => {
                self.matrix_arithmetic(op, ty, [previous, value.id], operand)
            }
            // The operand is a number of bytes.
            Type::Reference(..) => {
                let address = self.apply_conversion(previous, ty, &value.shape.into());
                let moved = self.binary(op, Shaped::new(address, value.shape), value, value.shape);
                self.apply_conversion(moved, &value.shape.into(), ty)
            }
            _ => self.binary(op, Shaped::new(previous, shape(ty)), value, shape(ty)),
        };
        self.store(&place, new);
        (previous, new)
    }

    fn sequence(&mut self, mut operands: &[ExprId], ty: &Type) -> Word {
        let result = if *ty == Type::Void { None } else { operands.split_off_last() };
        for &operand in operands {
            self.for_effects(operand);
        }
        result.map_or(NO_VALUE, |&result| self.value(result))
    }

    /// A decoration holds for every use of an id, so it goes on a copy.
    fn non_uniform_copy(&mut self, value: Word, ty: &Type) -> Word {
        let copy = self.op(Op::CopyObject, ty, &[value]);
        self.mark_non_uniform(copy);
        copy
    }

    fn constructor(&mut self, operands: &[ExprId], ty: &Type) -> Word {
        if let Some(result) = ty.numeric() {
            let arguments: Vec<Shaped> =
                operands.iter().map(|&operand| self.shaped(operand)).collect();
            return self.construct(&arguments, result);
        }
        let parts = self.values(operands);
        let op = match ty {
            Type::Image(_) => Op::SampledImage,
            _ => Op::CompositeConstruct,
        };
        self.op(op, ty, &parts)
    }

    /// The binary `expr`, whose left operand has been computed.
    fn apply_binary(&mut self, op: BinaryOp, left: Word, expr: &Expr) -> Word {
        let left_type = &self.program[expr.operands[0]].ty;
        let right = expr.operands[1];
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
                self.binary(op, Shaped::new(left, shape(left_type)), right, shape(&expr.ty))
            }
        }
    }

    fn apply_conversion(&mut self, value: Word, from: &Type, to: &Type) -> Word {
        // A type that is not numeric here is a buffer reference or an acceleration structure.
        let op = match (from.numeric(), to.numeric()) {
            (Some(from), Some(to)) => return self.convert(value, from, to.scalar),
            _ if *to == Type::AccelerationStructure => Op::ConvertUToAccelerationStructureKHR,
            _ if from == to => return value,
            (Some(address), _) if address.is_scalar() => Op::ConvertUToPtr,
            (_, Some(address)) if address.is_scalar() => Op::ConvertPtrToU,
            _ => Op::Bitcast,
        };
        self.op(op, to, &[value])
    }

    /// The length that the linker gave to an array, or else that of a buffer's last member.
    fn length(&mut self, array: ExprId) -> Word {
        if let Some(length) = self.linked_type(array).part_count() {
            return self.number(Scalar::Int, length.into());
        }
        let expr = &self.program[array];
        if let ExprKind::Member(index) = expr.kind
            && let Place::Pointer(block) = self.place(expr.operands[0])
        {
            let block = self.address(&block);
            let uint = self.type_id(&Type::UINT);
            let operands = vec![Operand::IdRef(block), literal(index)];
            let length = self.instruction(Op::ArrayLength, uint, operands);
            return self.op(Op::Bitcast, &Type::INT, &[length]);
        }
        self.refuse("the length of this array is not known");
        NO_VALUE
    }

    /// An expression's type, with the sizes that the linker gave to its variable.
    fn linked_type(&self, id: ExprId) -> Type {
        let expr = &self.program[id];
        match expr.kind {
            ExprKind::Variable(id) => self.program[self.program.linked(id)].ty.clone(),
            ExprKind::Member(index) => self.linked_type(expr.operands[0]).part(index),
            ExprKind::Index => self.linked_type(expr.operands[0]).part(0),
            _ => expr.ty.clone(),
        }
    }
}
