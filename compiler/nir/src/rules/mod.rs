//! Rewrite rules for scalar arithmetic, as data.
//!
//! A rule reads `pattern => replacement`, both written like calls of opcodes.
//!
//! | Form | Meaning |
//! |---|---|
//! | `a` | Any value; the same one wherever the name repeats |
//! | `#a` | Any constant |
//! | `1`, `-1`, `0xff`, `0.5`, `true` | That constant, at whatever size its place has |
//! | `0.0`, `0` | In a pattern, a zero of either sign; only the positive one |
//! | `a@32`, `iadd@64(..)` | Only at that size; for an opcode, the size of its sources |
//! | `a:pow2`, `fmul:once(..)`, `a:number:unit` | Only where each [`Condition`] holds |
//! | `x = ineg(b); iadd(x, x)` | In a replacement, a name for a part |
//! | `[ubfe] pattern => ..` | Only where the back end has that opcode |
//! | `lo(a)`, `hi(a)`, `join(a, b)` | Short for unpacking and packing 64 bits |
//!
//! Commutative sources match either way round. A word before the rule gives its [`Precision`]: what
//! it may change, and so whether it may touch `precise` code, or code that must [`Preserve`]
//! special values. [`check`] runs a rule on zeros, infinities and NaN, and holds it to that word:
//! the tables in a test, and a user's own rules as they are typed.

mod apply;
mod book;
mod build;
mod check;
pub(crate) mod dots;
pub(crate) mod doubles;
mod facts;
pub(crate) mod float;
pub(crate) mod integer;
pub(crate) mod late;
pub(crate) mod logic;
pub(crate) mod lowering;
mod matcher;
mod own;
mod prefilter;
mod sizes;
mod syntax;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub(crate) use apply::{Rewriter, fold};
pub use book::Rulebook;
pub(crate) use book::Watch;
pub use check::{Counterexample, Verdict, check};
pub(crate) use facts::Facts;
pub use own::{MAX_RULES_BYTES, OwnRule, RuleLine, read_own_rules};
use strum::{Display, EnumString, VariantNames};
pub use syntax::Mistake;

use crate::{AluOp, Preserve};

/// What a rule may do to a float result.
#[derive(Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Precision {
    /// It keeps every bit, but for which NaN a NaN is.
    Exact,
    /// It may round differently or keep a denormal. Zeros, infinities and NaN come out as before.
    Inexact,
    /// Inexact, and it may change the sign of a zero.
    Signless,
    /// Signless, but as close as the API asks the operation to be, so it applies to `precise` code
    /// too.
    Approximate,
    /// Signless, and only true of finite numbers: `a * 0` is not zero for an infinite `a`.
    ///
    /// The languages allow any such rule, but shaders guard against NaN in whatever ways work on
    /// real drivers. So we have only those that Mesa has too, in nir_opt_algebraic.py and
    /// nir_lower_flrp.c.
    Finite,
}

impl Precision {
    /// Whether the rule may rewrite instructions that have these marks.
    fn suits(self, exact: bool, preserve: Preserve) -> bool {
        match self {
            Precision::Exact | Precision::Approximate => true,
            Precision::Inexact => !exact,
            Precision::Signless => !exact && !preserve.contains(Preserve::SIGNED_ZERO),
            Precision::Finite => !exact && preserve.is_empty(),
        }
    }
}

pub struct Rule {
    pub name: &'static str,
    pub precision: Precision,
    pub text: &'static str,
}

impl Rule {
    /// The tables are part of the program, so a mistake in one is a panic that any test meets.
    fn parse(&self) -> Parsed<'static> {
        syntax::parse(self.name.into(), self.precision, self.text)
            .unwrap_or_else(|mistake| panic!("rule {}: {}", self.name, mistake.message))
    }
}

/// The rules that only make code better, and so can be switched off. The others spell out what a
/// chip lacks.
pub fn optional_rules() -> impl Iterator<Item = &'static Rule> {
    let early = [float::RULES, integer::RULES, dots::ACCUMULATE, logic::RULES];
    early.into_iter().chain([late::CHAINS, late::FUSION, late::RULES]).flatten()
}

/// A table of rules, each written as `name: precision "text";`. After `in "float":` they are called
/// `float.name`. Links store the names of rules that are off, so those must not change.
macro_rules! rules {
    (@precision) => { $crate::rules::Precision::Exact };
    (@precision inexact) => { $crate::rules::Precision::Inexact };
    (@precision signless) => { $crate::rules::Precision::Signless };
    (@precision finite) => { $crate::rules::Precision::Finite };
    (@precision approximate) => { $crate::rules::Precision::Approximate };
    (in $group:literal: $($rows:tt)*) => { rules!(@table concat!($group, "."), $($rows)*) };
    (@table $prefix:expr, $($name:ident: $($precision:ident)? $text:literal;)*) => {
        &[$($crate::rules::Rule {
            name: concat!($prefix, stringify!($name)),
            precision: rules!(@precision $($precision)?),
            text: $text,
        }),*]
    };
    ($($rows:tt)*) => { rules!(@table "", $($rows)*) };
}
use rules;

