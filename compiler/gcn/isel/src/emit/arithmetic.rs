//! Arithmetic on dwords: on the scalar unit where the operands allow it, and with constants folded.

use aco::{Opcode, Operand, RegClass};
use gcn_isa::Format;
use nir::AluOp;

use super::opcodes::row;
use super::{Dwords, Emitter, all_scalar};

impl Emitter {
    /// A 32-bit operation that one instruction does; `None` if there is no such instruction.
    pub fn try_alu(&mut self, op: AluOp, operands: &[Operand]) -> Option<Operand> {
        let forms = row(op)?.dword;
        if let Some(result) = self.simplify(op, operands) {
            return Some(result);
        }
        if let Some(scalar) = forms.scalar(self.chip())
            && all_scalar(operands)
        {
            return Some(self.salu(scalar, operands));
        }
        Some(match op {
            // The vector shifts take the count first, where a constant or an SGPR may stand.
            AluOp::Ishl | AluOp::Ishr | AluOp::Ushr => {
                self.valu(forms.vector, &[operands[1], operands[0]])
            }
            // The vector instruction adds its count to a second operand.
            AluOp::BitCount => self.valu(forms.vector, &[operands[0], Operand::ZERO]),
            _ => self.vector_alu(forms.vector, operands),
        })
    }

    /// The same for 16-bit floats.
    pub fn try_half_alu(&mut self, op: AluOp, operands: &[Operand]) -> Option<Operand> {
        let forms = row(op)?.half?;
        Some(match forms.scalar(self.chip()) {
            Some(scalar) if all_scalar(operands) => self.salu(scalar, operands),
            _ => self.vector_alu(forms.vector, operands),
        })
    }

    /// An operation that the caller knows to have an instruction.
    pub fn alu(&mut self, op: AluOp, operands: &[Operand]) -> Operand {
        self.try_alu(op, operands)
            .unwrap_or_else(|| unreachable!("{} has no instruction", op.name()))
    }

    fn vector_alu(&mut self, opcode: Opcode, operands: &[Operand]) -> Operand {
        if opcode.info().format != Format::Vopc {
            return self.valu(opcode, operands);
        }
        // A comparison gives a bit for each lane.
        let class = self.lane_mask();
        let result = self.op(opcode, class, operands);
        self.note_mask(result)
    }

    /// The ABI's address arithmetic is written for the general case, and most of it falls away
    /// here.
    fn simplify(&mut self, op: AluOp, operands: &[Operand]) -> Option<Operand> {
        use AluOp::*;
        if operands.iter().all(|operand| operand.is_constant()) {
            let mut bits = [0; _];
            for (bits, operand) in bits.iter_mut().zip(operands) {
                *bits = operand.constant()?.into();
            }
            let controls = self.config().float_controls;
            return Some(Operand::c32(nir::eval::alu_under(controls, op, 32, bits) as u32));
        }
        let (value, constant) = match *operands {
            [first, second] if first.is_constant() && op.is_commutative() => {
                (second, first.constant()?)
            }
            [first, second] => (first, second.constant()?),
            [value, first, width] if matches!(op, Ubfe | Ibfe) && !value.is_vgpr() => {
                // The scalar instruction takes the width and the position in one operand.
                let field = (width.constant()? & 31) << 16 | first.constant()? & 31;
                let opcode = if op == Ubfe { Opcode::s_bfe_u32 } else { Opcode::s_bfe_i32 };
                return Some(self.salu(opcode, &[value, field.into()]));
            }
            _ => return None,
        };
        match (op, constant) {
            (Iadd | Isub | Ior | Ixor | Ishl | Ishr | Ushr, 0) | (Iand, u32::MAX) => Some(value),
            (Imul | Iand, 0) => Some(Operand::ZERO),
            (Imul, _) if constant.is_power_of_two() => Some(self.shl(value, constant.ilog2())),
            _ => None,
        }
    }

    pub fn add(&mut self, first: Operand, second: impl Into<Operand>) -> Operand {
        self.alu(AluOp::Iadd, &[first, second.into()])
    }

    pub fn and(&mut self, first: Operand, second: impl Into<Operand>) -> Operand {
        self.alu(AluOp::Iand, &[first, second.into()])
    }

    pub fn or(&mut self, first: Operand, second: impl Into<Operand>) -> Operand {
        self.alu(AluOp::Ior, &[first, second.into()])
    }

    pub fn shl(&mut self, value: Operand, count: u32) -> Operand {
        self.alu(AluOp::Ishl, &[value, count.into()])
    }

    pub fn shr(&mut self, value: Operand, count: u32) -> Operand {
        self.alu(AluOp::Ushr, &[value, count.into()])
    }

