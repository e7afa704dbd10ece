//! Replaces the arithmetic that the back end lacks: by the rules of [`crate::rules::lowering`], or by working in 32 bits.

use std::sync::LazyLock;

use core_session::pass;
use core_source::Diagnostic;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::rules::{Facts, Rewriter, RuleSet, lowering};
use crate::{AluOp, Angles, BaseType, Builder, CompilerOptions, Hint, Jump, Shader, Src, Srcs};

pub static FLOAT_OPS: Pass = Pass {
    info: pass!(
        "lower_float_ops",
        "Spells out subtraction, division, mix, pow and sine in the hardware's simpler operations."
    ),
    run: lower_float_ops,
};

pub static PASS: Pass = Pass {
    info: pass!(
        "lower_alu",
        "Spells out what the hardware lacks, such as integer division and 8- or 64-bit arithmetic."
    ),
    run,
};

static FLOAT: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(&[lowering::FLOAT]));
static ALL: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::new(&[lowering::INT64, lowering::FLOAT, lowering::OTHER]));
/// In the order of [`Angles`].
static ANGLES: LazyLock<[RuleSet; 5]> = LazyLock::new(|| {
    use lowering::*;
    [&[], CENTERED_RADIANS, TURNS, FRACT_TURNS, CENTERED_TURNS].map(|table| RuleSet::new(&[table]))
});

fn angle_rules(angles: Angles) -> &'static RuleSet {
    &ANGLES[angles as usize]
}

struct FloatLowering<'a>(&'a CompilerOptions, Facts);

impl FloatLowering<'_> {
    fn lower(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        // The optimiser knows only one way to subtract; the late rules bring `fsub` back.
        let is_kept = op != AluOp::Fsub && self.0.has(op);
        if is_kept { None } else { self.apply(b, &FLOAT, op, srcs) }
    }
}

impl Rewriter for FloatLowering<'_> {
    fn options(&self) -> &CompilerOptions {
        self.0
    }

    fn facts(&self) -> &Facts {
        &self.1
    }

    fn make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        self.lower(b, op, srcs).or_else(|| Some(b.alu(op, srcs)))
    }
}

fn lower_float_ops(shader: &mut Shader, context: &Context) -> Outcome {
    let (mut lowering, angles) =
        (FloatLowering(context.options, Facts::default()), angle_rules(context.options.angles));
    rewrite(shader, |b, _, value| {
        let Some(op) =
            b.func[value].alu().filter(|op| FLOAT.has_rules_for(*op) || angles.has_rules_for(*op))
        else {
            return Change::Keep;
        };
        let srcs: Srcs = b.func[value].srcs.iter().map(|src| b.func.chase(*src)).collect();
        let lowered = lowering.apply(b, angles, op, &srcs).or_else(|| lowering.lower(b, op, &srcs));
        lowered.map_or(Change::Keep, Change::Replace)
    })
}

/// Makes only operations that the back end takes.
struct Legalizer<'a>(&'a CompilerOptions, Facts);

impl Rewriter for Legalizer<'_> {
    fn options(&self) -> &CompilerOptions {
        self.0
    }

    fn facts(&self) -> &Facts {
        &self.1
    }

    fn make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        let (bits, info) = (b.bits(srcs[op.sizing_input()]), op.info());
        let is_resize =
            (AluOp::I2i8..=AluOp::U2u64).contains(&op) || matches!(op, AluOp::F2f16 | AluOp::F2f32);
        match (op, bits) {
            _ if self.0.supports(op, bits) => Some(b.alu(op, srcs)),
            _ if is_resize && info.output.bits == bits => Some(srcs[0]),
            (AluOp::Udiv, 64) => self.long_division(b, srcs[0], srcs[1]),
            (_, 8 | 16) if info.inputs[0].base != BaseType::Float => self.widen(b, op, srcs, bits),
            _ => self
                .apply(b, &ALL, op, srcs)
                .or_else(|| (bits == 16).then(|| self.widen(b, op, srcs, bits))?),
        }
    }
}

