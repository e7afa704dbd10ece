//! Replaces the arithmetic that the back end lacks: by the rules of [`crate::rules::lowering`], or
//! by working in 32 bits.
//!
//! `lower_float_ops` comes before optimisation, so that the parts of an operation can combine with
//! their neighbours. Two divisions by one number then share a reciprocal:
//!
//! ```example lower_float_ops
//! %6 = fdiv %2, %5
//! =>
//! %9 = frcp %5
//! %10 = fmul %2, %9
//! ```
//!
//! `lower_flrp` waits until loops have been unrolled and `if`s flattened. Mesa's limits for those
//! count a `mix` as it was written, and we keep to them:
//!
//! ```example lower_flrp
//! %9 = flrp %2, %5, %8
//! =>
//! %12 = fneg %2
//! %13 = fadd %5, %12
//! %14 = fmul %8, %13
//! %15 = fadd %2, %14
//! ```
//!
//! `lower_alu` comes after optimisation, and sees to everything else. The parts of a replacement
//! are lowered in their turn, until the back end takes them all. R600 has no absolute value of an
//! integer:
//!
//! ```example lower_alu cypress
//! %2 = iabs %1
//! =>
//! %5 = ineg %1
//! %6 = imax %1, %5
//! ```

use std::sync::LazyLock;

use core_session::pass;
use core_source::Diagnostic;

use crate::edit::{Change, rewrite, rewrite_matching};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{SCALAR, SUPPORTED, UNMERGED};
use crate::rules::{Facts, Rewriter, RuleSet, doubles, lowering};
use crate::{
    AluOp, Angles, BaseType, Builder, CompilerOptions, Hint, Instr, Jump, Op, Shader, Src, Srcs,
};

pub static FLOAT_OPS: Pass = Pass::new(
    pass!(
        "lower_float_ops",
        "Spells out subtraction, division, pow and sine in the hardware's simpler \
         operations."
    ),
    lower_float_ops,
);

pub static BLENDS: Pass = Pass::new(
    pass!("lower_flrp", "Spells out mix in multiplications and additions."),
    lower_blends,
);

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_alu",
        "Spells out what the hardware lacks, such as integer division and 8- or 64-bit \
         arithmetic."
    )
    .needs(&[SCALAR, UNMERGED])
    .makes(&[SUPPORTED]),
    lower_alu,
);

static FLOAT_RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(&[lowering::FLOAT]));
static BLEND_RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(&[lowering::BLEND]));
static ALL_RULES: LazyLock<RuleSet> = LazyLock::new(|| {
    RuleSet::new(&[
        lowering::INT64,
        lowering::FLOAT,
        lowering::BLEND,
        lowering::OTHER,
        crate::rules::dots::LOWERING,
    ])
});

static DOUBLE_RULES: LazyLock<RuleSet> = LazyLock::new(|| {
    RuleSet::new(&[doubles::NEWTON, doubles::ROUNDING, doubles::EXPONENTS, doubles::CONVERSIONS])
});

static DENORMAL_RULES: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::new(&[doubles::NEWTON_WITH_DENORMALS]));

fn angle_rules(angles: Angles) -> &'static RuleSet<'static> {
    type Lazy = LazyLock<RuleSet<'static>>;
    static NONE: Lazy = Lazy::new(|| RuleSet::new(&[]));
    static CENTERED_RADIANS: Lazy = Lazy::new(|| RuleSet::new(&[lowering::CENTERED_RADIANS]));
    static TURNS: Lazy = Lazy::new(|| RuleSet::new(&[lowering::TURNS]));
    static FRACT_TURNS: Lazy = Lazy::new(|| RuleSet::new(&[lowering::FRACT_TURNS]));
    static CENTERED_TURNS: Lazy = Lazy::new(|| RuleSet::new(&[lowering::CENTERED_TURNS]));
    match angles {
        Angles::Radians => &NONE,
        Angles::CenteredRadians => &CENTERED_RADIANS,
        Angles::Turns => &TURNS,
        Angles::FractTurns => &FRACT_TURNS,
        Angles::CenteredTurns => &CENTERED_TURNS,
    }
}

fn lower_float_ops(shader: &mut Shader, context: &Context) -> Outcome {
    let mut lowering = FloatLowering { options: context.options, facts: Facts::default() };
    let angles = angle_rules(context.options.angles);
    rewrite(shader, |b, _, value| {
        let Some(op) = b.func[value].alu() else { return Change::Keep };
        if !FLOAT_RULES.has_rules_for(op) && !angles.has_rules_for(op) {
            return Change::Keep;
        }
        // Patterns do not see through copies, and `copy_prop` may have been skipped.
        let srcs: Srcs = b.func[value].srcs.iter().map(|src| b.func.chase(*src)).collect();
        let lowered = lowering.apply(b, angles, op, &srcs).or_else(|| lowering.lower(b, op, &srcs));
        lowered.map_or(Change::Keep, Change::Replace)
    })
}

