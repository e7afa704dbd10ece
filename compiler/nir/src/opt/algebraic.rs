//! Applies the tables of [`crate::rules`].

use std::sync::LazyLock;

use core_pipeline::Fault;
use core_session::pass;

use crate::edit::{Change, rewrite};
use crate::pass::{Context, Outcome, Pass};
use crate::rules::{Facts, Rewriter, RuleSet, float, integer, late, logic};
use crate::{AluOp, Builder, CompilerOptions, Shader, Src};

pub static PASS: Pass = Pass {
    info: pass!(optional "opt_algebraic", "Simplifies arithmetic by a table of rules, such as a * 1 = a."),
    run,
};

pub static FUSE: Pass = Pass {
    info: pass!(optional "opt_fuse_ffma", "Fuses a multiplication into the additions that use it."),
    run: |shader, context| match context.options.fuse_ffma {
        true => {
            apply_rules(shader, context, &FUSION, Facts::new(shader).with_fusion(shader.main()))
        }
        false => Ok(false),
    },
};

pub static LATE: Pass = Pass {
    info: pass!(optional "opt_algebraic_late", "Picks the forms that the hardware prefers, such as subtraction."),
    run: |shader, context| apply_rules(shader, context, &LATE_RULES, Facts::new(shader)),
};

static RULES: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::new(&[float::RULES, integer::RULES, logic::RULES]));
static FAULTY: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::new(&[integer::WRONG, float::RULES, integer::RULES, logic::RULES]));
static FUSION: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(&[late::FUSION]));
static LATE_RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(&[late::RULES]));

/// How deep rules are applied to what rules have built; the next round does the rest.
const MAX_DEPTH: u32 = 4;

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let rules =
        if context.switches.has_fault(Fault::WrongAlgebraicRule) { &FAULTY } else { &RULES };
    apply_rules(shader, context, rules, Facts::new(shader))
}

struct Simplifier<'a> {
    rules: &'a RuleSet,
    options: &'a CompilerOptions,
    facts: Facts,
    depth: u32,
}

impl Rewriter for Simplifier<'_> {
    fn options(&self) -> &CompilerOptions {
        self.options
    }

    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn make(&mut self, b: &mut Builder, op: AluOp, srcs: &[Src]) -> Option<Src> {
        self.depth += 1;
        let simpler =
            if self.depth < MAX_DEPTH { self.apply(b, self.rules, op, srcs) } else { None };
        self.depth -= 1;
        // Whether or not a division stays is settled later; anything else must not make work for lowering.
        let is_allowed = self.options.supports(op, b.bits(srcs[op.sizing_input()]))
            || matches!(op, AluOp::Udiv | AluOp::Umod);
        simpler.or_else(|| is_allowed.then(|| b.alu(op, srcs)))
    }
}

fn apply_rules(shader: &mut Shader, context: &Context, rules: &RuleSet, facts: Facts) -> Outcome {
    let mut simplifier = Simplifier { rules, options: context.options, facts, depth: 0 };
    rewrite(shader, |b, _, value| {
        let instr = &b.func[value];
        let Some(op) =
            instr.alu().filter(|op| instr.shape.components == 1 && rules.has_rules_for(*op))
        else {
            return Change::Keep;
        };
        let Some(simpler) = simplifier.apply(b, rules, op, &crate::Srcs::from_slice(&instr.srcs))
        else {
            return Change::Keep;
        };
        simplifier.facts.replace(value, simpler.value);
        Change::Replace(simpler)
    })
}