impl Legalizer<'_> {
    fn with_constant(&mut self, b: &mut Builder, op: AluOp, src: Src, constant: u8) -> Option<Src> {
        let constant = b.uint(constant.into());
        self.fold_or_make(b, op, &[src, constant])
    }

    /// Does an operation on 8 or 16 bits in 32.
    fn widen(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src], bits: u8) -> Option<Src> {
        use AluOp::*;
        let (info, mut wide) = (op.info(), Srcs::new());
        for (src, input) in srcs.iter().zip(info.inputs) {
            let extend = match input.base {
                BaseType::Float => F2f32,
                BaseType::Int => I2i32,
                _ => U2u32,
            };
            wide.push(if input.bits == 0 { self.fold_or_make(b, extend, &[*src])? } else { *src });
        }
        if matches!(op, Ishl | Ishr | Ushr) {
            wide[1] = self.with_constant(b, Iand, wide[1], bits - 1)?;
        }
        let (wide_op, shift) = match op {
            ImulHigh | UmulHigh => (Imul, bits),
            UaddCarry => (Iadd, bits),
            BitfieldReverse => (op, 32 - bits),
            _ => (op, 0),
        };
        let result = self.fold_or_make(b, wide_op, &wide)?;
        let result = if shift == 0 { result } else { self.with_constant(b, Ushr, result, shift)? };
        match (info.output.bits, info.output.base, bits) {
            (0, BaseType::Float, _) => self.fold_or_make(b, F2f16, &[result]),
            (0, _, 16) => self.fold_or_make(b, U2u16, &[result]),
            (0, ..) => self.fold_or_make(b, U2u8, &[result]),
            _ => Some(result),
        }
    }

    /// One bit of the quotient an iteration. The quotient moves in at the bottom as the dividend moves out at the top.
    fn long_division(&mut self, b: &mut Builder, dividend: Src, divisor: Src) -> Option<Src> {
        use AluOp::*;
        let initial = [b.uint(0), dividend, b.int(0, 64)];
        let &[step, digits, remainder] = &b.push_loop_with(&initial, Hint::DontUnroll)[..] else {
            return None;
        };
        let is_done = b.alu_imm(Uge, step, 64);
        b.jump_if(is_done, Jump::Break, &[digits]);
        let (next_bit, doubled) =
            (self.with_constant(b, Ushr, digits, 63)?, self.with_constant(b, Ishl, remainder, 1)?);
        let trial = self.make(b, Ior, &[doubled, next_bit])?;
        let (fits, reduced) =
            (self.make(b, Uge, &[trial, divisor])?, self.make(b, Isub, &[trial, divisor])?);
        let remainder = self.make(b, Bcsel, &[fits, reduced, trial])?;
        let (digit, shifted) = (b.alu(B2i32, &[fits]), self.with_constant(b, Ishl, digits, 1)?);
        let digit = self.make(b, U2u64, &[digit])?;
        let next = [b.alu_imm(Iadd, step, 1), self.make(b, Ior, &[shifted, digit])?, remainder];
        b.pop_loop_with(&next).pop()
    }
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let mut legalizer = Legalizer(context.options, Facts::default());
    let changed = rewrite(shader, |b, _, value| {
        let Some(op) = b.func[value].alu() else { return Change::Keep };
        let bits = b.bits(b.func[value].srcs[op.sizing_input()]);
        if context.options.supports(op, bits) {
            return Change::Keep;
        }
        let lowered = legalizer.fold_or_make(b, op, &b.func[value].srcs.clone());
        lowered.map_or_else(
            || Change::Refuse(format!("{} on {bits} bits is not supported", op.name())),
            Change::Replace,
        )
    })?;
    if !context.options.sized_types {
        refuse_sized_types(shader)?;
    }
    Ok(changed)
}

/// Ballots, and the halves that lowering takes apart and joins, are for the back end to judge.
fn refuse_sized_types(shader: &Shader) -> Result<(), Diagnostic> {
    let mut first = None;
    shader.main().for_each_instr(|_, instr| {
        if matches!(instr.shape.bits, 8 | 16)
            && !matches!(instr.op, crate::Op::Const(_) | crate::Op::Undef)
        {
            first.get_or_insert((instr.id, instr.shape.bits));
        }
    });
    let refusal = |(id, bits)| {
        Diagnostic::chip_limit(format!("this chip has no {bits}-bit types"))
            .at(shader.trace.span(id))
    };
    first.map(refusal).map_or(Ok(()), Err)
}
