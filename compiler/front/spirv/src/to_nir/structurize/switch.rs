//! `OpSwitch` as a row of ifs, in the order in which its cases fall through.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Condition, Sequence, Statement, Step, Structurizer, add_exits, branch_hint};
use crate::Result;
use crate::module::{Id, Inst};

impl<'a> Structurizer<'_, 'a> {
    /// The cases of a switch exclude one another, so they become ifs in a row and `break` needs no flag.
    pub(super) fn switch(
        &mut self,
        branch: &'a Inst<'a>,
        merge: &'a Inst<'a>,
        out: &mut Vec<Statement<'a>>,
    ) -> Result<Step> {
        let (selector, default, end) = (branch.arg(0), branch.arg(1), merge.arg(0));
        let cases = self.case_literals(branch)?;
        let own: Vec<Id> = cases
            .iter()
            .map(|case| case.0)
            .filter(|&to| to != end && !self.is_target(to))
            .collect();
        let is_own: FxHashSet<Id> = own.iter().copied().collect();
        let mut bodies = FxHashMap::default();
        self.with_targets(&[&own[..], &[end]].concat(), |this| {
            cases.iter().try_for_each(|&(label, _)| {
                let body =
                    this.sequence(label, end, (!is_own.contains(&label)).then_some(branch))?;
                bodies.insert(label, body);
                Ok(())
            })
        })?;
        let falls_to =
            |body: &Sequence| body.exits.iter().copied().find(|label| is_own.contains(label));
        self.flags.extend(bodies.values().filter_map(falls_to));
        let literals_of: FxHashMap<Id, &Vec<u64>> =
            cases.iter().map(|(label, literals)| (*label, literals)).collect();
        let firsts: Vec<Id> = cases
            .iter()
            .map(|case| case.0)
            .filter(|label| !self.is_fallen_to(*label, &is_own))
            .collect();
        let mut exits = Vec::new();
        for first in firsts {
            let mut next = Some(first);
            while let Some((label, mut body)) = next.and_then(|label| bodies.remove_entry(&label)) {
                next = falls_to(&body);
                body.exits.retain(|label| !is_own.contains(label));
                add_exits(&mut exits, &body.exits);
                if cases.len() == 1 {
                    out.append(&mut body.statements);
                } else if !body.statements.is_empty() {
                    let negated = label == default;
                    let others = || {
                        cases.iter().filter(|case| case.0 != label).flat_map(|case| case.1.clone())
                    };
                    let literals =
                        if negated { others().collect() } else { literals_of[&label].clone() };
                    let (label, hint) =
                        (if is_own.contains(&label) { label } else { 0 }, branch_hint(Some(merge)));
                    body.statements.insert(0, Statement::SetFlag(label, false));
                    let condition = Condition::Case { selector, literals, negated, label };
                    out.push(Statement::If {
                        condition,
                        sides: [body.statements, Vec::new()],
                        hint,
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

    fn is_fallen_to(&self, label: Id, own_cases: &FxHashSet<Id>) -> bool {
        own_cases.contains(&label) && self.flags.contains(&label)
    }

    /// Each distinct target of a switch with its literals, the default last unless it has literals too.
    fn case_literals(&self, branch: &'a Inst<'a>) -> Result<Vec<(Id, Vec<u64>)>> {
        let selector_type = self.module.definition(self.module.definition(branch.arg(0))?.ty)?;
        let words = if selector_type.arg(0) == 64 { 2 } else { 1 };
        let (mut cases, mut positions) = (Vec::<(Id, Vec<u64>)>::new(), FxHashMap::default());
        let listed = branch.args_from(2).chunks_exact(words + 1).map(|case| {
            (
                case[words],
                Some(
                    case[..words].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)),
                ),
            )
        });
        for (label, literal) in listed.chain([(branch.arg(1), None)]) {
            let position = *positions.entry(label).or_insert_with(|| {
                cases.push((label, Vec::new()));
                cases.len() - 1
            });
            cases[position].1.extend(literal);
        }
        Ok(cases)
    }
}
