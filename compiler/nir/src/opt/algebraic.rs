//! Rewrites arithmetic by the tables of [`crate::rules`]. Each scalar instruction is matched
//! against the rules for its opcode, and the first that fits replaces it. A user's own rules come
//! before the built-in ones.
//!
//! `opt_algebraic` runs in the optimisation loop, and makes code simpler:
//!
//! ```example opt_algebraic
//! %3 = imul %1, %2 (0x8)
//! =>
//! %7 = ishl %1, %6 (0x3)  // imul(a, #b:pow2) => ishl(a, find_lsb(b))
//! ```
//!
//! The other two passes run at the end, since what they make would hide patterns from the first.
//! `opt_fuse_ffma` joins a multiplication and an addition into one instruction:
//!
//! ```example opt_fuse_ffma
//! %6 = fmul %2, %5
//! %10 = fadd %6, %9
//! =>
//! %13 = ffma %2, %5, %9
//! ```
//!
//! `opt_algebraic_late` brings back the forms that the hardware has but the rules do without:
//!
//! ```example opt_algebraic_late
//! %9 = fneg %5
//! %10 = fadd %2, %9
//! =>
//! %11 = fsub %2, %5
//! ```

use std::sync::LazyLock;

use core_pipeline::{Fault, Stage};
use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::properties::{LOWERED, SCALAR};
use crate::rules::{Facts, Parsed, Rewriter, RuleSet, Watch, dots, float, integer, late, logic};
use crate::{AluOp, Angles, Builder, CompilerOptions, Function, Instr, Shader, Src, Srcs};

pub static PASS: Pass = Pass::new(
    pass!(
        optional "opt_algebraic",
        "Simplifies arithmetic by a table of rules, such as a * 1 = a."
    )
    .needs(&[LOWERED, SCALAR]),
    simplify,
);

pub static FUSE: Pass = Pass::new(
    pass!(
        optional "opt_fuse_ffma",
        "Fuses a multiplication into the additions that use it."
    )
    .needs(&[LOWERED, SCALAR]),
    fuse,
);

pub static LATE: Pass = Pass::new(
    pass!(
        optional "opt_algebraic_late",
        "Picks the forms that the hardware prefers, such as subtraction."
    )
    .needs(&[LOWERED, SCALAR]),
    pick_late_forms,
);

static RULES: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::new(&[float::RULES, integer::RULES, dots::ACCUMULATE, logic::RULES]));
static FAULTY_RULES: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::new(&[integer::WRONG, float::RULES, integer::RULES, logic::RULES]));
static CHAIN_RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(&[late::CHAINS]));
static FUSION_RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(&[late::FUSION]));
static LATE_RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(&[late::RULES]));

/// How deep rules are applied to what rules have built; the next round does the rest.
const MAX_DEPTH: u32 = 4;

fn simplify(shader: &mut Shader, context: &Context) -> Outcome {
    let is_faulty = context.switches.has_fault(Fault::WrongAlgebraicRule);
    let rules = if is_faulty { &FAULTY_RULES } else { &RULES };
    context.rules.begin_round();
    apply_rules(shader, context, [&context.rules.early, rules], Facts::new(shader))
}

fn fuse(shader: &mut Shader, context: &Context) -> Outcome {
    if !context.options.fuse_ffma {
        return Ok(false);
    }
    // Two shaders that compute one position must round it alike, and few say so with `invariant`.
    let may_reorder = !matches!(shader.stage(), Stage::Vertex | Stage::Geometry);
    let none = &RuleSet::default();
    let mut changed = false;
    if may_reorder && context.options.keep_ffma {
        changed = apply_rules(shader, context, [none, &CHAIN_RULES], Facts::new(shader))?;
    }
    let facts = Facts::new(shader).with_fusion(shader.main());
    let packs = !context.options.packed16.is_empty();
    let may_fuse = |func: &Function, sum: &Instr| !(packs && has_packed_term(func, sum));
    Ok(apply_rules_where(shader, context, [none, &FUSION_RULES], facts, may_fuse)? || changed)
}

fn pick_late_forms(shader: &mut Shader, context: &Context) -> Outcome {
    apply_rules(shader, context, [&context.rules.late, &LATE_RULES], Facts::new(shader))
}

