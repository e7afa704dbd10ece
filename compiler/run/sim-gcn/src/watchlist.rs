//! Works out once, for every path through a program, which rules it could break.
//!
//! Following all the rules at every instruction would take longer than running it. But the same
//! tracker can follow all paths at once, if it takes any lane to be active anywhere. A rule that
//! holds even then cannot be broken by any wave, and only the others are followed as a wave runs.

use std::collections::{BTreeMap, BTreeSet};

use gcn_isa::hazard::{Access, Kind, Rule, RuleSet, Tracker};
use gcn_isa::{Chip, Dim, Fields, Image, Opcode, Reg};

use crate::program::{Op, first_register};

/// The search gives up after looking at each instruction so many times, on average.
const MOST_VISITS: usize = 16;
/// Joining two paths takes time with the square of their open windows.
const MOST_WINDOWS: usize = 256;

/// The rules that must be followed while the program runs.
pub fn rules_at_risk(ops: &[Op], chip: &'static Chip, wave_size: u32) -> RuleSet {
    let kinds: Kind = ops.iter().map(|op| op.access.kind).collect();
    let all = RuleSet::new(chip, wave_size, kinds, |_| true);
    let Some(at_risk) = search(ops, &all, chip) else { return all };
    RuleSet::new(chip, wave_size, kinds, |rule| at_risk.iter().any(|&it| std::ptr::eq(it, rule)))
}

/// `None` if it cannot tell.
fn search(ops: &[Op], rules: &RuleSet, chip: &Chip) -> Option<Vec<&'static Rule>> {
    let targets: BTreeSet<usize> = ops.iter().filter_map(|op| op.target).collect();
    // What may be open where paths meet, and the places where that has grown since it was followed.
    let mut entries = BTreeMap::from([(0, Tracker::<()>::new(rules))]);
    let mut pending = BTreeSet::from([0]);
    let mut at_risk: Vec<&'static Rule> = Vec::new();
    let mut visits_left = MOST_VISITS * ops.len();
    while let Some(start) = pending.pop_first() {
        let mut tracker = entries[&start].clone();
        for (index, op) in ops.iter().enumerate().skip(start) {
            visits_left = visits_left.checked_sub(1)?;
            let goes_anywhere = matches!(op.opcode(), Opcode::s_setpc_b64 | Opcode::s_swappc_b64);
            if goes_anywhere || tracker.open_windows() > MOST_WINDOWS {
                return None;
            }
            for conflict in tracker.conflicts(&widest_access(op, chip), &()) {
                if !at_risk.iter().any(|&known| std::ptr::eq(known, conflict.rule)) {
                    at_risk.push(conflict.rule);
                }
            }
            tracker.step(&op.access, op.offset, &());

            let goes_on = !matches!(op.opcode(), Opcode::s_branch | Opcode::s_endpgm);
            let meets_others = goes_on && targets.contains(&(index + 1));
            for next in op.target.into_iter().chain(meets_others.then_some(index + 1)) {
                let is_new = !entries.contains_key(&next);
                let entry = entries.entry(next).or_insert_with(|| tracker.clone());
                if is_new || entry.join(&tracker) {
                    pending.insert(next);
                }
            }
            if !goes_on || meets_others {
                break;
            }
        }
    }
    Some(at_risk)
}

/// On GCN only the descriptor says how many VGPRs an image's address has.
fn widest_access(op: &Op, chip: &Chip) -> Access {
    let mut access = op.access.clone();
    if let Fields::Image(image) = op.instruction.fields
        && chip.max_image_addresses == 1
    {
        let dwords = Dim::ALL.map(|dim| Image { dim, ..image }.address_dwords(op.opcode()));
        let first = usize::from(Reg::vgpr(0).0) + first_register(op.src(3));
        access.reads.insert(first..first + usize::from(dwords.into_iter().fold(0, u8::max)));
    }
    access
}
