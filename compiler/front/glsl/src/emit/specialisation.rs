//! Specialisation constants, and the expressions of them that size arrays.
//!
//! A size must stay an expression in the module, since the constants get their values later. Vectors are taken apart
//! on the way, so that `ivec2(WIDTH, HEIGHT).x * 2` becomes one `OpSpecConstantOp IMul` of `WIDTH` and 2.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, Word};

use super::Emitter;
use super::arithmetic::{binary_opcode, unary_opcode};
use super::constant::scalar_operands;
use super::module::{Section, ids, literal};
use crate::fold::part_range;
use crate::hir::{ExprId, ExprKind, VariableId};
use crate::limits::MAX_NESTING;
use crate::qualifiers::Key;
use crate::scalar::{Class, Scalar};
use crate::syntax::ast::{BinaryOp, UnaryOp};
use crate::types::{Numeric, Type};

/// One scalar of an expression's value, counted as in a [`crate::hir::Constant`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Component {
    expr: ExprId,
    index: usize,
}

/// The type of a value's scalar at `index`.
fn scalar_at(ty: &Type, index: usize) -> Option<Scalar> {
    match ty {
        Type::Numeric(numeric) => Some(numeric.scalar),
        Type::Array(element, _) => scalar_at(element, index % element.summary().scalars as usize),
        _ => {
            let member =
                (0..ty.part_count()?).find(|&member| part_range(ty, member).contains(&index))?;
            scalar_at(&ty.part(member), index - part_range(ty, member).start)
        }
    }
}