fn lower_blends(shader: &mut Shader, context: &Context) -> Outcome {
    let mut lowering = FloatLowering { options: context.options, facts: Facts::default() };
    let is_blend = |instr: &Instr| instr.alu() == Some(AluOp::Flrp);
    rewrite_matching(
        shader,
        |_, instr| is_blend(instr),
        |b, _, value| {
            if !is_blend(&b.func[value]) {
                return Change::Keep;
            }
            let srcs: Srcs = b.func[value].srcs.iter().map(|src| b.func.chase(*src)).collect();
            lowering
                .apply(b, &BLEND_RULES, AluOp::Flrp, &srcs)
                .map_or(Change::Keep, Change::Replace)
        },
    )
}

struct FloatLowering<'a> {
    options: &'a CompilerOptions,
    facts: Facts,
}

impl FloatLowering<'_> {
    fn lower(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        let is_kept = match op {
            // The optimiser knows only one way to subtract; the late rules bring `fsub` back.
            AluOp::Fsub => false,
            // Doubles have no unfused multiply-add.
            AluOp::Ffma => self.options.keep_ffma || b.bits(srcs[0]) == 64,
            _ => self.options.has(op),
        };
        if is_kept { None } else { self.apply(b, &FLOAT_RULES, op, srcs) }
    }
}

impl Rewriter for FloatLowering<'_> {
    fn options(&self) -> &CompilerOptions {
        self.options
    }

    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        self.lower(b, op, srcs).or_else(|| Some(b.alu(op, srcs)))
    }
}

fn lower_alu(shader: &mut Shader, context: &Context) -> Outcome {
    if !context.options.has_doubles() {
        refuse_doubles(shader)?;
    }
    let mut legalizer = Legalizer { options: context.options, facts: Facts::default() };
    let changed = rewrite(shader, |b, _, value| {
        let Some(op) = b.func[value].alu() else { return Change::Keep };
        let bits = b.func.operation_bits(op, &b.func[value].srcs);
        if context.options.supports(op, bits) {
            return Change::Keep;
        }
        let srcs = b.func[value].srcs.clone();
        match legalizer.fold_or_make(b, op, &srcs) {
            Some(lowered) => Change::Replace(lowered),
            None => Change::Refuse(format!("{} on {bits} bits is not supported", op.name())),
        }
    })?;
    if !context.options.sized_types {
        refuse_small_types(shader)?;
    }
    Ok(changed)
}

fn refuse_doubles(shader: &Shader) -> Result<(), Diagnostic> {
    let func = shader.main();
    for value in func.body.values() {
        let instr = &func[value];
        if instr.alu().is_some_and(|op| op.works_on_doubles(func.operation_bits(op, &instr.srcs))) {
            let refusal = Diagnostic::chip_limit("this chip has no doubles");
            return Err(refusal.at(shader.trace.span(instr.id)));
        }
    }
    Ok(())
}

/// Values of 64 bits may be ballots, or the halves that lowering takes apart and joins, so those
/// are for the back end to judge.
fn refuse_small_types(shader: &Shader) -> Result<(), Diagnostic> {
    let func = shader.main();
    for value in func.body.values() {
        let instr = &func[value];
        let bits = instr.shape.bits;
        if matches!(bits, 8 | 16) && !matches!(instr.op, Op::Const(_) | Op::Undef) {
            let refusal = Diagnostic::chip_limit(format!("this chip has no {bits}-bit types"));
            return Err(refusal.at(shader.trace.span(instr.id)));
        }
    }
    Ok(())
}

/// Makes only operations that the back end takes.
struct Legalizer<'a> {
    options: &'a CompilerOptions,
    facts: Facts,
}

impl Rewriter for Legalizer<'_> {
    fn options(&self) -> &CompilerOptions {
        self.options
    }

    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        let bits = b.func.operation_bits(op, srcs);
        if self.options.supports(op, bits) {
            return Some(b.alu(op, srcs));
        }
        if is_resize(op) && op.info().output.bits == bits {
            return Some(srcs[0]);
        }
        let takes_floats = op.info().inputs[0].base == BaseType::Float;
        match bits {
            1 | 32 | 64 if op.works_on_doubles(bits) => self.spell_double(b, op, srcs),
            64 if op == AluOp::Udiv => self.long_division(b, srcs[0], srcs[1]),
            8 | 16 if !takes_floats => self.widen(b, op, srcs, bits),
            // A rule may spell a half float's operation in others that the chip has at 16 bits.
            16 => self.apply(b, &ALL_RULES, op, srcs).or_else(|| self.widen(b, op, srcs, bits)),
            _ => self.apply(b, &ALL_RULES, op, srcs),
        }
    }
}

