//! Scalar operations on 8 and 16 bits.
//!
//! Such a value lies at the bottom of a register, and the bits above it mean nothing. One that comes
//! from the high half of a dword is shifted down first; ACO's optimiser then lets most instructions
//! read it where it was.

use aco::{Instruction, Opcode, Operand, Pseudo, RegClass};
use gcn_isa::{Format, Valu};
use nir::AluOp::{self, *};
use nir::{BaseType, Instr, Src};

use super::Selector;
use super::alu::{HALF_MINUS_ONE, HALF_ONE, abs_of_second};
use crate::emit::all_scalar;

/// The vector unit's instruction for 16-bit integers.
fn short_opcode(op: AluOp) -> Option<Opcode> {
    use Opcode::*;
    Some(match op {
        Iadd => v_add_u16,
        Isub => v_sub_u16,
        Imul => v_mul_lo_u16,
        Imin => v_min_i16,
        Imax => v_max_i16,
        Umin => v_min_u16,
        Umax => v_max_u16,
        Ishl => v_lshlrev_b16,
        Ishr => v_ashrrev_i16,
        Ushr => v_lshrrev_b16,
        Ilt => v_cmp_lt_i16,
        Ige => v_cmp_ge_i16,
        Ult => v_cmp_lt_u16,
        Uge => v_cmp_ge_u16,
        Ieq => v_cmp_eq_i16,
        Ine => v_cmp_lg_i16,
        _ => return None,
    })
}

