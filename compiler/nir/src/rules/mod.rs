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
//! special values. One test runs every rule on zeros, infinities and NaN, and holds it to that
//! word.

mod apply;
pub mod dots;
pub mod doubles;
mod facts;
pub mod float;
pub mod integer;
pub mod late;
pub mod logic;
pub mod lowering;
mod matcher;
mod prefilter;
mod syntax;
#[cfg(test)]
mod tests;

pub use apply::{Rewriter, fold};
pub use facts::Facts;
use strum::EnumString;

use crate::{AluOp, Preserve};

/// What a rule may do to a float result.
#[derive(Clone, Copy, PartialEq, Eq)]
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

/// A table of rules, each written as `name: precision "text";`.
macro_rules! rules {
    (@precision) => { $crate::rules::Precision::Exact };
    (@precision inexact) => { $crate::rules::Precision::Inexact };
    (@precision signless) => { $crate::rules::Precision::Signless };
    (@precision finite) => { $crate::rules::Precision::Finite };
    (@precision approximate) => { $crate::rules::Precision::Approximate };
    ($($name:ident: $($precision:ident)? $text:literal;)*) => {
        &[$($crate::rules::Rule {
            name: stringify!($name),
            precision: rules!(@precision $($precision)?),
            text: $text,
        }),*]
    };
}
use rules;

/// Something that a pattern asks of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Condition {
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
struct Parsed {
    rule: &'static Rule,
    /// The opcode in brackets, which the back end must have.
    needs: Option<AluOp>,
    pattern: Expr,
    /// What the root's sources must include, if the rule is to have a chance.
    outline: prefilter::Outline,
    /// The number of variables in the pattern. Named parts follow them.
    variables: usize,
    /// The named parts in order, then the result.
    replacement: Vec<Expr>,
}

impl Parsed {
    /// Whether it may put a copy, which keeps a denormal, in place of arithmetic, which can flush
    /// one.
    fn may_skip_flush(&self) -> bool {
        !self.pattern.may_copy() && self.replacement.last().is_some_and(Expr::may_copy)
    }
}

/// Rules by the opcode at the root of their pattern, each list in table order.
pub struct RuleSet(Vec<Vec<Parsed>>);

impl RuleSet {
    pub fn new(tables: &[&'static [Rule]]) -> RuleSet {
        let mut by_root: Vec<Vec<Parsed>> = AluOp::ALL.iter().map(|_| Vec::new()).collect();
        for rule in tables.iter().copied().flatten() {
            let parsed = syntax::parse(rule);
            if let Term::Op(root, _) = parsed.pattern.term {
                by_root[root as usize].push(parsed);
            }
        }
        RuleSet(by_root)
    }

    fn rules_for(&self, op: AluOp) -> &[Parsed] {
        &self.0[op as usize]
    }

    pub fn has_rules_for(&self, op: AluOp) -> bool {
        !self.rules_for(op).is_empty()
    }
}
