//! Lines the run of the machine code up with the run of the source.
//!
//! If an instruction ran as often as its point was visited, its nth run goes with the nth visit.
//! If not, it was moved out of a loop or a branch, or into one, and it goes with no visit at all.

use std::collections::BTreeMap;

use run_data::{Address, Counter, Runs};

use super::tape::Tape;

/// How far to look for a step that has a counterpart in the other run.
const REACH: u32 = 64;

#[derive(Clone, Copy)]
enum Pairing {
    /// The nth run and the nth visit, of those that this counts.
    InOrder(Counter),
    /// There is just one visit.
    Once,
}

/// To an address in the other run.
type Link = (Address, Pairing);

#[derive(Default)]
pub struct Alignment {
    to_source: BTreeMap<Address, Vec<Link>>,
    /// The links of a point are in the order of the code.
    to_machine: BTreeMap<Address, Vec<Link>>,
}

impl Alignment {
    /// `links` pairs addresses of the machine code with those of their points.
    pub fn new(
        links: impl Iterator<Item = (Address, Address)>,
        machine: &Tape,
        source: &Tape,
    ) -> Self {
        let mut alignment = Self::default();
        for (code, point) in links {
            let runs = |counter| machine.totals().get(code, counter);
            let visits = |counter| source.totals().get(point, counter);
            let agree = |&counter: &Counter| runs(counter) == visits(counter) && runs(counter) > 0;
            // Another lane may go round a loop once more in one run, if it rounds differently.
            let pairing = match [Counter::AnyLane, Counter::WatchedLane].into_iter().find(agree) {
                Some(counter) => Pairing::InOrder(counter),
                None if visits(Counter::AnyLane) == 1 && runs(Counter::AnyLane) > 0 => {
                    Pairing::Once
                }
                None => continue,
            };
            alignment.to_source.entry(code).or_default().push((point, pairing));
            alignment.to_machine.entry(point).or_default().push((code, pairing));
        }
        alignment
    }

    /// The visit that goes with a step of the machine code, or else with the last step before it
    /// that has one. Before any such step, that is the first visit.
    pub fn visit_at(&self, steps: u32, machine: &mut Tape, source: &mut Tape) -> Option<u32> {
        // The first instruction is often a load that a later line asked for.
        if steps == 0 {
            return Some(0);
        }
        let earliest = steps.saturating_sub(REACH);
        let mut nearest_first = (earliest..=steps).rev();
        let found = nearest_first.find_map(|step| self.visit_of(step, machine, source));
        found.or((earliest == 0).then_some(0))
    }

    /// The earliest visit whose code is about to run, from a step on.
    pub fn earliest_due(&self, steps: u32, machine: &mut Tape, source: &mut Tape) -> Option<u32> {
        (steps..=steps + REACH).filter_map(|step| self.visit_of(step, machine, source)).min()
    }

    fn visit_of(&self, step: u32, machine: &mut Tape, source: &mut Tape) -> Option<u32> {
        let (code, _) = machine.step(step)?;
        counterpart(self.to_source.get(&code)?, step, machine, source)
    }

    /// The first step that goes with a visit, or else with the next visit that has code.
    pub fn step_at(&self, visits: u32, machine: &mut Tape, source: &mut Tape) -> Option<u32> {
        let mut earlier = (visits.saturating_sub(REACH)..visits).rev();
        let code_before = earlier.find_map(|visit| self.to_machine.get(&source.step(visit)?.0));
        let last_before = code_before.and_then(|links| links.last()).map(|&(code, _)| code);
        for visit in visits..=visits + REACH {
            let Some((point, _)) = source.step(visit) else { return Some(machine.length()) };
            let Some(links) = self.to_machine.get(&point) else { continue };
            // The scheduler starts loads early. A line begins where the one before it has ended.
            let first_after = links.iter().position(|&(code, _)| Some(code) > last_before);
            let links = &links[first_after.unwrap_or(0)..];
            if let Some(step) = counterpart(links, visit, source, machine) {
                return Some(step);
            }
        }
        None
    }
}

/// The first position in the run `to` that goes with a position in the run `from`.
fn counterpart(links: &[Link], position: u32, from: &mut Tape, to: &mut Tape) -> Option<u32> {
    let (address, exec) = from.step(position)?;
    let counts = from.at(position).counts_at(position);
    let mut runs = Runs::new();
    for &(target, pairing) in links {
        let (counter, earlier) = match pairing {
            Pairing::InOrder(counter) => (counter, counts.get(address, counter)),
            Pairing::Once => (Counter::AnyLane, 0),
        };
        if counter.counts(exec, from.lane()) {
            runs.insert(target, (counter, earlier));
        }
    }
    to.first_of(runs)
}