    /// `width` bits of a value from bit `first` on.
    pub fn field(&mut self, value: Operand, first: u32, width: u32) -> Operand {
        match first {
            // A mask up to 63 is an inline constant, and so costs no extra dword.
            0 if width <= 6 => self.and(value, (1 << width) - 1),
            _ if first + width == 32 => self.shr(value, first),
            _ => self.alu(AluOp::Ubfe, &[value, first.into(), width.into()]),
        }
    }

    /// `index * stride + base`, for an index and a stride below 2²⁴, which the vector unit
    /// multiplies at full rate.
    pub fn scale_add(&mut self, index: Operand, stride: u32, base: Operand) -> Operand {
        let product = if index.is_vgpr() && stride > 1 {
            if base != Operand::ZERO {
                return self.valu(Opcode::v_mad_u32_u24, &[stride.into(), index, base]);
            }
            self.valu(Opcode::v_mul_u32_u24, &[stride.into(), index])
        } else {
            self.alu(AluOp::Imul, &[index, stride.into()])
        };
        self.add(product, base)
    }

    /// `a * b + c` in floats, by whichever instruction the chip has at full rate.
    pub fn multiply_add(&mut self, operands: [Operand; 3]) -> Operand {
        if self.suits_scalar_floats(&operands) {
            // It adds to its destination. ACO does not use the scalar forms with a literal.
            return self.salu(Opcode::s_fmac_f32, &operands);
        }
        // The unfused one flushes denormals whatever the mode.
        let must_fuse = self.precise || self.config().float_controls.single.preserves();
        let unfused = Opcode::v_mad_f32.exists_on(self.chip()) && !must_fuse;
        self.valu(if unfused { Opcode::v_mad_f32 } else { Opcode::v_fma_f32 }, &operands)
    }

    /// Whether the scalar unit can do floating point on these operands.
    pub fn suits_scalar_floats(&self, operands: &[Operand]) -> bool {
        self.chip().has_scalar_floats && all_scalar(operands)
    }

    /// The quotient of a value below 2³¹ and a constant.
    pub fn divide(&mut self, value: Operand, divisor: u32) -> Operand {
        if divisor.is_power_of_two() {
            return self.shr(value, divisor.ilog2());
        }
        // Multiply by the reciprocal in fixed point, rounded up, and drop the fraction.
        let shift = divisor.ilog2();
        let reciprocal = (1u64 << (32 + shift)).div_ceil(divisor.into()) as u32;
        let high = self.alu(AluOp::UmulHigh, &[value, reciprocal.into()]);
        self.shr(high, shift)
    }

    /// The low halves of two dwords, side by side.
    pub fn pack_halves(&mut self, low: Operand, high: Operand) -> Operand {
        if all_scalar(&[low, high]) && Opcode::s_pack_ll_b32_b16.exists_on(self.chip()) {
            return self.salu(Opcode::s_pack_ll_b32_b16, &[low, high]);
        }
        // Each byte of the selector picks a byte: 0 to 3 of `low`, 4 to 7 of `high`.
        const LOW_HALVES: u32 = 0x0504_0100;
        self.valu(Opcode::v_perm_b32, &[high, low, LOW_HALVES.into()])
    }

    /// The low 64 bits of a product. If both factors are sign-extended dwords, their high halves
    /// are not needed.
    pub fn multiply64(
        &mut self,
        first: &[Operand],
        second: &[Operand],
        both_signed: bool,
    ) -> Dwords {
        let lows = [first[0], second[0]];
        let low = self.alu(AluOp::Imul, &lows);
        let mut high = self.alu(if both_signed { AluOp::ImulHigh } else { AluOp::UmulHigh }, &lows);
        if !both_signed {
            for cross in [[first[0], second[1]], [first[1], second[0]]] {
                let term = self.alu(AluOp::Imul, &cross);
                high = self.add(high, term);
            }
        }
        Dwords::from_slice(&[low, high])
    }

    /// The sum or difference of two 64-bit integers.
    pub fn add64(&mut self, subtract: bool, first: &[Operand], second: &[Operand]) -> Dwords {
        use Opcode::*;
        let scalar = all_scalar(first) && all_scalar(second);
        let (low, high) = match (scalar, subtract) {
            (true, false) => (s_add_u32, s_addc_u32),
            (true, true) => (s_sub_u32, s_subb_u32),
            (false, false) => (v_add_co_u32, v_addc_co_u32),
            (false, true) => (v_sub_co_u32, v_subb_co_u32),
        };
        let class = RegClass::new(!scalar, 1);
        let (low, carry) = self.op_with_carry(low, class, &[first[0], second[0]]);
        let high = self.op(high, class, &[first[1], second[1], carry.into()]);
        [low, high].into_iter().map(Operand::from).collect()
    }
}
