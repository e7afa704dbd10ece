//! Constants whose values are known.

use rspirv::dr::Operand;
use rspirv::spirv::{Op, Word};

use super::Emitter;
use super::module::{ids, literal};
use crate::fold::part_range;
use crate::hir::Constant;
use crate::scalar::Scalar;
use crate::types::{Numeric, Type};

pub fn scalar_operands(scalar: Scalar, bits: u64) -> Vec<Operand> {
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
        let id = self
            .cache
            .constants
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.flat_constant(ty, scalars));
        self.cache.constants.insert(key, id);
        id
    }

    pub(super) fn flat_constant(&mut self, ty: &Type, scalars: &[u64]) -> Word {
        let type_id = Some(self.type_id(ty));
        match ty.as_scalar() {
            Some(Scalar::Bool) => self.module.intern(
                if scalars[0] != 0 { Op::ConstantTrue } else { Op::ConstantFalse },
                type_id,
                Vec::new(),
            ),
            Some(scalar) => {
                self.module.intern(Op::Constant, type_id, scalar_operands(scalar, scalars[0]))
            }
            None => {
                let count = ty.part_count().unwrap_or(0);
                let parts: Vec<Word> = (0..count)
                    .map(|index| {
                        self.flat_constant(&ty.part(index), &scalars[part_range(ty, index)])
                    })
                    .collect();
                self.module.intern(Op::ConstantComposite, type_id, ids(&parts))
            }
        }
    }
}
