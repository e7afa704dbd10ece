//! Every instruction of spill code has one decision that explains it, and the reasons are true.

use core_listing::decision::{Action, Criterion, Decision};
use core_listing::{InstrId, Line};
use core_pipeline::Target;
use core_session::IrKind;
use shaderscope_inspect::{Moment, Snapshot};

use crate::snapshots;

/// The shaders have no arrays, so all their scratch memory is for spills.
fn is_spill_code(line: &Line) -> bool {
    line.opcode().is_some_and(|opcode| {
        opcode.starts_with("scratch_")
            || ["p_spill", "p_reload", "MEM_SCRATCH", "READ_SCRATCH"].contains(&opcode)
    })
}

/// A parallel copy or a phi that gives a value a new place under its old name.
fn moved_values(line: &Line) -> impl Iterator<Item = u32> {
    line.definitions().filter(|&value| line.uses().any(|read| read == value))
}

fn line_with(snapshot: &Snapshot, id: InstrId) -> Option<&Line> {
    snapshot.listing.lines.iter().find(|line| line.id == Some(id))
}

#[test]
fn all_spill_code_and_every_move_is_explained_once() {
    for (target, kind) in [(Target::Gfx900, IrKind::Aco), (Target::Cypress, IrKind::Clauses)] {
        let mut explained = 0;
        for [snapshot] in snapshots(target, kind, [Moment::Allocated]) {
            for line in &snapshot.listing.lines {
                let Some(id) = line.id else { continue };
                let about = || snapshot.decisions().iter().filter(|it| it.code.contains(&id));
                if is_spill_code(line) {
                    assert_eq!(about().count(), 1, "{}", line.text);
                    explained += 1;
                } else if line.opcode() == Some("p_parallelcopy") {
                    for value in moved_values(line) {
                        assert_eq!(about().filter(|it| it.value == value).count(), 1);
                    }
                }
            }
        }
        assert!(explained > 20, "{target}: {explained}");
    }
}

#[test]
fn a_victim_is_needed_last_and_by_the_instruction_that_is_named() {
    let mut confirmed = 0;
    for [before, allocated] in
        snapshots(Target::Gfx1030, IrKind::Aco, [crate::after("scheduler"), Moment::Allocated])
    {
        for &Decision { value, action, .. } in allocated.decisions() {
            let Action::Spill { why, .. } = action else { continue };
            assert!(why.demand > why.room && why.runner_up <= Some(why.distance), "{why:?}");
            // A phi's operand is used at the branch that leads to it, which names no value.
            if why.criterion == Criterion::NextUse
                && let Some(user) = line_with(&before, why.until)
                && !user.text.contains("branch")
            {
                assert!(user.uses().any(|read| read == value), "%{value}: {}", user.text);
                confirmed += 1;
            }
        }
    }
    assert!(confirmed > 5, "{confirmed}");
}
