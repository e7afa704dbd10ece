//! The scalar ALU.
//!
//! Logic follows poison bit by bit, since lane masks go through it. Arithmetic makes all of its
//! result poison if any bit of a source is.

use gcn_isa::Opcode::*;
use gcn_isa::immediate::hardware_register;
use gcn_isa::{Action, Fields, Flags, Instruction, Operand, Reg, Type};
use sim::mask::{first_lanes, lanes, whole_quads};

use super::compare::holds;
use super::kernels::{bit_field, leading_signs, leading_zeros, lowest_set_bit};
use super::{Core, Outcome, constant, not_emulated};
use crate::program::{Op, registers_of};
use crate::registers::{Scalar, Word};

/// The hardware registers that hold the address of scratch memory on GFX10.
const HWREG_FLAT_SCRATCH: [u16; 2] = [20, 21];

/// The low `bits` of a value, as a signed number.
fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// What can be worked out of a scalar instruction before it runs.
pub struct Plan {
    sources: [Source; 2],
    /// Of the result.
    dwords: u8,
}

#[derive(Clone, Copy)]
enum Source {
    Registers(Reg, u8),
    Constant(u64),
}

impl Plan {
    pub fn new(instruction: &Instruction) -> Plan {
        let types = instruction.opcode.info().srcs;
        let source = |index: usize| match instruction.srcs.get(index) {
            Some(&Operand::Reg(reg, dwords)) => Source::Registers(reg, dwords),
            Some(&other) => {
                Source::Constant(constant(other, *types.get(index).unwrap_or(&Type::B32)))
            }
            None => Source::Constant(0),
        };
        // A 16-bit constant takes the place of the second source.
        let second = match instruction.fields {
            Fields::Imm(imm) if types == [Type::U32] => Source::Constant(imm.into()),
            Fields::Imm(imm) => Source::Constant((imm as i16 as u32).into()),
            _ => source(1),
        };
        let dwords = instruction.defs.first().map_or(0, |&result| registers_of(result).len());
        Plan { sources: [source(0), second], dwords: dwords as u8 }
    }
}

impl Core<'_, '_> {
    #[inline(never)]
    pub(super) fn scalar(&mut self, op: &Op, plan: &Plan) -> Outcome {
        let read = |source| match source {
            Source::Registers(reg, dwords) => self.wave.registers.scalar(reg, dwords),
            Source::Constant(value) => Scalar::from(value),
        };
        let a = read(plan.sources[0]);
        let b = read(plan.sources[1]);
        let dwords = usize::from(plan.dwords);
        if op.has(Flags::WRITES_EXEC) {
            return self.update_exec(op, a, dwords as u8);
        }
        if let s_setreg_b32 | s_setreg_imm32_b32 = op.opcode() {
            let [register, ..] = hardware_register::parts(op.instruction.imm());
            return self.set_hardware_register(register, a);
        }
        if op.opcode() == s_getreg_b32 {
            return self.read_hardware_register(op);
        }
        let (result, scc) = match self.bitwise(op, a, b) {
            Some(result) => (result, result.truncated(32 * dwords.max(1)).is_nonzero()),
            None => {
                let scc = self.wave.registers.scc;
                let poison = a.poison | b.poison != 0 || op.has(Flags::READS_SCC) && scc.poison;
                let (value, flag) = self.arithmetic(op, a.value, b.value, scc.value.into())?;
                let flag = flag.unwrap_or(value & first_lanes(32 * dwords) != 0);
                (Scalar::new(value, poison), Word { value: flag.into(), poison })
            }
        };
        self.write_scalar(op.def(0), result);
        if op.has(Flags::WRITES_SCC) {
            self.wave.registers.scc = scc;
        }
        Ok(())
    }

