//! Reads the [`Order`] of the passes off the pipeline's steps.
//!
//! Each `Run` in the pipeline's source is one place, however many lists include it. So a pass that
//! is moved within the optimisation loop is moved wherever that loop runs.

use core_session::{Order, Property};
use rustc_hash::FxHashMap;

use crate::pass::Pass;
use crate::properties::{SUPPORTED, UNMERGED};
use crate::runner::{Phase, Step, Steps};

const GIVEN: &[Property] = &[UNMERGED];
const PROMISED: &[Property] = &[SUPPORTED];

/// The pipeline's order, and which step and pass each of its slots stands for.
pub struct Places {
    pub order: Order,
    /// By the address of the step.
    slots: FxHashMap<usize, usize>,
    passes: Vec<&'static Pass>,
}

impl Places {
    pub fn of(phases: &[Phase]) -> Self {
        let mut walk = Walk::default();
        for phase in phases {
            match *phase {
                Phase::EachStage(steps) => walk.steps(steps),
                // A pass over two stages has no place, since no other could take it.
                Phase::Forwards(pair_steps) | Phase::Backwards(pair_steps) => {
                    for step in pair_steps {
                        walk.steps(step.then);
                    }
                }
            }
        }
        let Walk { slots, passes, sequence } = walk;
        let infos = passes.iter().map(|&pass| &pass.info).collect();
        Places { order: Order::new(infos, sequence, GIVEN, PROMISED), slots, passes }
    }

    /// `None` unless the step is a `Run` of the phases.
    pub fn slot_of(&self, step: &Step) -> Option<usize> {
        self.slots.get(&address(step)).copied()
    }

    pub fn pass_at(&self, slot: usize) -> &'static Pass {
        self.passes[slot]
    }
}

fn address(step: &Step) -> usize {
    std::ptr::from_ref(step).addr()
}

#[derive(Default)]
struct Walk {
    slots: FxHashMap<usize, usize>,
    passes: Vec<&'static Pass>,
    sequence: Vec<usize>,
}

impl Walk {
    fn steps(&mut self, steps: Steps) {
        for step in steps {
            match *step {
                Step::Run(pass) => {
                    let slot = *self.slots.entry(address(step)).or_insert_with(|| {
                        self.passes.push(pass);
                        self.passes.len() - 1
                    });
                    self.sequence.push(slot);
                }
                Step::Check(_) => {}
                Step::All(steps) | Step::When(_, steps) => self.steps(steps),
                Step::IfChanged(first, second) => {
                    self.steps(first);
                    self.steps(second);
                }
                // The second lap shows what the last pass leaves for the first.
                Step::UntilStable(steps) => {
                    self.steps(steps);
                    self.steps(steps);
                }
            }
        }
    }
}
