//! Dot products of packed integers, the saturating additions that go with them, and products of
//! cooperative matrices.

use aco::{Instruction, Opcode, Operand};
use gcn_isa::chip::MatrixRole;
use gcn_isa::{Fields, Valu};
use nir::{AluOp, Instr, PackedDot, Src};

use super::{Call, Selected, Selector};
use crate::emit::Dwords;

/// The instructions that could do a dot product, of which a chip has one at most.
fn candidates(dot: PackedDot) -> &'static [Opcode] {
    use Opcode::*;
    match (dot.bits, dot.are_signed) {
        (8, [false, false]) => &[v_dot4_u32_u8],
        (8, [true, true]) => &[v_dot4_i32_i8, v_dot4_i32_iu8],
        (8, _) => &[v_dot4_i32_iu8],
        (_, [false, false]) => &[v_dot2_u32_u16],
        _ => &[v_dot2_i32_i16],
    }
}

/// Whether [`Selector::product_alu`] selects the opcode. All of them need the vector unit.
pub fn is_product(op: AluOp) -> bool {
    matches!(op, AluOp::IaddSat | AluOp::UaddSat) || PackedDot::of(op).is_some()
}

impl Selector<'_> {
    pub(super) fn product_alu(&mut self, op: AluOp, instr: &Instr) -> Operand {
        let operands: Dwords = instr.srcs.iter().map(|&src| self.operand(src)).collect();
        if let Some(dot) = PackedDot::of(op) {
            let native = self.native_dot(dot, &operands, false);
            return native.unwrap_or_else(|| self.spelt_out_dot(dot, &operands));
        }
        let is_signed = op == AluOp::IaddSat;
        for (sum, addend) in [(instr.srcs[0], operands[1]), (instr.srcs[1], operands[0])] {
            if let Some(result) = self.saturating_dot(sum, addend, is_signed) {
                return result;
            }
        }
        self.saturating_add(operands[0], operands[1], is_signed)
    }

    /// `None` if the chip has no instruction for it.
    fn native_dot(&mut self, dot: PackedDot, operands: &[Operand], clamp: bool) -> Option<Operand> {
        let chip = self.e.chip();
        let &opcode = candidates(dot).iter().find(|opcode| opcode.exists_on(chip))?;
        Some(self.e.valu_with(opcode, operands, Valu::of_product(opcode, dot.are_signed, clamp)))
    }

    /// Every component fits the multiplication of 24 bits, which runs at full rate.
    fn spelt_out_dot(&mut self, dot: PackedDot, operands: &[Operand]) -> Operand {
        let e = &mut *self.e;
        let bits = u32::from(dot.bits);
        let mut sum = operands[2];
        for first_bit in dot.first_bits() {
            let factors = [0, 1].map(|side| {
                let extract = if dot.are_signed[side] { AluOp::Ibfe } else { AluOp::Ubfe };
                e.alu(extract, &[operands[side], first_bit.into(), bits.into()])
            });
            let product = e.valu(Opcode::v_mul_i32_i24, &factors);
            sum = e.add(product, sum);
        }
        sum
    }

    /// `sum + addend` in one instruction, if `sum` is a dot product of bytes that adds nothing
    /// itself. One of 16-bit numbers may have wrapped before the addition.
    fn saturating_dot(&mut self, sum: Src, addend: Operand, is_signed: bool) -> Option<Operand> {
        let function = self.function;
        let sum = &function[function.chase(sum).value];
        let dot = PackedDot::of(sum.alu()?)?;
        let adds_nothing = function.constant(sum.srcs[2]) == Some(0);
        if dot.bits != 8 || dot.are_signed[0] != is_signed || !adds_nothing {
            return None;
        }
        let operands = [self.operand(sum.srcs[0]), self.operand(sum.srcs[1]), addend];
        self.native_dot(dot, &operands, true)
    }

    fn saturating_add(&mut self, first: Operand, second: Operand, is_signed: bool) -> Operand {
        let e = &mut *self.e;
        let clamped = Valu { clamp: true, ..Valu::default() };
        if !is_signed {
            return e.valu_with(Opcode::v_add_u32, &[first, second], clamped);
        }
        if Opcode::v_add_i32.exists_on(e.chip()) {
            return e.valu_with(Opcode::v_add_i32, &[first, second], clamped);
        }
        // The second term is cut down to the room that the first leaves.
        let negative_part = e.alu(AluOp::Imin, &[first, Operand::ZERO]);
        let positive_part = e.alu(AluOp::Imax, &[first, Operand::ZERO]);
        let least = e.alu(AluOp::Isub, &[Operand::c32(i32::MIN as u32), negative_part]);
        let most = e.alu(AluOp::Isub, &[Operand::c32(i32::MAX as u32), positive_part]);
        let term = e.valu(Opcode::v_med3_i32, &[second, least, most]);
        e.add(first, term)
    }

    pub(super) fn matrix_product(&mut self, call: Call) -> Selected {
        let product = call.indices.matrix;
        // Only NIR that was written for another chip or wave size can differ.
        let is_own = self.e.chip().matrix_unit() == Some(product.unit)
            && self.e.wave_size() == u32::from(product.wave_size);
        if !is_own {
            let what = format!("matrix product with this layout in wave{}", self.e.wave_size());
            return Err(self.chip_lacks(call.instr.id, &what));
        }
        // Each operand comes as two sources.
        let operands = MatrixRole::ALL.map(|role| {
            let halves = &call.instr.srcs[2 * role as usize..][..2];
            let mut dwords: Dwords = halves.iter().flat_map(|&half| self.operands(half)).collect();
            dwords.truncate(product.layout(role).registers().into());
            self.e.join_in_vgprs(&dwords)
        });
        let opcode = Opcode::multiplying(product.types);
        let are_signed = [product.a_is_signed, product.b_is_signed];
        let modifiers = Valu::of_product(opcode, are_signed, product.saturates);
        let instr = Instruction::new(opcode, &operands).with_fields(Fields::Valu(modifiers));
        Ok(self.e.results_of(instr, call.instr.shape.components.into()))
    }
}