impl Emitter<'_> {
    pub(super) fn specialisation_constant(
        &mut self,
        scalar: Scalar,
        default: u64,
        constant_id: u32,
    ) -> Word {
        let op = match (scalar, default) {
            (Scalar::Bool, 0) => Op::SpecConstantFalse,
            (Scalar::Bool, _) => Op::SpecConstantTrue,
            _ => Op::SpecConstant,
        };
        let ty = self.type_id(&scalar.into());
        let id =
            self.module.define(Section::Globals, op, Some(ty), scalar_operands(scalar, default));
        self.module.decorate(id.into(), Decoration::SpecId, Some(literal(constant_id)));
        id
    }

    /// The value of a variable declared with `constant_id`, if `id` is one.
    pub(super) fn specialised_variable(&mut self, id: VariableId) -> Option<Word> {
        let variable = &self.program[id];
        let constant_id = variable.qualifiers.layout.number(Key::ConstantId)?;
        if !self.cache.specialised.contains_key(&id) {
            let default = self.program[variable.initializer?].constant.as_ref()?[0];
            let word = self.specialisation_constant(variable.ty.as_scalar()?, default, constant_id);
            self.module.name(word.into(), &variable.name);
            self.cache.specialised.insert(id, word);
        }
        self.cache.specialised.get(&id).copied()
    }

    /// An array's size as a constant of the module.
    pub(super) fn specialised_size(&mut self, size: ExprId) -> Word {
        self.specialise(Component { expr: size, index: 0 }, 0).unwrap_or_else(|| {
            let message =
                "an array's size can only use integer operators on specialisation constants";
            self.report.error(self.program[size].span, message);
            self.uint(1)
        })
    }

    fn specialise(&mut self, component: Component, depth: usize) -> Option<Word> {
        let expr = &self.program[component.expr];
        let scalar = scalar_at(&expr.ty, component.index).filter(|scalar| !scalar.is_float())?;
        if let Some(constant) = expr.folded() {
            return Some(self.flat_constant(&scalar.into(), &[constant[component.index]]));
        }
        if let Some(&word) = self.cache.derived.get(&component) {
            return Some(word);
        }
        if depth > MAX_NESTING {
            return None;
        }
        let word = match (&expr.kind, self.copied_from(component)) {
            (_, Some(source)) => self.specialise(source, depth + 1),
            (&ExprKind::Variable(variable), _) => self.specialised_variable(variable),
            _ => self.specialise_operation(component, scalar, depth + 1),
        }?;
        self.cache.derived.insert(component, word);
        Some(word)
    }

    /// Where the component comes from, if its expression only names, selects or gathers values.
    fn copied_from(&self, Component { expr, index }: Component) -> Option<Component> {
        let program = self.program;
        let scalars = |id: ExprId| program[id].ty.summary().scalars as usize;
        let in_part =
            |whole: ExprId, part| (whole, part_range(&program[whole].ty, part).start + index);
        let (expr, index) = match (&program[expr].kind, &program[expr].operands[..]) {
            (&ExprKind::Variable(id), _) if !program[id].qualifiers.layout.has(Key::ConstantId) => {
                (program[id].initializer?, index)
            }
            (ExprKind::Swizzle(components), &[vector]) => (vector, components[index].into()),
            (&ExprKind::Member(member), &[whole]) => in_part(whole, member),
            (ExprKind::Index, &[whole, at]) if program[at].folded().is_some() => {
                in_part(whole, program[at].integer()? as u32)
            }
            (ExprKind::Construct | ExprKind::Unary(UnaryOp::Plus), &[only]) => {
                (only, index % scalars(only))
            }
            (ExprKind::Construct, parts) => {
                let mut start = 0;
                let part = parts.iter().copied().find(|&part| {
                    start += scalars(part);
                    index < start
                })?;
                (part, index + scalars(part) - start)
            }
            _ => return None,
        };
        Some(Component { expr, index })
    }

    fn specialise_operation(
        &mut self,
        component: Component,
        result: Scalar,
        depth: usize,
    ) -> Option<Word> {
        let expr = &self.program[component.expr];
        let mut operands = Vec::new();
        for &operand in &expr.operands {
            // A scalar beside a vector stands for each of its components.
            let is_scalar = self.program[operand].ty.as_scalar().is_some();
            if !is_scalar && expr.ty.as_scalar().is_some() {
                return None;
            }
            let index = if is_scalar { 0 } else { component.index };
            operands.push(self.specialise(Component { expr: operand, index }, depth)?);
        }
        let first = self.program[*expr.operands.first()?].ty.numeric()?.scalar;
        let op = match expr.kind {
            ExprKind::Unary(op) => unary_opcode(op, first),
            ExprKind::Binary(op) => binary_opcode(op, first),
            ExprKind::Conditional => Op::Select,
            ExprKind::Convert => {
                return Some(self.specialise_conversion(operands[0], first, result));
            }
            _ => return None,
        };
        Some(self.constant_operation(op, result, &operands))
    }

    fn specialise_conversion(&mut self, value: Word, from: Scalar, to: Scalar) -> Word {
        let zero = self.filled(Numeric::vector(to, 1), 0);
        if from == Scalar::Bool {
            let one = self.filled(Numeric::vector(to, 1), 1);
            return self.constant_operation(Op::Select, to, &[value, one, zero]);
        }
        if to == Scalar::Bool {
            let zero = self.filled(Numeric::vector(from, 1), 0);
            return self.constant_operation(
                binary_opcode(BinaryOp::NotEqual, from),
                to,
                &[value, zero],
            );
        }
        if from.bits() == to.bits() {
            // Constants have no bit cast, but a sum may differ from its operands in sign.
            return self.constant_operation(Op::IAdd, to, &[value, zero]);
        }
        let extended = self.constant_operation(Op::SConvert, to, &[value]);
        if from.class() == Class::Signed || from.bits() > to.bits() {
            return extended;
        }
        // Before SPIR-V 1.4, constants have no `UConvert`.
        let mask = self.filled(Numeric::vector(to, 1), (1 << from.bits()) - 1);
        self.constant_operation(Op::BitwiseAnd, to, &[extended, mask])
    }

    fn constant_operation(&mut self, op: Op, result: Scalar, operands: &[Word]) -> Word {
        let ty = self.type_id(&result.into());
        let operands = [vec![Operand::LiteralSpecConstantOpInteger(op)], ids(operands)].concat();
        self.module.intern(Op::SpecConstantOp, Some(ty), operands)
    }
}