/// Something that a pattern asks of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Condition {
    /// One source reads it, so it goes away with the rewrite.
    Once,
    /// Only additions read it, perhaps through a negation.
    Fusable,
    /// It is no constant.
    Varying,
    /// It is no product of floats, nor the negation of one.
    NoProduct,
    /// A positive power of two.
    Pow2,
    /// The negative of a power of two.
    NegPow2,
    /// An integer from 0 to 31.
    Below32,
    /// An integer that fits 24 bits.
    U24,
    /// An integer whose sign bit is clear.
    U31,
    /// A float that is not NaN.
    Number,
    /// A float that is neither zero, infinite nor NaN.
    Ordinary,
    /// A float that is not below zero. As with the next three, NaN and -0 qualify.
    NonNegative,
    /// A float that is not above 1.
    AtMostOne,
    /// A float that is not outside 0 to 1.
    Unit,
    /// A float without a fraction.
    Whole,
}

impl Condition {
    fn is_about_floats(self) -> bool {
        use Condition::*;
        matches!(self, Number | Ordinary | NonNegative | AtMostOne | Unit | Whole)
    }
}

#[derive(Debug)]
enum Term {
    /// `index` counts the rule's names in the order in which they first appear.
    Variable {
        index: usize,
        constant: bool,
    },
    Integer(i64),
    Float(f32),
    Op(AluOp, Vec<Expr>),
}

/// A pattern or a replacement, or a part of one.
#[derive(Debug)]
struct Expr {
    term: Term,
    bits: Option<u8>,
    conditions: Vec<Condition>,
}

impl Expr {
    fn root(&self) -> Option<AluOp> {
        if let Term::Op(op, _) = self.term { Some(op) } else { None }
    }

    fn args(&self) -> &[Expr] {
        if let Term::Op(_, args) = &self.term { args } else { &[] }
    }

    /// Whether its value may be a copy of a variable's, with no arithmetic on the way.
    fn may_copy(&self) -> bool {
        match &self.term {
            Term::Variable { .. } => true,
            Term::Op(AluOp::Bcsel, args) => args[1..].iter().any(Expr::may_copy),
            _ => false,
        }
    }
}

/// A rule, parsed.
pub struct Parsed<'a> {
    pub name: Cow<'a, str>,
    pub precision: Precision,
    pub text: &'a str,
    /// The opcode in brackets, which the back end must have.
    needs: Option<AluOp>,
    pattern: Expr,
    /// What the root's sources must include, if the rule is to have a chance.
    outline: prefilter::Outline,
    /// The names in the pattern. Named parts are numbered after them.
    variables: Vec<&'a str>,
    /// The named parts in order, then the result.
    replacement: Vec<Expr>,
    /// The sizes at which a user's rule applies. One of the tables suits all that its pattern has.
    only_at: Option<Vec<sizes::Sizing>>,
}

impl Parsed<'_> {
    fn is_own(&self) -> bool {
        self.only_at.is_some()
    }

    /// Whether it may put a copy, which keeps a denormal, in place of arithmetic, which can flush
    /// one.
    fn may_skip_flush(&self) -> bool {
        !self.pattern.may_copy() && self.replacement.last().is_some_and(Expr::may_copy)
    }

    /// The text of a rule that spells out one of the pattern's opcodes before this can meet it.
    pub fn forestalled_by(&self) -> Option<&'static str> {
        fn has(expr: &Expr, op: AluOp) -> bool {
            expr.root() == Some(op) || expr.args().iter().any(|arg| has(arg, op))
        }
        // Of the rules for one opcode, the last is the general one.
        let earlier = lowering::FLOAT.iter().chain(lowering::TURNS).rev();
        let mut earlier =
            earlier.map(Rule::parse).filter(|it| it.pattern.root() != Some(AluOp::Ffma));
        let found = earlier.find(|it| it.pattern.root().is_some_and(|op| has(&self.pattern, op)));
        found.map(|rule| rule.text)
    }
}

/// Rules by the opcode at the root of their pattern, each list in table order.
#[derive(Default)]
pub(crate) struct RuleSet<'a>(Vec<Vec<Parsed<'a>>>);

impl<'a> RuleSet<'a> {
    pub fn new(tables: &[&[Rule]]) -> Self {
        let mut set = RuleSet::default();
        for rule in tables.iter().copied().flatten() {
            set.add(rule.parse());
        }
        set
    }

    fn add(&mut self, rule: Parsed<'a>) {
        self.0.resize_with(AluOp::ALL.len(), Vec::new);
        if let Some(root) = rule.pattern.root() {
            self.0[root as usize].push(rule);
        }
    }

    fn rules_for(&self, op: AluOp) -> &[Parsed<'a>] {
        self.0.get(op as usize).map_or(&[], Vec::as_slice)
    }

    pub fn has_rules_for(&self, op: AluOp) -> bool {
        !self.rules_for(op).is_empty()
    }
}