/// Whether a sum that stays scalar has a term that can be computed together with its twin. RADV
/// then keeps the packed product, and does not fuse.
fn has_packed_term(func: &Function, sum: &Instr) -> bool {
    let is_twin_product = |term: &Instr| term.twin.is_some() && term.alu() == Some(AluOp::Fmul);
    sum.twin.is_none() && sum.srcs.iter().any(|src| is_twin_product(&func[src.value]))
}

/// The user's rules, which are tried first, and then the built-in ones.
type Rules<'a> = [&'a RuleSet<'a>; 2];

fn apply_rules(shader: &mut Shader, context: &Context, rules: Rules, facts: Facts) -> Outcome {
    apply_rules_where(shader, context, rules, facts, |_, _| true)
}

fn apply_rules_where(
    shader: &mut Shader,
    context: &Context,
    rules: Rules,
    facts: Facts,
    may_rewrite: impl Fn(&Function, &Instr) -> bool,
) -> Outcome {
    let watch = Watch::new(context.rules, context.target);
    let mut simplifier =
        Simplifier { rules, options: context.options, facts, watch, depth: 0, is_shared: false };
    rewrite(shader, |b, _, value| {
        let instr = &b.func[value];
        let Some(op) = instr.alu() else { return Change::Keep };
        if instr.shape.components != 1 || !rules.iter().any(|set| set.has_rules_for(op)) {
            return Change::Keep;
        }
        if !may_rewrite(&b.func, instr) {
            return Change::Keep;
        }
        let srcs = Srcs::from_slice(&instr.srcs);
        simplifier.is_shared = !simplifier.facts.is_read_once(value);
        let simpler = simplifier.simplify(b, op, &srcs);
        if let Some(reason) = simplifier.watch.finish_instruction() {
            return Change::Refuse(reason);
        }
        let Some(simpler) = simpler else { return Change::Keep };
        simplifier.facts.replace(value, simpler.value);
        Change::Replace(simpler)
    })
}

struct Simplifier<'a> {
    rules: Rules<'a>,
    options: &'a CompilerOptions,
    facts: Facts,
    watch: Watch<'a>,
    depth: u32,
    /// The instruction that is being replaced has several readers.
    is_shared: bool,
}

impl Simplifier<'_> {
    fn simplify(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        let mut sets = self.rules.into_iter().filter(|set| set.has_rules_for(op));
        sets.find_map(|set| self.apply(b, set, op, srcs))
    }

    /// A replacement must not make work for lowering, which may be over.
    fn may_make(&self, op: AluOp, bits: u8) -> bool {
        match op {
            // The tables make one division only out of another, whose fate is settled later.
            AluOp::Udiv | AluOp::Umod if !self.watch.is_within_own_rule() => true,
            // Where the angle must first be brought into a range, a rule cannot be trusted to.
            AluOp::Fsin | AluOp::Fcos if self.options.angles != Angles::Radians => false,
            AluOp::FsinAmd | AluOp::FcosAmd if self.options.angles != Angles::Turns => false,
            _ => self.options.supports(op, bits),
        }
    }
}

impl Rewriter for Simplifier<'_> {
    fn options(&self) -> &CompilerOptions {
        self.options
    }

    fn facts(&self) -> &Facts {
        &self.facts
    }

    /// The parts of a replacement are judged by the instruction that they replace.
    fn is_root_shared(&self) -> bool {
        self.is_shared
    }

    fn enter(&mut self, b: &Builder, rule: &Parsed) -> bool {
        self.watch.enter(b, rule)
    }

    fn leave(&mut self, b: &Builder, rule: &Parsed, is_built: bool) {
        self.watch.leave(b, rule, is_built);
    }

    /// Simplifies a part of a replacement in its turn, before it is ever built.
    fn make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        if self.depth + 1 < MAX_DEPTH || self.watch.is_within_own_rule() {
            self.depth += 1;
            let simpler = self.simplify(b, op, srcs);
            self.depth -= 1;
            if simpler.is_some() {
                return simpler;
            }
        }
        let bits = b.func.operation_bits(op, srcs);
        if !self.may_make(op, bits) {
            self.watch.note_lacking(op, bits);
            return None;
        }
        Some(b.alu(op, srcs))
    }
}
