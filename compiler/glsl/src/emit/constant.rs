//! Constants, and the specialisation constants that size arrays and workgroups.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, Word};

use super::Emitter;
use super::arithmetic::{binary_opcode, unary_opcode};
use super::module::{Section, ids, literal};
use crate::fold::part_range;
use crate::hir::{Constant, ExprId, ExprKind, VariableId};
use crate::limits::MAX_NESTING;
use crate::qualifiers::Key;
use crate::scalar::Scalar;
use crate::syntax::ast::UnaryOp;
use crate::types::{Numeric, Type};

fn scalar_operands(scalar: Scalar, bits: u64) -> Vec<Operand> {
    match scalar.bits() {
        _ if scalar == Scalar::Bool => Vec::new(),
        64 => vec![Operand::LiteralBit64(bits)],
        _ if scalar.is_integer() => vec![literal(scalar.integer(bits) as u32)],
        _ => vec![literal(bits as u32)],
    }
}

impl Emitter<'_> {
    pub(super) fn uint(&mut self, value: u32) -> Word {
        self.flat_constant(&Type::UINT, &[value.into()])
    }

    /// A scalar or a vector with this number in each component.
    pub(super) fn filled(&mut self, shape: Numeric, value: i128) -> Word {
        self.flat_constant(&shape.into(), &vec![shape.scalar.encode_integer(value); shape.count()])
    }

    pub(super) fn constant(&mut self, ty: &Type, scalars: &Constant) -> Word {
        if ty.numeric().is_some() {
            return self.flat_constant(ty, scalars);
        }
        let key = (scalars.as_ptr(), ty.clone());
        let id = self.cache.constants.get(&key).copied().unwrap_or_else(|| self.flat_constant(ty, scalars));
        self.cache.constants.insert(key, id);
        id
    }

    fn flat_constant(&mut self, ty: &Type, scalars: &[u64]) -> Word {
        let type_id = Some(self.type_id(ty));
        match ty.as_scalar() {
            Some(Scalar::Bool) => self.module.intern(
                if scalars[0] != 0 { Op::ConstantTrue } else { Op::ConstantFalse },
                type_id,
                Vec::new(),
            ),
            Some(scalar) => self.module.intern(Op::Constant, type_id, scalar_operands(scalar, scalars[0])),
            None => {
                let count = ty.part_count().unwrap_or(0);
                let parts: Vec<Word> = (0..count)
                    .map(|index| self.flat_constant(&ty.part(index), &scalars[part_range(ty, index)]))
                    .collect();
                self.module.intern(Op::ConstantComposite, type_id, ids(&parts))
            }
        }
    }

    pub(super) fn specialisation_constant(&mut self, scalar: Scalar, default: u64, constant_id: u32) -> Word {
        let op = match (scalar, default) {
            (Scalar::Bool, 0) => Op::SpecConstantFalse,
            (Scalar::Bool, _) => Op::SpecConstantTrue,
            _ => Op::SpecConstant,
        };
        let ty = self.type_id(&scalar.into());
        let id = self.module.define(Section::Globals, op, Some(ty), scalar_operands(scalar, default));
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

    /// An integer expression of specialisation constants, as a constant of the module.
    pub(super) fn specialised(&mut self, id: ExprId, depth: usize) -> Word {
        let expr = &self.program[id];
        if let Some(constant) = expr.folded() {
            return self.constant(&expr.ty, constant);
        }
        let is_integral = |id: &ExprId| {
            self.program[*id].ty.as_scalar().is_some_and(|scalar| !scalar.is_float() && scalar.bits() == 32)
        };
        let scalar = expr.operands.first().and_then(|&first| self.program[first].ty.as_scalar()).unwrap_or(Scalar::Int);
        let op = match (&expr.kind, &expr.operands[..]) {
            _ if depth > MAX_NESTING => None,
            (&ExprKind::Variable(variable), _) => return self.specialised_name(variable, depth),
            (ExprKind::Swizzle(components), &[base])
                if matches!(self.program[base].kind, ExprKind::Construct) && self.program[base].operands.len() == 3 =>
            {
                return self.specialised(self.program[base].operands[usize::from(components[0])], depth + 1);
            }
            (_, operands) if !operands.iter().all(is_integral) || !is_integral(&id) => None,
            (ExprKind::Construct | ExprKind::Unary(UnaryOp::Plus), &[only]) => {
                return self.specialised(only, depth + 1);
            }
            (ExprKind::Unary(op), _) => Some(unary_opcode(*op, scalar)),
            (ExprKind::Binary(op), _) => Some(binary_opcode(*op, scalar)),
            (ExprKind::Conditional, _) => Some(Op::Select),
            (ExprKind::Convert, _) if scalar != Scalar::Bool && expr.ty != Type::BOOL => Some(Op::IAdd),
            _ => None,
        };
        let Some(op) = op else {
            self.report.error(expr.span, "an array's size can only use integer operators on specialisation constants");
            return self.uint(1);
        };
        let mut operands = vec![Operand::LiteralSpecConstantOpInteger(op)];
        operands.extend(expr.operands.iter().map(|&operand| Operand::IdRef(self.specialised(operand, depth + 1))));
        if matches!(expr.kind, ExprKind::Convert) {
            operands.push(Operand::IdRef(self.uint(0)));
        }
        let ty = self.type_id(&expr.ty);
        self.module.intern(Op::SpecConstantOp, Some(ty), operands)
    }

    fn specialised_name(&mut self, id: VariableId, depth: usize) -> Word {
        if let Some(word) = self.specialised_variable(id).or(self.cache.derived.get(&id).copied()) {
            return word;
        }
        let word = match self.program[id].initializer {
            Some(value) => self.specialised(value, depth + 1),
            None => self.uint(1),
        };
        self.cache.derived.insert(id, word);
        word
    }
}
