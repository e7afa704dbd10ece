//! What `lint` finds in the bad log's shader and did not find in the good one's.
//!
//! Addresses and registers shift from one log to the next. So a finding is old if the good shader
//! has one of the same rule at the same instruction or, failing that, at the same opcode.

use std::collections::BTreeMap;

use foreign::lint::{Finding, Problem, Verdict};
use link::SharedFinding;

use crate::Side;

pub struct NewFinding {
    /// The index of the bad shader's step that has the instruction.
    pub step: usize,
    pub finding: SharedFinding,
}

#[derive(Default)]
pub struct Findings {
    pub new: Vec<NewFinding>,
    /// How many of the good shader's findings the bad one lacks.
    pub gone: usize,
    /// Why the bad shader's code could not be checked.
    pub unchecked: Option<String>,
}

/// What is compared of a finding.
struct Found {
    rule: String,
    new: NewFinding,
}

/// The findings that speak against a shader, or why it cannot be checked.
fn check(side: &Side, shader: usize) -> Result<Vec<Found>, String> {
    let checked = side.checker.and_then(|it| it.check(&side.shaders[shader], &side.file.text));
    let Some((checked, code)) = checked else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for Finding { address, instruction, problem } in checked.report?.findings {
        if problem.verdict() == Verdict::Clean {
            continue;
        }
        let after = code.code.partition_point(|instruction| instruction.address <= address);
        let step = code.code[after.saturating_sub(1)].step;
        // Only a conflict's message has addresses and registers in it.
        let rule = match problem {
            Problem::Conflict(conflict) => conflict.rule.name.to_owned(),
            other => other.to_string(),
        };
        let is_fault = problem.verdict() == Verdict::Broken;
        let finding =
            SharedFinding { address, instruction, problem: problem.to_string(), is_fault };
        found.push(Found { rule, new: NewFinding { step, finding } });
    }
    Ok(found)
}

/// `partner` is the good log's shader, if it has one.
pub fn compare(good: &Side, partner: Option<usize>, bad: &Side, shader: usize) -> Findings {
    let mut old = partner.and_then(|partner| check(good, partner).ok()).unwrap_or_default();
    let mut new = match check(bad, shader) {
        Ok(found) => found,
        Err(why) => return Findings { unchecked: Some(why), ..Findings::default() },
    };
    cancel(&mut old, &mut new, |instruction| instruction);
    cancel(&mut old, &mut new, |instruction| instruction.split(' ').next().unwrap_or_default());
    let new = new.into_iter().map(|found| found.new).collect();
    Findings { new, gone: old.len(), unchecked: None }
}

/// Takes from both lists the findings that agree in their rule and this part of the instruction.
fn cancel(old: &mut Vec<Found>, new: &mut Vec<Found>, part: fn(&str) -> &str) {
    let key = |found: &Found| (found.rule.clone(), part(&found.new.finding.instruction).to_owned());
    let mut unmatched: BTreeMap<_, Vec<Found>> = BTreeMap::new();
    for found in old.drain(..) {
        unmatched.entry(key(&found)).or_default().push(found);
    }
    new.retain(|found| unmatched.get_mut(&key(found)).and_then(Vec::pop).is_none());
    old.extend(unmatched.into_values().flatten());
}
