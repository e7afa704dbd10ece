//! `OpSwitch` as a row of ifs, in the order in which its cases fall through.
//!
//! The cases exclude one another, so a `break` at the end of one needs no flag. Falling through is
//! an exit to the next case's label, whose flag that case then tests:
//!
//! ```text
//! case 1: A                    if x == 1 { A; exit_to_2 = true }
//! case 2: B; break      =>     if x == 2 || exit_to_2 { exit_to_2 = false; B }
//! default: C                   if !(x == 1 || x == 2) { C }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Condition, Sequence, Statement, Step, Structurizer, add_exits, branch_hint};
use crate::Result;
use crate::module::{Id, Inst, Module, NO_ID, join_words};

/// A target of a switch, and the values of the selector that lead there.
pub struct Case {
    pub label: Id,
    literals: Vec<u64>,
}

impl<'a> Structurizer<'_, 'a> {
    pub(super) fn switch(
        &mut self,
        branch: &'a Inst<'a>,
        merge: &'a Inst<'a>,
        out: &mut Vec<Statement<'a>>,
    ) -> Result<Step> {
        let end = merge.arg(0);
        let cases = cases(self.module, branch)?;
        // The targets that are blocks of this switch. The others leave it, or an outer construct.
        let labels = cases.iter().map(|case| case.label);
        let own: FxHashSet<Id> = labels.filter(|&to| to != end && !self.is_end(to)).collect();

        // A case ends where it reaches another.
        let ends: Vec<Id> = own.iter().copied().chain([end]).collect();
        let mut bodies = FxHashMap::default();
        self.with_ends(&ends, |this| {
            for case in &cases {
                let leaving_by = if own.contains(&case.label) { None } else { Some(branch) };
                bodies.insert(case.label, (case, this.sequence(case.label, end, leaving_by)?));
            }
            Ok(())
        })?;
        let falls_to = |body: &Sequence| body.exits.iter().copied().find(|to| own.contains(to));
        self.flags.extend(bodies.values().filter_map(|(_, body)| falls_to(body)));
        let is_fallen_to = |label| own.contains(&label) && self.flags.contains(&label);

        // Each case that nothing falls to is followed by those that it falls to.
        let mut exits = Vec::new();
        for first in cases.iter().filter(|case| !is_fallen_to(case.label)) {
            let mut next = Some(first.label);
            while let Some((case, mut body)) = next.and_then(|label| bodies.remove(&label)) {
                next = falls_to(&body);
                body.exits.retain(|label| !own.contains(label));
                add_exits(&mut exits, &body.exits);
                if cases.len() == 1 {
                    // With only a default, there is nothing to test.
                    out.append(&mut body.statements);
                } else if !body.statements.is_empty() {
                    let flag = if own.contains(&case.label) { case.label } else { NO_ID };
                    body.statements.insert(0, Statement::SetFlag(flag, false));
                    out.push(Statement::If {
                        condition: case_condition(branch, case, &cases, flag),
                        sides: [body.statements, Vec::new()],
                        hint: branch_hint(Some(merge)),
                        branch,
                    });
                }
            }
        }
        if !bodies.is_empty() {
            return Err(branch.error("the cases of an OpSwitch fall through in a circle"));
        }
        Ok(self.close(end, exits, out))
    }
}

/// Each distinct target of a switch, the default last unless it has literals too.
pub fn cases(module: &Module, branch: &Inst) -> Result<Vec<Case>> {
    let [selector, default] = branch.first_args();
    let selector_bits = module.definition(module.type_of(selector)?)?.arg(0);
    let literal_words = if selector_bits == 64 { 2 } else { 1 };

    let mut cases = Vec::new();
    let mut positions = FxHashMap::default();
    let mut add = |label: Id, literal: Option<u64>| {
        let position = *positions.entry(label).or_insert(cases.len());
        if position == cases.len() {
            cases.push(Case { label, literals: Vec::new() });
        }
        cases[position].literals.extend(literal);
    };
    for words in branch.args_from(2).chunks_exact(literal_words + 1) {
        let high = if literal_words == 2 { words[1] } else { 0 };
        add(words[literal_words], Some(join_words(words[0], high)));
    }
    add(default, None);
    Ok(cases)
}

/// The default is taken when no other case is.
fn case_condition(branch: &Inst, case: &Case, all: &[Case], flag: Id) -> Condition {
    let [selector, default] = branch.first_args();
    let is_default = case.label == default;
    let literals = if is_default {
        let others = all.iter().filter(|other| other.label != default);
        others.flat_map(|other| &other.literals).copied().collect()
    } else {
        case.literals.clone()
    };
    Condition::Case { selector, literals, negated: is_default, label: flag }
}