    /// The operations that lane masks go through, which follow poison bit by bit.
    #[inline(always)]
    fn bitwise(&self, op: &Op, a: Scalar, b: Scalar) -> Option<Scalar> {
        let scc = self.wave.registers.scc;
        let select = |set: Scalar, clear| {
            if scc.poison { Scalar::new(0, true) } else { [clear, set][scc.value as usize] }
        };
        let old = || self.read_scalar(op.def(0), Type::B32);
        // A shift count wraps round at the width of the value.
        let shift = || b.value & (u64::from(op.info.srcs[0].bits()) - 1);
        // Poison moves along with its bits, as long as the distance is defined.
        let moved = |by: &dyn Fn(u64) -> u64| {
            (b.poison == 0).then(|| Scalar { value: by(a.value), poison: by(a.poison) })
        };
        Some(match op.opcode() {
            s_mov_b32 | s_mov_b64 => a,
            s_movk_i32 => b,
            s_cselect_b32 | s_cselect_b64 => select(a, b),
            s_cmov_b32 | s_cmov_b64 => select(a, old()),
            s_cmovk_i32 => select(b, old()),
            s_not_b32 | s_not_b64 => !a,
            s_and_b32 | s_and_b64 => a & b,
            s_or_b32 | s_or_b64 => a | b,
            s_xor_b32 | s_xor_b64 => a ^ b,
            s_nand_b32 | s_nand_b64 => !(a & b),
            s_nor_b32 | s_nor_b64 => !(a | b),
            s_xnor_b32 | s_xnor_b64 => !(a ^ b),
            s_andn2_b32 | s_andn2_b64 => a & !b,
            s_orn2_b32 | s_orn2_b64 => a | !b,
            s_bitset0_b32 | s_bitset0_b64 | s_bitset1_b32 | s_bitset1_b64 => {
                let bit =
                    Scalar::new(1 << (a.value % u64::from(op.info.defs[0].bits())), a.poison != 0);
                if matches!(op.opcode(), s_bitset1_b32 | s_bitset1_b64) {
                    old() | bit
                } else {
                    old() & !bit
                }
            }
            s_wqm_b32 | s_wqm_b64 => Scalar {
                value: whole_quads(a.value),
                poison: whole_quads(a.poison) & !whole_quads(a.ones()),
            },
            s_lshl_b32 | s_lshl_b64 => moved(&|bits| bits << shift())?,
            s_lshr_b32 | s_lshr_b64 => moved(&|bits| bits >> shift())?,
            s_bitcmp1_b32 | s_bitcmp1_b64 | s_bitcmp0_b32 | s_bitcmp0_b64 => {
                let bit = moved(&|bits| bits >> (b.value % u64::from(op.info.srcs[0].bits())) & 1)?;
                bit ^ u64::from(matches!(op.opcode(), s_bitcmp0_b32 | s_bitcmp0_b64)).into()
            }
            _ => return None,
        })
    }

    /// The result, and SCC unless that only tells whether the result is zero.
    #[inline(always)]
    fn arithmetic(&self, op: &Op, a: u64, b: u64, carry: u64) -> Outcome<(u64, Option<bool>)> {
        let bits = if op.info.srcs.first().is_some_and(|ty| ty.bits() == 64) { 64 } else { 32 };
        let signed_a = signed(a, bits);
        let signed_b = signed(b, 32);
        let carrying = |value: u64| (value, Some(value >> 32 != 0));
        let overflowing = |value: i64| (value as u64, Some(i32::try_from(value).is_err()));
        let choose = |first: bool| (if first { a } else { b }, Some(first));
        if let Action::Compare(condition) = op.info.action {
            let order =
                if op.info.srcs[0] == Type::I32 { signed_a.cmp(&signed_b) } else { a.cmp(&b) };
            return Ok((0, Some(holds(condition, order))));
        }
        Ok(match op.opcode() {
            s_add_u32 => carrying(a + b),
            s_addc_u32 => carrying(a + b + carry),
            s_sub_u32 => carrying(a.wrapping_sub(b)),
            s_subb_u32 => carrying(a.wrapping_sub(b + carry)),
            s_lshl1_add_u32 => carrying((a << 1) + b),
            s_lshl2_add_u32 => carrying((a << 2) + b),
            s_lshl3_add_u32 => carrying((a << 3) + b),
            s_lshl4_add_u32 => carrying((a << 4) + b),
            s_add_i32 | s_addk_i32 => overflowing(signed_a + signed_b),
            s_sub_i32 => overflowing(signed_a - signed_b),
            s_min_i32 => choose(signed_a < signed_b),
            s_max_i32 => choose(signed_a > signed_b),
            s_min_u32 => choose(a < b),
            s_max_u32 => choose(a > b),
            s_getpc_b64 => (self.address_after(op), None),
            _ => (plain_arithmetic(op, a, b, bits).ok_or_else(not_emulated)?, None),
        })
    }

    /// The instructions that combine a mask with exec, and give exec's old or new value.
    fn update_exec(&mut self, op: &Op, a: Scalar, dwords: u8) -> Outcome {
        let exec = Operand::Reg(Reg::EXEC, dwords);
        let old = self.read_scalar(exec, Type::B64);
        let (new, saved) = match op.opcode() {
            s_and_saveexec_b32 | s_and_saveexec_b64 => (a & old, old),
            s_or_saveexec_b32 | s_or_saveexec_b64 => (a | old, old),
            s_xor_saveexec_b32 | s_xor_saveexec_b64 => (a ^ old, old),
            s_andn2_saveexec_b32 | s_andn2_saveexec_b64 => (a & !old, old),
            s_orn2_saveexec_b32 | s_orn2_saveexec_b64 => (a | !old, old),
            s_andn1_saveexec_b32 | s_andn1_saveexec_b64 => (!a & old, old),
            s_andn2_wrexec_b32 | s_andn2_wrexec_b64 => (a & !old, a & !old),
            s_andn1_wrexec_b32 | s_andn1_wrexec_b64 => (!a & old, !a & old),
            _ => return Err(not_emulated()),
        };
        self.write_scalar(op.def(0), saved);
        self.write_scalar(exec, new);
        self.wave.registers.scc = new.truncated(32 * usize::from(dwords)).is_nonzero();
        Ok(())
    }

