//! Constants whose values are known.

use rspirv::dr::Operand;
use rspirv::spirv::{Op, Word};

use super::Lowering;
use super::module::{ids, literal};
use crate::{Constant, Contents, Numeric, Scalar, Type};

/// The operands that give a scalar constant its value. A boolean's is in its opcode.
pub fn scalar_operands(scalar: Scalar, bits: u64) -> Vec<Operand> {
    if scalar == Scalar::Bool {
        Vec::new()
    } else if scalar.bits() == 64 {
        vec![Operand::LiteralBit64(bits)]
    } else if scalar.is_integer() {
        // SPIR-V wants the sign of a narrow integer extended to the whole word.
        vec![literal(scalar.integer(bits) as u32)]
    } else {
        vec![literal(bits as u32)]
    }
}

impl Lowering<'_> {
    pub(super) fn uint(&mut self, value: u32) -> Word {
        self.number(Scalar::Uint, value.into())
    }

    pub(super) fn number(&mut self, scalar: Scalar, value: i128) -> Word {
        self.intern_constant(&scalar.into(), &[scalar.encode_integer(value)])
    }

    /// A scalar or a vector with this number in each component.
    pub(super) fn filled(&mut self, shape: Numeric, value: i128) -> Word {
        let scalars = vec![shape.scalar.encode_integer(value); shape.count()];
        self.intern_constant(&shape.into(), &scalars)
    }

    /// The value of a folded expression.
    pub(super) fn constant(&mut self, ty: &Type, scalars: &Constant) -> Word {
        if ty.numeric().is_some() {
            return self.intern_constant(ty, scalars);
        }
        let key = (scalars.as_ptr(), ty.clone());
        if let Some(&id) = self.cache.constants.get(&key) {
            return id;
        }
        let id = self.intern_constant(ty, scalars);
        self.cache.constants.insert(key, id);
        id
    }

    pub(super) fn intern_constant(&mut self, ty: &Type, scalars: &[u64]) -> Word {
        let type_id = self.type_id(ty);
        if let Some(scalar) = ty.as_scalar() {
            let op = match (scalar, scalars[0]) {
                (Scalar::Bool, 0) => Op::ConstantFalse,
                (Scalar::Bool, _) => Op::ConstantTrue,
                _ => Op::Constant,
            };
            return self.module.intern(op, Some(type_id), scalar_operands(scalar, scalars[0]));
        }
        // The only constant of an array whose length may change is all zeros.
        if ty.contains(Contents::SPECIALISED) && scalars.iter().all(|&bits| bits == 0) {
            return self.module.intern(Op::ConstantNull, Some(type_id), Vec::new());
        }
        let mut parts = Vec::new();
        for index in 0..ty.part_count().unwrap_or(0) {
            parts.push(self.intern_constant(&ty.part(index), &scalars[ty.part_range(index)]));
        }
        self.module.intern(Op::ConstantComposite, Some(type_id), ids(&parts))
    }
}
