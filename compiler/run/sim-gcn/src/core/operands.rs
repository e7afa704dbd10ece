//! How a vector instruction's sources are picked, widened and signed, and how its result is put
//! back.

use gcn_isa::{Chip, Extension, Flags, Instruction, Opcode, Operand, Reg, Select, Type, Unused};
use half::f16;
use sim::mask::lanes;

use super::kernels::{bit_field, half};
use crate::registers::{Registers, Vector};

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0xff << 23;

/// Which result of a packed instruction; others have only the low one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Vgpr(usize),
    Sgpr(Reg),
    /// Each lane reads its own bit.
    Mask(Reg),
    Constant(u32),
}

/// One source of a vector instruction, with its modifiers.
#[derive(Clone, Copy)]
pub struct Source {
    pub origin: Origin,
    /// The first bit and the width of what SDWA or `op_sel` picks.
    first_bit: u32,
    width: u32,
    sign_extends: bool,
    ty: Type,
    /// The sign bit, where `abs` clears it and where `neg` flips it.
    clear: u32,
    flip: u32,
    /// Whether any of that changes the value.
    pub is_modified: bool,
}

/// The type of each half of a packed operand.
fn element(ty: Type, opcode: Opcode) -> Type {
    use Opcode::*;
    match (ty, opcode) {
        // These two take or make both halves at once.
        (Type::PkF16, v_dot2_f32_f16 | v_cvt_pkrtz_f16_f32) => Type::B32,
        (Type::PkF16, _) => Type::F16,
        (
            Type::PkI16,
            v_pk_add_i16 | v_pk_sub_i16 | v_pk_min_i16 | v_pk_max_i16 | v_pk_mad_i16
            | v_pk_ashrrev_i16,
        ) => Type::I16,
        (Type::PkI16, _) => Type::U16,
        _ => ty,
    }
}

/// Whether it computes the two halves of its result apart.
pub fn is_packed(opcode: Opcode) -> bool {
    let result = opcode.info().defs.first();
    result.is_some_and(|&ty| ty.bits() == 32 && element(ty, opcode).bits() == 16)
}

impl Source {
    pub fn new(instruction: &Instruction, index: usize, which: Half) -> Source {
        let opcode = instruction.opcode;
        let valu = instruction.valu();
        let has = |mask: u8| mask >> index & 1 != 0;
        let declared = match opcode.info().srcs.get(index) {
            _ if opcode.has(Flags::MIX) && has(valu.opsel_hi) => Type::F16,
            _ if opcode == Opcode::v_ldexp_f16 && index == 1 => Type::I16,
            ty => *ty.unwrap_or(&Type::B32),
        };
        let origin = match instruction.src(index) {
            Operand::Reg(reg, _) if reg.is_vgpr() => Origin::Vgpr(reg.index()),
            Operand::Reg(reg, _) if declared == Type::Mask => Origin::Mask(reg),
            Operand::Reg(reg, _) => Origin::Sgpr(reg),
            constant => Origin::Constant(constant.value(declared).unwrap_or(0) as u32),
        };
        // Joining halves and telling their class need their own bits.
        let keeps_bits = matches!(
            opcode,
            Opcode::v_pack_b32_f16 | Opcode::v_cmp_class_f16 | Opcode::v_cmpx_class_f16
        );
        let ty = if keeps_bits { Type::U16 } else { element(declared, opcode) };
        let (is_high, negated) = match which {
            Half::Low => (has(valu.opsel), has(valu.neg)),
            Half::High => (has(valu.opsel_hi) || opcode == Opcode::v_pk_fmac_f16, has(valu.neg_hi)),
        };
        let (select, sign_extends) = match valu.extension {
            Extension::Sdwa(sdwa) if index < 2 => (sdwa.src[index], sdwa.sign_extend[index]),
            _ if is_high && ty.bits() == 16 => (Select::Word1, false),
            _ => (Select::Dword, false),
        };
        // A half is widened to a float before its sign is changed, unless it keeps its bits.
        let sign = if keeps_bits { SIGN >> 16 } else { SIGN };
        let clear = if has(valu.abs) { sign } else { 0 };
        let flip = if negated { sign } else { 0 };
        let is_modified = select != Select::Dword || ty.bits() == 16 || clear | flip != 0;
        let (first_bit, width) = select.bits();
        Source { origin, first_bit, width, sign_extends, ty, clear, flip, is_modified }
    }

    #[inline]
    fn modified(&self, word: u32) -> u32 {
        let field = bit_field(word.into(), self.first_bit, self.width, self.sign_extends) as u32;
        let widened = match self.ty {
            Type::F16 => half(field).to_bits(),
            Type::I16 => field as i16 as u32,
            Type::U16 | Type::B16 => field & 0xffff,
            _ => field,
        };
        widened & !self.clear ^ self.flip
    }

