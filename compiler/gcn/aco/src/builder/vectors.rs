//! Copies, vectors, and moves between the register files and between the two kinds of boolean.

use gcn_isa::Opcode;
use smallvec::SmallVec;

use super::Builder;
use crate::{Instruction, Operand, Pseudo, RegClass, Temp};

impl Builder {
    /// A copy in `class`. A VGPR copied to SGPRs must be the same in all active lanes.
    pub fn copy(&mut self, class: RegClass, value: impl Into<Operand>) -> Temp {
        let value = match value.into() {
            value if value.is_undefined() => Operand::undefined(class),
            value if class.is_vgpr() => value,
            value => self.as_uniform(value),
        };
        self.value(Instruction::new(Pseudo::Copy, &[value]), class)
    }

    /// An operand if the value is a sign-extended dword, and otherwise a pair of SGPRs.
    pub fn constant64(&mut self, bits: u64) -> Operand {
        if let Ok(small) = i32::try_from(bits as i64) {
            return Operand::c64(small);
        }
        let low = Operand::c32(bits as u32);
        let high = Operand::c32((bits >> 32) as u32);
        self.create_vector(&[low, high]).into()
    }

    /// The value in VGPRs, copied there unless it is already.
    pub fn as_vgpr(&mut self, value: impl Into<Operand>) -> Temp {
        let value = value.into();
        match value.temp() {
            Some(temp) if temp.is_vgpr() => temp,
            _ => self.copy(RegClass::vgprs(value.size()), value),
        }
    }

    /// The value of the first active lane, in SGPRs. Scalars and constants are returned as they
    /// are.
    pub fn as_uniform(&mut self, value: impl Into<Operand>) -> Operand {
        let value = value.into();
        if !value.is_vgpr() {
            return value;
        }
        let mut parts = self.split(value);
        for part in &mut parts {
            *part = self.op(Opcode::v_readfirstlane_b32, RegClass::S1, &[*part]).into();
        }
        if let [only] = parts[..] { only } else { self.create_vector(&parts).into() }
    }

    /// The parts side by side: in VGPRs if any part is, and otherwise in SGPRs.
    pub fn create_vector(&mut self, parts: &[Operand]) -> Temp {
        self.create_vector_in(parts.iter().any(|part| part.is_vgpr()), parts)
    }

    /// The parts side by side, in VGPRs or in SGPRs.
    pub fn create_vector_in(&mut self, vgprs: bool, parts: &[Operand]) -> Temp {
        let class = RegClass::new(vgprs, parts.iter().map(|part| part.size()).sum());
        if let [only] = *parts {
            return self.copy(class, only);
        }
        let mut vector = Instruction::new(Pseudo::CreateVector, &[]);
        for &part in parts {
            vector.operands.push(if vgprs { part } else { self.as_uniform(part) });
        }
        self.value(vector, class)
    }

    /// The dwords of a value. Splitting the same value again costs nothing.
    pub fn split(&mut self, vector: impl Into<Operand>) -> SmallVec<[Operand; 4]> {
        let vector = vector.into();
        if vector.size() == 1 {
            return SmallVec::from_slice(&[vector]);
        }
        if vector.is_constant() || vector.is_undefined() {
            return vector.dwords().collect();
        }
        let class = vector.class().resized(1);
        let parts = (0..vector.size()).map(|_| self.temp(class));
        let split = Instruction::new(Pseudo::SplitVector, &[vector]).defining_all(parts);
        let parts = split.results().map(Operand::from).collect();
        self.emit(split);
        parts
    }

    /// `size` dwords of a value, from dword `first` on.
    pub fn extract(&mut self, vector: impl Into<Operand>, first: usize, size: usize) -> Operand {
        let vector = vector.into();
        if size == vector.size() {
            return vector;
        }
        let parts = self.split(vector);
        if size == 1 {
            parts[first]
        } else {
            self.create_vector(&parts[first..first + size]).into()
        }
    }

    /// A uniform boolean as a lane mask.
    pub fn bool_to_mask(&mut self, condition: impl Into<Operand>) -> Operand {
        let wave = self.program.wave;
        let condition = condition.into();
        if let Some(bits) = condition.constant() {
            return wave.constant(bits != 0);
        }
        let operands = [wave.constant(true), wave.constant(false), condition];
        self.mask_op(Opcode::s_cselect_b64, &operands).into()
    }

    /// The uniform boolean that tells whether a mask has the bit of any active lane.
    pub fn mask_to_bool(&mut self, mask: impl Into<Operand>) -> Temp {
        let and = self.program.wave.op(Opcode::s_and_b64);
        let (_, is_not_zero) =
            self.op_with_carry(and, self.lane_mask(), &[mask.into(), self.exec()]);
        is_not_zero
    }
}