    #[cold]
    fn read_hardware_register(&mut self, op: &Op) -> Outcome {
        let [register, first, width] = hardware_register::parts(op.instruction.imm());
        let whole = match register {
            hardware_register::SHADER_CYCLES => self.context.clock(),
            hardware_register::SHADER_CYCLES_HIGH => self.context.clock() >> 32,
            _ => return Err(not_emulated()),
        };
        self.write_scalar(op.def(0), (whole >> first & first_lanes(width.into())).into());
        Ok(())
    }

    fn set_hardware_register(&mut self, register: u16, value: Scalar) -> Outcome {
        if matches!(register, hardware_register::MODE | hardware_register::POPS_PACKER) {
            // The float mode is fixed here, and there is only one packer.
            return Ok(());
        }
        let half = HWREG_FLAT_SCRATCH.iter().position(|&known| known == register);
        let half = half.ok_or_else(not_emulated)?;
        let replace = |old: u64, new: u64| old & !(0xffff_ffff << (32 * half)) | new << (32 * half);
        let base = &mut self.wave.scratch_base;
        *base = Scalar {
            value: replace(base.value, value.value),
            poison: replace(base.poison, value.poison),
        };
        Ok(())
    }
}

/// The operations whose SCC, if any, only tells whether the result is zero. `bits` is the width of
/// `a`.
fn plain_arithmetic(op: &Op, a: u64, b: u64, bits: u32) -> Option<u64> {
    let signed_a = signed(a, bits);
    let signed_b = signed(b, 32);
    let shift = b as u32 & (bits - 1);
    // A bit-field extract has the field's position and its width in one source.
    let field_width = b as u32 >> 16 & 127;
    Some(match op.opcode() {
        s_add_u64 => a.wrapping_add(b),
        s_sub_u64 => a.wrapping_sub(b),
        s_mul_i32 | s_mulk_i32 | s_mul_u64 => a.wrapping_mul(b),
        s_mul_hi_u32 => (a * b) >> 32,
        s_mul_hi_i32 => ((signed_a * signed_b) >> 32) as u64,
        s_abs_i32 => signed_a.unsigned_abs(),
        s_absdiff_i32 => (a as i32).wrapping_sub(b as i32).unsigned_abs().into(),
        s_sext_i32_i8 => signed(a, 8) as u64,
        s_sext_i32_i16 => signed(a, 16) as u64,
        s_pack_ll_b32_b16 => a & 0xffff | b << 16,
        s_pack_lh_b32_b16 => a & 0xffff | b & 0xffff_0000,
        s_pack_hl_b32_b16 => a >> 16 | b << 16,
        s_pack_hh_b32_b16 => a >> 16 | b & 0xffff_0000,
        s_ashr_i32 | s_ashr_i64 => (signed_a >> shift) as u64,
        s_bfm_b32 => first_lanes(a as usize % 32) << (b % 32),
        s_bfm_b64 => first_lanes(a as usize % 64) << (b % 64),
        s_bfe_u32 | s_bfe_u64 => bit_field(a, shift, field_width, false),
        s_bfe_i32 | s_bfe_i64 => bit_field(signed_a as u64, shift, field_width, true),
        s_brev_b32 | s_brev_b64 => a.reverse_bits() >> (64 - bits),
        s_bcnt1_i32_b32 | s_bcnt1_i32_b64 => a.count_ones().into(),
        s_bcnt0_i32_b32 | s_bcnt0_i32_b64 => (bits - a.count_ones()).into(),
        s_ff1_i32_b32 | s_ff1_i32_b64 => lowest_set_bit(a).into(),
        s_flbit_i32_b32 | s_flbit_i32_b64 => leading_zeros(a, bits).into(),
        s_flbit_i32 | s_flbit_i32_i64 => leading_signs(signed_a, bits).into(),
        s_quadmask_b32 | s_quadmask_b64 => lanes(a).fold(0, |mask, lane| mask | 1 << (lane / 4)),
        s_bitreplicate_b64_b32 => lanes(a).fold(0, |mask, bit| mask | 3 << (2 * bit)),
        // These come here only when the position is poison, and so is the result.
        s_lshl_b32 | s_lshl_b64 | s_lshr_b32 | s_lshr_b64 => 0,
        s_bitcmp0_b32 | s_bitcmp0_b64 | s_bitcmp1_b32 | s_bitcmp1_b64 => 0,
        _ => return None,
    })
}
