//! Float controls: the execution modes and decorations that say how arithmetic rounds, and what an
//! optimiser may assume of it.
//!
//! Denormals and rounding are the same in the whole shader, and go into its info. What may be
//! assumed can differ between instructions, so each is marked.

use core_pipeline::float::{Denormals, Rounding};
use nir::{AluOp, BaseType, Builder, Preserve, ScalarType, Src, eval};
use rspirv::spirv::{Decoration, ExecutionMode, FPFastMathMode, FPRoundingMode};

use super::Translator;
use crate::Result;
use crate::module::{Id, Inst, NO_ID};

/// What an optimiser must keep of an instruction.
#[derive(Clone, Copy, Default)]
pub struct Strictness {
    exact: bool,
    preserve: Preserve,
}

/// The strictness of instructions without a decoration, for floats of 16, 32 and 64 bits.
pub type Defaults = [Strictness; 3];

fn position_of(bits: u8) -> usize {
    (bits / 16).ilog2() as usize
}

impl Strictness {
    /// Each flag is a permission. Rules do not say whether they fuse, reorder or take reciprocals,
    /// so as in Mesa an instruction that lacks any of those permissions is exact.
    fn of_fast_math(word: u32) -> Self {
        use FPFastMathMode as Mode;
        let allowed = Mode::from_bits_retain(word);
        if allowed.contains(Mode::FAST) {
            return Self::default();
        }
        let rewrites =
            Mode::ALLOW_RECIP | Mode::ALLOW_CONTRACT | Mode::ALLOW_REASSOC | Mode::ALLOW_TRANSFORM;
        let mut preserve = Preserve::empty();
        preserve.set(Preserve::SIGNED_ZERO, !allowed.contains(Mode::NSZ));
        preserve.set(Preserve::INF_NAN, !allowed.contains(Mode::NOT_NAN | Mode::NOT_INF));
        Self { exact: !allowed.contains(rewrites), preserve }
    }
}

impl Translator<'_, '_> {
    /// Records an execution mode, and says whether it was a float control.
    pub(super) fn apply_float_control(&mut self, mode: ExecutionMode, inst: &Inst) -> Result<bool> {
        use ExecutionMode::*;
        let size = match mode {
            FPFastMathDefault => self.float_bits(inst.arg(2)).map_or(0, u32::from),
            DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve => inst.arg(2),
            RoundingModeRTE | RoundingModeRTZ => inst.arg(2),
            _ => return Ok(false),
        };
        let bits @ (16 | 32 | 64) = size else {
            return Err(inst.error(format!("{mode:?} is for floats of 16, 32 or 64 bits")));
        };
        let bits = bits as u8;
        let before = self.shader.info.float_controls.of(bits);
        let mut wanted = before;
        match mode {
            DenormPreserve => wanted.denormals = Denormals::Preserve,
            DenormFlushToZero => wanted.denormals = Denormals::Flush,
            RoundingModeRTE => wanted.rounding = Rounding::NearestEven,
            RoundingModeRTZ => wanted.rounding = Rounding::TowardsZero,
            SignedZeroInfNanPreserve => {
                self.strictness[position_of(bits)].preserve = Preserve::all();
            }
            _ => {
                let flags = self.integer(inst.arg(3))?;
                self.strictness[position_of(bits)] = Strictness::of_fast_math(flags);
            }
        }
        let contradiction =
            || inst.error(format!("{mode:?} contradicts another mode for {bits}-bit floats"));
        *self.shader.info.float_controls.of_mut(bits) =
            before.merged(wanted).ok_or_else(contradiction)?;
        Ok(true)
    }

    /// The size of the floats in a scalar, vector or matrix type, if it has floats.
    fn float_bits(&self, ty: Id) -> Option<u8> {
        let scalar = self.ty(ty).ok()?.scalar_type()?;
        (scalar.base == BaseType::Float).then_some(scalar.bits)
    }

    /// Makes the builder mark what it builds for this instruction.
    pub(super) fn set_strictness(&mut self, inst: &Inst) {
        let mut strictness = Strictness::default();
        if inst.result != NO_ID {
            let flags = self.module.decoration((inst.result, None), Decoration::FPFastMathMode);
            strictness = flags.map_or_else(|| self.by_default(inst), Strictness::of_fast_math);
            strictness.exact |= self.module.has(inst.result, Decoration::NoContraction);
        }
        self.b.exact = strictness.exact;
        self.b.preserve = strictness.preserve;
    }