    /// Applies the modifiers to `values`.
    pub fn modify(&self, values: &mut [u32]) {
        // The common case has a loop of its own, which is simple enough to be vectorised.
        if self.width == 32 && self.ty.bits() == 32 {
            for value in values {
                *value = *value & !self.clear ^ self.flip;
            }
        } else {
            for value in values {
                *value = self.modified(*value);
            }
        }
    }

    /// Puts the first `count` lanes, with modifiers applied, into `staged`.
    pub fn stage(&self, registers: &Registers, count: usize, staged: &mut Vector) {
        let values = &mut staged.values[..count];
        staged.poison = match self.origin {
            Origin::Vgpr(index) => {
                values.copy_from_slice(&registers.vgprs[index].values[..count]);
                self.modify(values);
                registers.vgprs[index].poison
            }
            Origin::Sgpr(reg) => {
                let scalar = registers.scalar(reg, 1);
                values.fill(self.modified(scalar.value as u32));
                if scalar.is_poison_dword() { u64::MAX } else { 0 }
            }
            Origin::Mask(reg) => {
                let mask = registers.mask(reg);
                for (lane, value) in values.iter_mut().enumerate() {
                    *value = (mask.value >> lane & 1) as u32;
                }
                mask.poison
            }
            Origin::Constant(value) => {
                values.fill(self.modified(value));
                0
            }
        };
    }
}

/// What happens to a vector instruction's result on its way into the register.
#[derive(Clone, Copy)]
pub struct Destination {
    ty: Type,
    scale: Option<f32>,
    clamp: bool,
    /// The first bit and the width of the part written, and what becomes of the rest.
    field: (u32, u32),
    unused: Unused,
}

impl Destination {
    pub fn new(instruction: &Instruction, which: Half, chip: &Chip) -> Destination {
        let opcode = instruction.opcode;
        let valu = instruction.valu();
        let ty = element(opcode.info().defs[0], opcode);
        let opsel_of_result = valu.opsel >> 3 & 1 != 0;
        let is_high = which == Half::High || opsel_of_result || opcode == Opcode::v_fma_mixhi_f16;
        let (select, unused) = match valu.extension {
            Extension::Sdwa(sdwa) => (sdwa.dst, sdwa.dst_unused),
            _ if ty.bits() != 16 => (Select::Dword, Unused::Pad),
            _ if is_high => (Select::Word1, Unused::Preserve),
            _ if opcode.keeps_other_half(chip) => (Select::Word0, Unused::Preserve),
            _ => (Select::Word0, Unused::Pad),
        };
        let scale = [None, Some(2.0), Some(4.0), Some(0.5)][usize::from(valu.omod)]
            .filter(|_| ty.is_float());
        Destination { ty, scale, clamp: valu.clamp && ty.is_float(), field: select.bits(), unused }
    }

    /// Applies the output modifiers, flushes denormals, and narrows 16-bit results.
    pub fn finish(&self, values: &mut [u32]) {
        if self.ty == Type::F32 {
            for value in values.iter_mut() {
                let is_denormal = *value & EXPONENT == 0;
                *value &= if is_denormal { SIGN } else { u32::MAX };
            }
        }
        if let Some(scale) = self.scale {
            change_floats(values, |value| (value * scale).to_bits());
        }
        if self.clamp {
            // A NaN becomes zero.
            change_floats(values, |value| if value > 0.0 { value.min(1.0).to_bits() } else { 0 });
        }
        match self.ty {
            Type::F16 => change_floats(values, |value| f16::from_f32(value).to_bits().into()),
            Type::I16 | Type::U16 | Type::B16 => {
                for value in values {
                    *value &= 0xffff;
                }
            }
            _ => {}
        }
    }

    /// Writes the lanes of `mask`. A register of which any part is defined counts as defined.
    #[inline]
    pub fn write(&self, result: &Vector, mask: u64, register: &mut Vector) {
        let (first, width) = self.field;
        if width == 32 {
            return register.merge(&result.values, result.poison, mask);
        }
        let field = (u32::MAX >> (32 - width)) << first;
        for lane in lanes(mask) {
            let old = register.values[lane];
            let new = result.values[lane];
            register.values[lane] = match self.unused {
                Unused::Pad => new << first & field,
                Unused::SignExtend => (bit_field(new.into(), 0, width, true) as u32) << first,
                Unused::Preserve => old & !field | new << first & field,
            };
        }
        let kept = if self.unused == Unused::Preserve { register.poison } else { u64::MAX };
        register.poison = register.poison & !mask | result.poison & kept & mask;
    }
}

fn change_floats(values: &mut [u32], change: impl Fn(f32) -> u32) {
    for value in values {
        *value = change(f32::from_bits(*value));
    }
}