impl Selector<'_> {
    /// The high half of a dword, as a 16-bit value.
    pub(super) fn high_half(&mut self, dword: Operand) -> Operand {
        let half = self.e.shr(dword, 16);
        if !half.is_constant() {
            self.high_halves.insert(half, dword);
        }
        half
    }

    /// The dword that a 16-bit value was taken from, and its first bit there.
    pub(super) fn locate(&self, value: Operand) -> (Operand, u32) {
        self.high_halves.get(&value).map_or((value, 0), |&dword| (dword, 16))
    }

    /// The dword that has these two halves.
    pub(super) fn pack(&mut self, low: Operand, high: Operand) -> Operand {
        if self.locate(high) == (low, 16) {
            return low;
        }
        if let Some((low, high)) = low.constant().zip(high.constant()) {
            return Operand::c32(high << 16 | low & 0xffff);
        }
        if all_scalar(&[low, high]) {
            if Opcode::s_pack_ll_b32_b16.exists_on(self.e.chip()) {
                return self.e.pack_halves(low, high);
            }
            let low = self.e.and(low, 0xffff);
            let high = self.e.shl(high, 16);
            return self.e.or(low, high);
        }
        if high == Operand::ZERO {
            return self.extend(low, 16, false);
        }
        let halves = [low, high].map(|half| self.packable(half));
        self.e.value(Instruction::new(Pseudo::Pack, &halves), RegClass::V1).into()
    }

    /// The moves that a `p_pack` becomes have no room for a literal, and on GFX8 for no scalar.
    fn packable(&mut self, half: Operand) -> Operand {
        let chip = self.e.chip();
        if chip.has_sdwa && !chip.sdwa_takes_scalars {
            self.e.as_vgpr(half).into()
        } else if half.is_constant() {
            self.e.copy(RegClass::S1, half).into()
        } else {
            half
        }
    }

    /// A value of so many bits as a whole dword.
    fn extend(&mut self, value: Operand, bits: u32, is_signed: bool) -> Operand {
        match self.locate(value) {
            (dword, first) if is_signed => self.e.alu(Ibfe, &[dword, first.into(), bits.into()]),
            (_, 0) => self.e.and(value, (1 << bits) - 1),
            _ if bits == 16 => value,
            (dword, first) => self.e.field(dword, first, bits),
        }
    }

    pub(super) fn narrow_alu(
        &mut self,
        op: AluOp,
        bits: u32,
        operands: &[Operand],
    ) -> Option<Operand> {
        let e = &mut *self.e;
        let x = operands[0];
        let times_one = [HALF_ONE.into(), x];
        Some(match op {
            Bcsel => e.select(x, operands[1], operands[2]),
            U2u8 | I2i8 | F2f16 => x,
            U2u16 | I2i16 if bits == 16 => x,
            U2u16 | U2u32 => self.extend(x, bits, false),
            I2i16 | I2i32 => self.extend(x, bits, true),
            U2f16 | I2f16 => {
                let short = if bits == 8 { self.extend(x, bits, op == I2f16) } else { x };
                let opcode =
                    if op == I2f16 { Opcode::v_cvt_f16_i16 } else { Opcode::v_cvt_f16_u16 };
                self.e.valu(opcode, &[short])
            }
            F2i16 => e.valu(Opcode::v_cvt_i16_f16, &[x]),
            F2u16 => e.valu(Opcode::v_cvt_u16_f16, &[x]),
            F2f32 => e.alu(UnpackHalf2x16SplitX, &[x]),
            Pack32_2x16Split => self.pack(x, operands[1]),
            Fneg => e.valu(Opcode::v_mul_f16, &[HALF_MINUS_ONE.into(), x]),
            Fabs => e.valu_with(Opcode::v_mul_f16, &times_one, abs_of_second()),
            Fsat => {
                e.valu_with(Opcode::v_mul_f16, &times_one, Valu { clamp: true, ..Valu::default() })
            }
            Inot | Iand | Ior | Ixor => e.alu(op, operands),
            Ineg => self.narrow_alu(Isub, bits, &[Operand::ZERO, x])?,
            Iabs => {
                let negated = self.narrow_alu(Ineg, bits, operands)?;
                self.narrow_alu(Imax, bits, &[x, negated])?
            }
            // The upper byte of a short, in the form that later instructions can read in place.
            Ushr | Ishr if operands[1].constant() == Some(8) => {
                let (dword, first) = self.locate(x);
                let extract = if op == Ishr { Ibfe } else { Ubfe };
                self.e.alu(extract, &[dword, (first + 8).into(), 8.into()])
            }
            _ => match short_opcode(op) {
                Some(_) if all_scalar(operands) => self.scalar_short_alu(op, x, operands[1]),
                Some(opcode) => self.vector_short_alu(op, opcode, x, operands[1]),
                None => return e.try_half_alu(op, operands),
            },
        })
    }

    fn vector_short_alu(&mut self, op: AluOp, opcode: Opcode, x: Operand, y: Operand) -> Operand {
        if opcode.info().format == Format::Vopc {
            let class = self.e.lane_mask();
            let mask = self.e.op(opcode, class, &[x, y]);
            return self.e.note_mask(mask);
        }
        // The shifts take the count first.
        let operands = if matches!(op, Ishl | Ishr | Ushr) { [y, x] } else { [x, y] };
        self.e.valu(opcode, &operands)
    }

    /// The scalar unit has only dwords, so the upper bits are made right where they matter.
    fn scalar_short_alu(&mut self, op: AluOp, mut x: Operand, mut y: Operand) -> Operand {
        let is_signed = op.info().inputs[0].base == BaseType::Int;
        if !matches!(op, Iadd | Isub | Imul | Ishl) {
            x = self.extend(x, 16, is_signed);
        }
        match op {
            Iadd | Isub | Imul => {}
            Ishl | Ishr | Ushr => y = self.e.and(y, 15),
            _ => y = self.extend(y, 16, is_signed),
        }
        self.e.alu(op, &[x, y])
    }

    /// NIR joins two bytes as `u2u16(low) | u2u16(high) << 8`, which is one permutation of bytes.
    pub(super) fn join_bytes(&mut self, instr: &Instr) -> Option<Operand> {
        // Each byte of the selector picks a byte: 0 of `low`, 4 of `high`.
        const LOWEST_BYTES: u32 = 0x0c0c_0400;
        let function = self.function;
        let made_by = |src: Src, op: AluOp| {
            Some(&function[function.chase(src).value]).filter(|it| it.alu() == Some(op))
        };
        let byte =
            |src: Src| Some(made_by(src, U2u16)?.srcs[0]).filter(|&it| function.bits(it) == 8);
        if instr.alu() != Some(Ior) {
            return None;
        }
        let [low, high] = (0..2).find_map(|side| {
            let shift = made_by(instr.srcs[side], Ishl)?;
            let is_upper_byte = function.constant(shift.srcs[1]) == Some(8);
            is_upper_byte.then_some([byte(instr.srcs[1 - side])?, byte(shift.srcs[0])?])
        })?;
        let bytes = [self.operand(high), self.operand(low)];
        if all_scalar(&bytes) {
            return None;
        }
        Some(self.e.valu(Opcode::v_perm_b32, &[bytes[0], bytes[1], LOWEST_BYTES.into()]))
    }
}