    /// An instruction follows the defaults of both what it gives and what it takes, which differ in
    /// a comparison or a conversion.
    fn by_default(&self, inst: &Inst) -> Strictness {
        let mut strictness = Strictness::default();
        if self.strictness.iter().all(|size| !size.exact && size.preserve.is_empty()) {
            return strictness;
        }
        let operand_type = inst.args.first().and_then(|&first| self.module.type_of(first).ok());
        let types = [Some(inst.ty), operand_type].into_iter().flatten();
        for bits in types.filter_map(|ty| self.float_bits(ty)) {
            let default = self.strictness[position_of(bits)];
            strictness.exact |= default.exact;
            strictness.preserve |= default.preserve;
        }
        strictness
    }

    /// Converts a float to a smaller one, and rounds as a decoration says whatever the shader's own
    /// mode is.
    pub(super) fn narrow(&mut self, value: Src, bits: u8, wanted: FPRoundingMode) -> Src {
        let shader_truncates = self.shader.info.float_controls.of(bits).truncates();
        let b = &mut self.b;
        match wanted {
            FPRoundingMode::RTE if !shader_truncates => b.resize(value, BaseType::Float, bits),
            FPRoundingMode::RTZ if b.bits(value) == 32 => b.alu(AluOp::F2f16Rtz, &[value]),
            _ => choose_neighbour(b, value, bits, wanted),
        }
    }
}

/// Rounds by finding the two smaller floats on either side of `value`. Their bits differ by one.
fn choose_neighbour(b: &mut Builder, value: Src, bits: u8, wanted: FPRoundingMode) -> Src {
    b.exact = true;
    let wide_bits = b.bits(value);
    let size_of = |b: &mut Builder, float| {
        let wide = b.resize(float, BaseType::Float, wide_bits);
        b.fabs(wide)
    };
    let as_integer = |b: &mut Builder, flag| {
        b.convert(flag, BaseType::Bool, ScalarType::new(BaseType::Uint, bits))
    };

    let size = b.fabs(value);
    let near = b.resize(value, BaseType::Float, bits);
    let near_size = size_of(b, near);
    let went_outwards = b.flt(size, near_size);
    let step = as_integer(b, went_outwards);
    let inner = b.isub(near, step);
    let inner_size = size_of(b, inner);

    let zero = b.float(0.0, wide_bits);
    let prefers_outer = match wanted {
        FPRoundingMode::RTZ => return inner,
        FPRoundingMode::RTP => b.flt(zero, value),
        FPRoundingMode::RTN => b.flt(value, zero),
        FPRoundingMode::RTE => {
            let outer = b.alu_imm(AluOp::Iadd, inner, 1);
            let outer_size = size_of(b, outer);
            is_nearer_to_outer(b, size, inner, [inner_size, outer_size])
        }
    };
    let is_inexact = b.flt(inner_size, size);
    let takes_outer = b.iand(is_inexact, prefers_outer);
    let step = as_integer(b, takes_outer);
    b.iadd(inner, step)
}

/// A tie goes to the neighbour that is even.
fn is_nearer_to_outer(b: &mut Builder, size: Src, inner: Src, sizes: [Src; 2]) -> Src {
    // Infinity counts as the power of two after the greatest float.
    let overflow = if b.bits(inner) == 16 { 65536.0 } else { u128::MAX as f64 };
    let overflow = b.constant(&[eval::from_double(overflow, b.bits(size))], b.bits(size));
    let outer_size = b.fmin(sizes[1], overflow);
    let sum = b.fadd(sizes[0], outer_size);
    let middle = b.alu_float(AluOp::Fmul, sum, 0.5);

    let last_bit = b.alu_imm(AluOp::Iand, inner, 1);
    let is_odd = b.alu_imm(AluOp::Ine, last_bit, 0);
    let reaches_middle = b.fge(size, middle);
    let passes_middle = b.flt(middle, size);
    b.bcsel(is_odd, reaches_middle, passes_middle)
}
