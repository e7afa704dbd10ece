//! How a vector instruction's sources are picked, widened and signed, and how its result is put
//! back.

use gcn_isa::{Chip, Extension, Flags, Instruction, Opcode, Operand, Reg, Select, Type, Unused};
use sim::float::{self, SIGN, from_half, to_half};
use sim::simd::{self, Lanes};

use super::kernels::bit_field;
use crate::registers::{Registers, Vector};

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
    /// A lane reads all ones if its own bit is set.
    Mask(Reg),
    /// With the modifiers applied.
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
    pub ty: Type,
    /// The sign bit, where `abs` clears it and where `neg` flips it.
    clear: u32,
    flip: u32,
    /// Whether any of that changes the value.
    is_modified: bool,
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
        let mut source =
            Source { origin, first_bit, width, sign_extends, ty, clear, flip, is_modified };
        if let Origin::Constant(value) = origin {
            source.origin = Origin::Constant(source.modified(value));
        }
        source
    }

    fn modified(&self, word: u32) -> u32 {
        let field = bit_field(word.into(), self.first_bit, self.width, self.sign_extends) as u32;
        let widened = match self.ty {
            Type::F16 => from_half(field).to_bits(),
            Type::I16 => field as i16 as u32,
            Type::U16 | Type::B16 => field & 0xffff,
            _ => field,
        };
        widened & !self.clear ^ self.flip
    }

    /// The lanes of `exec` with modifiers applied. A plain VGPR needs no copy; anything else is put
    /// into `staged`.
    #[inline(always)]
    pub fn read<'a>(
        &self,
        registers: &'a Registers,
        exec: u64,
        staged: &'a mut Vector,
    ) -> &'a Vector {
        match self.origin {
            Origin::Vgpr(index) if !self.is_modified => return &registers.vgprs[index],
            Origin::Vgpr(index) => return self.modify(&registers.vgprs[index], exec, staged),
            Origin::Sgpr(reg) => {
                let scalar = registers.scalar(reg, 1);
                let value = scalar.value as u32;
                simd::fill(
                    &mut staged.values,
                    if self.is_modified { self.modified(value) } else { value },
                );
                staged.poison = if scalar.is_poison_dword() { u64::MAX } else { 0 };
            }
            Origin::Mask(reg) => {
                let mask = registers.mask(reg);
                simd::expand(&mut staged.values, mask.value);
                staged.poison = mask.poison;
            }
            Origin::Constant(value) => {
                simd::fill(&mut staged.values, value);
                staged.poison = 0;
            }
        }
        staged
    }

    /// Applies the modifiers to a register. Each kind has a loop of its own, simple enough to be
    /// vectorised.
    pub fn modify<'a>(&self, register: &Vector, exec: u64, staged: &'a mut Vector) -> &'a Vector {
        let Source { first_bit, width, clear, flip, .. } = *self;
        let (from, values) = (&register.values, &mut staged.values);
        let signed = move |word: u32| word & !clear ^ flip;
        // A field moves to the top of the word, so that shifting it down can extend its sign.
        let raised = move |word: u32| word << (32 - width - first_bit);
        staged.poison = register.poison;
        if width == 32 && self.ty.bits() == 32 {
            simd::map(from, from, from, values, exec, move |word, _, _| signed(word));
            return staged;
        }
        if self.sign_extends {
            simd::map(from, from, from, values, exec, move |word, _, _| {
                (raised(word) as i32 >> (32 - width)) as u32
            });
        } else {
            simd::map(from, from, from, values, exec, move |word, _, _| {
                raised(word) >> (32 - width)
            });
        }
        match self.ty {
            Type::F16 => simd::update(
                values,
                exec,
                #[inline(always)]
                move |it| signed(from_half(it).to_bits()),
            ),
            Type::I16 => simd::update(values, exec, move |it| signed(it as i16 as u32)),
            Type::U16 | Type::B16 => simd::update(values, exec, move |it| signed(it & 0xffff)),
            _ => simd::update(values, exec, signed),
        }
        staged
    }
}

/// What happens to a vector instruction's result on its way into the register.
#[derive(Clone, Copy)]
pub struct Destination {
    pub ty: Type,
    keeps_denormals: bool,
    pub is_float: bool,
    /// A whole register is written, with no output modifier.
    is_plain: bool,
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
        let is_float = ty.is_float();
        let clamp = valu.clamp && is_float;
        let is_plain = select == Select::Dword && ty.bits() == 32 && scale.is_none() && !clamp;
        Destination {
            ty,
            keeps_denormals: false,
            is_float,
            is_plain,
            scale,
            clamp,
            field: select.bits(),
            unused,
        }
    }

    /// From now on a float result is not flushed. The hardware then ignores its scale.
    pub fn keep_denormals(&mut self) {
        self.keeps_denormals = true;
        self.scale = self.scale.filter(|_| self.ty != Type::F32);
    }

    /// Writes the lanes of `mask`. `result` is used up.
    #[inline(always)]
    pub fn write(&self, result: &mut Vector, mask: u64, register: &mut Vector) {
        match (self.is_plain, self.ty) {
            (true, Type::F32) if !self.keeps_denormals => {
                register.merge_with(&result.values, result.poison, mask, float::flush)
            }
            (true, _) => register.merge(&result.values, result.poison, mask),
            (false, _) => self.write_modified(result, mask, register),
        }
    }

    /// A register of which any part is defined counts as defined.
    fn write_modified(&self, result: &mut Vector, mask: u64, register: &mut Vector) {
        self.finish(&mut result.values, mask);
        let (first, width) = self.field;
        let field = (u32::MAX >> (32 - width)) << first;
        let new = &result.values;
        let spare = 32 - width;
        match self.unused {
            Unused::Pad => {
                register.merge_with(new, result.poison, mask, move |new| new << first & field)
            }
            Unused::SignExtend => register.merge_with(new, result.poison, mask, move |new| {
                (((new << spare) as i32 >> spare) as u32) << first
            }),
            Unused::Preserve => {
                let mut joined = [0; simd::MAX_LANES];
                let join = move |old: u32, new: u32, _| old & !field | new << first & field;
                simd::map(&register.values, new, new, &mut joined, mask, join);
                let kept = if width == 32 { u64::MAX } else { register.poison };
                register.merge(&joined, result.poison & kept, mask);
            }
        }
    }

    /// Flushes denormals, applies the output modifiers, and narrows 16-bit results.
    fn finish(&self, values: &mut Lanes, mask: u64) {
        if self.ty == Type::F32 && !self.keeps_denormals {
            simd::update(values, mask, float::flush);
        }
        if let Some(scale) = self.scale {
            simd::update(values, mask, move |bits| (f32::from_bits(bits) * scale).to_bits());
        }
        if self.clamp {
            simd::update(values, mask, |bits| float::saturate(f32::from_bits(bits)).to_bits());
        }
        match self.ty {
            Type::F16 => simd::update(
                values,
                mask,
                #[inline(always)]
                |bits| to_half(f32::from_bits(bits)),
            ),
            Type::I16 | Type::U16 | Type::B16 => simd::update(values, mask, |bits| bits & 0xffff),
            _ => {}
        }
    }
}