/// Whether the opcode changes only the size of a number, and not its type.
fn is_resize(op: AluOp) -> bool {
    use AluOp::*;
    matches!(
        op,
        I2i8 | I2i16 | I2i32 | I2i64 | U2u8 | U2u16 | U2u32 | U2u64 | F2f16 | F2f32 | F2f64
    )
}

impl Legalizer<'_> {
    fn with_constant(&mut self, b: &mut Builder, op: AluOp, src: Src, constant: u8) -> Option<Src> {
        let constant = b.uint(constant.into());
        self.fold_or_make(b, op, &[src, constant])
    }

    fn spell_double(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        // These rules count on how each of their steps rounds, so no later rule may change that.
        let was_exact = std::mem::replace(&mut b.exact, true);
        let keeps_denormals = b.func.float_controls.double.preserves();
        let is_special = keeps_denormals && DENORMAL_RULES.has_rules_for(op);
        let rules = if is_special { &DENORMAL_RULES } else { &DOUBLE_RULES };
        let result = self.apply(b, rules, op, srcs);
        b.exact = was_exact;
        result.or_else(|| self.apply(b, &ALL_RULES, op, srcs))
    }

    /// Does an operation on 8 or 16 bits in 32.
    fn widen(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src], bits: u8) -> Option<Src> {
        use AluOp::*;
        let info = op.info();
        let mut wide = Srcs::new();
        for (&src, input) in srcs.iter().zip(info.inputs) {
            let extend = match input.base {
                BaseType::Float => F2f32,
                BaseType::Int => I2i32,
                _ => U2u32,
            };
            wide.push(if input.bits == 0 { self.fold_or_make(b, extend, &[src])? } else { src });
        }
        // The count must still wrap round at the narrow size.
        if matches!(op, Ishl | Ishr | Ushr) {
            wide[1] = self.with_constant(b, Iand, wide[1], bits - 1)?;
        }

        // These find their result further up in the 32 bits.
        let (wide_op, shift) = match op {
            ImulHigh | UmulHigh => (Imul, bits),
            UaddCarry => (Iadd, bits),
            BitfieldReverse => (op, 32 - bits),
            _ => (op, 0),
        };
        let mut result = self.fold_or_make(b, wide_op, &wide)?;
        if shift != 0 {
            result = self.with_constant(b, Ushr, result, shift)?;
        }

        // A result with a size of its own, such as a comparison's, is right as it is.
        if info.output.bits != 0 {
            return Some(result);
        }
        let narrow = match (info.output.base, bits) {
            (BaseType::Float, _) => F2f16,
            (_, 16) => U2u16,
            _ => U2u8,
        };
        self.fold_or_make(b, narrow, &[result])
    }

    /// Finds one bit of the quotient in each iteration of a loop. In `digits`, the quotient moves
    /// in at the bottom as the dividend moves out at the top.
    fn long_division(&mut self, b: &mut Builder, dividend: Src, divisor: Src) -> Option<Src> {
        use AluOp::*;
        let initial = [b.uint(0), dividend, b.int(0, 64)];
        let phis = b.push_loop_with(&initial, Hint::DontUnroll);
        let &[step, digits, remainder] = &phis[..] else { return None };
        let is_done = b.alu_imm(Uge, step, 64);
        b.jump_if(is_done, Jump::Break, &[digits]);

        // Bring down the dividend's next bit, and subtract the divisor if it fits.
        let next_bit = self.with_constant(b, Ushr, digits, 63)?;
        let doubled = self.with_constant(b, Ishl, remainder, 1)?;
        let trial = self.make(b, Ior, &[doubled, next_bit])?;
        let fits = self.make(b, Uge, &[trial, divisor])?;
        let reduced = self.make(b, Isub, &[trial, divisor])?;
        let next_remainder = self.make(b, Bcsel, &[fits, reduced, trial])?;

        let digit = b.alu(B2i32, &[fits]);
        let shifted = self.with_constant(b, Ishl, digits, 1)?;
        let digit = self.make(b, U2u64, &[digit])?;
        let next_step = b.alu_imm(Iadd, step, 1);
        let next_digits = self.make(b, Ior, &[shifted, digit])?;
        b.pop_loop_with(&[next_step, next_digits, next_remainder]).pop()
    }
}
