//! Specialisation constants, and the expressions of them that size arrays.
//!
//! A size must stay an expression in the module, since the constants get their values later.
//! Vectors are taken apart on the way, so that `(WIDTH, HEIGHT).x * 2` becomes one
//! `OpSpecConstantOp IMul` of `WIDTH` and 2. Anywhere but in a size, an expression of
//! specialisation constants is ordinary code.

use core_source::Diagnostic;
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, Word};

use super::Lowering;
use super::constant::scalar_operands;
use super::module::{Section, ids, literal};
use super::opcode::{binary_opcode, unary_opcode};
use crate::limits::MAX_NESTING;
use crate::{BinaryOp, Class, ExprId, ExprKind, Key, Program, Scalar, Type, UnaryOp, VariableId};

/// One scalar of an expression's value, counted as in a [`crate::Constant`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Component {
    expr: ExprId,
    index: usize,
}

impl Component {
    /// Where it comes from, if its expression only names, selects or gathers values.
    fn copied_from(self, program: &Program) -> Option<Component> {
        let Component { expr, index } = self;
        let scalars = |id: ExprId| program[id].ty.summary().scalars as usize;
        let in_part = |whole: ExprId, part: u32| {
            let start = program[whole].ty.part_range(part).start;
            Some(Component { expr: whole, index: start + index })
        };
        match (&program[expr].kind, &program[expr].operands[..]) {
            (&ExprKind::Variable(id), _) if !program[id].qualifiers.layout.has(Key::ConstantId) => {
                Some(Component { expr: program[id].initializer?, index })
            }
            (ExprKind::Swizzle(components), &[vector]) => {
                Some(Component { expr: vector, index: components[index].into() })
            }
            (&ExprKind::Member(member), &[whole]) => in_part(whole, member),
            (ExprKind::Index, &[whole, at]) => in_part(whole, program[at].folded_integer()? as u32),
            // A lone scalar fills every component.
            (ExprKind::Construct | ExprKind::Unary(UnaryOp::Plus), &[only]) => {
                Some(Component { expr: only, index: index % scalars(only) })
            }
            (ExprKind::Construct, parts) => {
                let mut index = index;
                for &part in parts {
                    if index < scalars(part) {
                        return Some(Component { expr: part, index });
                    }
                    index -= scalars(part);
                }
                None
            }
            _ => None,
        }
    }
}

/// The type of a value's scalar at `index`.
fn scalar_at(ty: &Type, index: usize) -> Option<Scalar> {
    match ty {
        Type::Numeric(numeric) => Some(numeric.scalar),
        Type::Array(element, _) => scalar_at(element, index % element.summary().scalars as usize),
        _ => {
            let mut members = 0..ty.part_count()?;
            let member = members.find(|&member| ty.part_range(member).contains(&index))?;
            scalar_at(&ty.part(member), index - ty.part_range(member).start)
        }
    }
}

impl Lowering<'_> {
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
        self.module.decorate_with(id, Decoration::SpecId, literal(constant_id));
        id
    }

    /// The specialisation constant that a variable is, if it is one.
    pub(super) fn specialised_variable(&mut self, id: VariableId) -> Option<Word> {
        let variable = &self.program[id];
        let constant_id = variable.qualifiers.layout.number(Key::ConstantId)?;
        if let Some(&constant) = self.cache.specialised.get(&id) {
            return Some(constant);
        }
        let default = self.program.initial_value(variable)?[0];
        let constant = self.specialisation_constant(variable.ty.as_scalar()?, default, constant_id);
        self.module.name(constant, &variable.name);
        self.cache.specialised.insert(id, constant);
        Some(constant)
    }

    /// An array's size as a constant of the module.
    pub(super) fn specialised_size(&mut self, size: ExprId) -> Word {
        if let Some(constant) = self.specialise(Component { expr: size, index: 0 }, 0) {
            return constant;
        }
        let message = "an array's size can only use integer operators on specialisation constants";
        self.errors.push(Diagnostic::error(message).at(self.program[size].span));
        self.uint(1)
    }

    /// `None` if SPIR-V's constants cannot compute it.
    fn specialise(&mut self, component: Component, depth: usize) -> Option<Word> {
        let expr = &self.program[component.expr];
        let scalar = scalar_at(&expr.ty, component.index)?;
        if scalar.is_float() {
            return None;
        }
        if let Some(constant) = expr.folded() {
            return Some(self.intern_constant(&scalar.into(), &[constant[component.index]]));
        }
        if let Some(&id) = self.cache.derived.get(&component) {
            return Some(id);
        }
        // Constants may be defined by each other to any depth, however flat each expression is.
        if depth > MAX_NESTING {
            return None;
        }
        let id = if let Some(source) = component.copied_from(self.program) {
            self.specialise(source, depth + 1)?
        } else if let ExprKind::Variable(variable) = expr.kind {
            self.specialised_variable(variable)?
        } else {
            self.specialise_operation(component, scalar, depth + 1)?
        };
        self.cache.derived.insert(component, id);
        Some(id)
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
            let is_scalar = self.program[operand].ty.as_scalar().is_some();
            // A scalar that is computed from a whole vector depends on more than one component.
            if !is_scalar && expr.ty.as_scalar().is_some() {
                return None;
            }
            // A scalar beside a vector stands for each of its components.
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
        let zero = self.number(to, 0);
        if from == Scalar::Bool {
            let one = self.number(to, 1);
            return self.constant_operation(Op::Select, to, &[value, one, zero]);
        }
        if to == Scalar::Bool {
            let zero = self.number(from, 0);
            let differs = binary_opcode(BinaryOp::NotEqual, from);
            return self.constant_operation(differs, to, &[value, zero]);
        }
        if from.bits() == to.bits() {
            // Constants have no bit cast, but a sum may differ from its operands in sign.
            return self.constant_operation(Op::IAdd, to, &[value, zero]);
        }
        let extended = self.constant_operation(Op::SConvert, to, &[value]);
        if from.class() == Class::Signed || from.bits() > to.bits() {
            return extended;
        }
        // Before SPIR-V 1.4 constants have no `UConvert`, so the copies of the sign are cleared.
        let mask = self.number(to, from.mask().into());
        self.constant_operation(Op::BitwiseAnd, to, &[extended, mask])
    }

    fn constant_operation(&mut self, op: Op, result: Scalar, values: &[Word]) -> Word {
        let ty = self.type_id(&result.into());
        let mut operands = vec![Operand::LiteralSpecConstantOpInteger(op)];
        operands.extend(ids(values));
        self.module.intern(Op::SpecConstantOp, Some(ty), operands)
    }
}
