//! What the user has changed of the rules, and the watch that is kept on their own.
//!
//! The tables are known to come to an end, and a user's rules are not. So whatever one of those
//! builds is rewritten at once, depth first, for as long as any rule matches. A circle then shows
//! within a few steps, with the rules that form it, before it has had time to fill the shader.

use std::cell::RefCell;

use core_pipeline::{Options, Target};
use core_source::{Diagnostic, Span};
use itertools::Itertools;

use super::own::{OwnRule, RuleLine, read_own_rules};
use super::{Parsed, RuleSet};
use crate::{AluOp, Builder, limits};

/// Rules that are applied within one another's replacements.
const MAX_CHAIN: usize = 64;
/// Rules that are applied on account of one instruction.
const MAX_REWRITES: u32 = 4096;
/// A rule that takes turns with other passes may rest for a round or two.
const RECENT_ROUNDS: u32 = 3;

/// The user's changes to the rules, for one compilation.
#[derive(Default)]
pub struct Rulebook<'a> {
    /// The user's rules for the optimisation loop.
    pub(crate) early: RuleSet<'a>,
    pub(crate) late: RuleSet<'a>,
    /// The names of the built-in rules that are off.
    skipped: &'a [String],
    latest: RefCell<Option<Firing>>,
    warnings: RefCell<Vec<Diagnostic>>,
}

/// The latest use of one of the user's rules.
struct Firing {
    rule: String,
    span: Option<Span>,
    rounds_ago: u32,
}

impl<'a> Rulebook<'a> {
    /// Fails at the first rule that cannot be read.
    pub fn new(options: &'a Options) -> Result<Self, Diagnostic> {
        let mut book = Rulebook { skipped: &options.skip_rules, ..Rulebook::default() };
        for RuleLine { number, rule } in read_own_rules(&options.rules) {
            let OwnRule { parsed, is_late } = rule.map_err(|mistake| {
                Diagnostic::error(format!("line {number} of your rules: {}", mistake.message))
            })?;
            if is_late { book.late.add(parsed) } else { book.early.add(parsed) }
        }
        Ok(book)
    }

    pub(crate) fn begin_round(&self) {
        if let Some(firing) = self.latest.borrow_mut().as_mut() {
            firing.rounds_ago += 1;
        }
    }

    /// For a loop of passes that has used up its rounds: a rule of the user's that still fires is
    /// being undone by some other pass.
    pub(crate) fn check_settled(&self, rounds: usize) -> Result<(), Diagnostic> {
        match &*self.latest.borrow() {
            Some(Firing { rule, span, rounds_ago }) if *rounds_ago <= RECENT_ROUNDS => {
                let message = format!("the rule `{rule}` still fires here after {rounds} rounds");
                let help = "the other passes keep giving it work; a rule marked `late` runs once, \
                            after them";
                Err(Diagnostic::error(message).at(*span).with_help(help))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.take()
    }
}

/// Follows the rules that are applied to one instruction.
pub struct Watch<'a> {
    book: &'a Rulebook<'a>,
    target: Target,
    /// The rules that are being built, from the outermost of the user's inwards.
    chain: Vec<String>,
    rewrites: u32,
    /// The operation over which a replacement was last given up.
    lacking: Option<(AluOp, u8)>,
    /// Why the shader is to be refused.
    runaway: Option<String>,
}

impl<'a> Watch<'a> {
    pub fn new(book: &'a Rulebook<'a>, target: Target) -> Self {
        Watch { book, target, chain: Vec::new(), rewrites: 0, lacking: None, runaway: None }
    }

    pub fn is_within_own_rule(&self) -> bool {
        !self.chain.is_empty()
    }

    /// Whether a rule that matches may be built. If so, [`leave`](Self::leave) must follow.
    pub fn enter(&mut self, b: &Builder, rule: &Parsed) -> bool {
        if self.runaway.is_some() || self.book.skipped.iter().any(|name| *name == rule.name) {
            return false;
        }
        if !rule.is_own() && !self.is_within_own_rule() {
            return true;
        }
        self.rewrites += 1;
        if self.chain.len() == MAX_CHAIN {
            self.runaway = Some(self.describe_circle());
        } else if self.rewrites > MAX_REWRITES || limits::is_too_large(&b.func) {
            let first = self.chain.first().map_or(&*rule.name, String::as_str);
            self.runaway =
                Some(format!("the rule `{first}` makes the code grow beyond all limits"));
        } else {
            self.chain.push(rule.name.to_string());
        }
        self.runaway.is_none()
    }

    fn describe_circle(&self) -> String {
        // The first rules of the chain may only have led into the circle.
        let circle: Vec<&String> = self.chain[MAX_CHAIN / 2..].iter().unique().sorted().collect();
        let cause = match circle[..] {
            [only] => format!("`{only}` matches what it has made"),
            _ => format!("`{}` match what one another have made", circle.iter().join("` and `")),
        };
        format!("the rules do not come to an end here: after {MAX_CHAIN} steps, {cause}")
    }

    pub fn note_lacking(&mut self, op: AluOp, bits: u8) {
        self.lacking = Some((op, bits));
    }

    pub fn leave(&mut self, b: &Builder, rule: &Parsed, is_built: bool) {
        self.chain.pop();
        if !rule.is_own() {
            return;
        }
        let span = b.trace.span(b.origin());
        if is_built {
            self.book.latest.replace(Some(Firing {
                rule: rule.name.to_string(),
                span,
                rounds_ago: 0,
            }));
        } else if let Some((op, bits)) = self.lacking {
            let message = format!(
                "the rule `{}` is not applied: it would make a {bits}-bit {}, which {} lacks",
                rule.name,
                op.name(),
                self.target
            );
            let mut warnings = self.book.warnings.borrow_mut();
            if warnings.iter().all(|warning| warning.message != message) {
                warnings.push(Diagnostic::warning(message).at(span));
            }
        }
    }

    /// Call it after each instruction. Gives the reason if the rules have run away.
    pub fn finish_instruction(&mut self) -> Option<String> {
        self.rewrites = 0;
        self.runaway.take()
    }
}
