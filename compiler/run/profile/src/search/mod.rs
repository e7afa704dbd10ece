//! Runs parts of each draw and dispatch again in the interpreter, to look for defects.
//!
//! The interpreter is many times slower than an emulator, so it gets an allowance in proportion to
//! the emulator's work. A short run is searched whole. Of a long one it takes the places where the
//! emulator met a NaN or went out of range, and as many others as the allowance pays for.

mod defects;
mod races;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use core_listing::Trace;
use core_pipeline::Executable;
use run_data::{Defect, Searched};
use sim::{
    Budget, Context, Draw, Drawn, Geometry, Place, Program, Quad, Resources, Result, Workgroups,
};

use crate::origins::Lines;
use defects::{Checker, Findings};
pub use races::Races;

/// The interpreter may take so many steps, or one for each so many of the emulator's.
const LEAST_STEPS: u64 = 1 << 19;
const EMULATED_STEPS_PER_STEP: u64 = 32;
/// What has been started may go this far past the allowance, since half a workgroup shows little.
const OVERDRAFT: u64 = 1 << 22;
/// Each instruction names at most one suspect, but a long shader has many instructions.
const MAX_SUSPECTS: usize = 16;

/// What an interpreter tells of its accesses, barriers and NaNs.
pub type Auditor = Rc<RefCell<dyn sim_nir::Auditor>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Thoroughness {
    /// As much as keeps the profile quick.
    #[default]
    Sample,
    Everything,
}

pub struct Search {
    thoroughness: Thoroughness,
    emulated_steps: u64,
    spent: u64,
    /// Where the emulator has seen something odd since the last search.
    pub suspects: Vec<Place>,
    pub searched: Searched,
    findings: Findings,
}

/// One pipeline in the interpreter, with its own copy of the memory.
pub struct Twin {
    program: Program,
    context: Context,
    checker: Rc<RefCell<Checker>>,
    /// Of the instance being drawn, once it has been tried.
    geometry: Option<Result<Geometry>>,
}

impl Twin {
    pub fn new(
        trace: Trace,
        lines: &Rc<Lines>,
        executables: &[Executable],
        interpret: impl FnOnce(Auditor) -> Result<Program>,
    ) -> Option<Self> {
        let wave_size = executables.last()?.wave_size.into();
        let checker = Rc::new(RefCell::new(Checker::new(trace, Rc::clone(lines), wave_size)));
        let mut program = interpret(checker.clone()).ok()?;
        if let Some(fragment) = &mut program.fragment {
            fragment.pure = false;
        }
        Some(Self { program, context: Context::default(), checker, geometry: None })
    }

    /// Call before the emulator changes the memory.
    pub fn prepare(&mut self, resources: &Resources) {
        self.context.resources.clone_from(resources);
        self.checker.borrow_mut().begin_pass(&self.program.pipeline, resources);
    }
}

impl Search {
    pub fn new(thoroughness: Thoroughness) -> Self {
        Self {
            thoroughness,
            emulated_steps: 0,
            spent: 0,
            suspects: Vec::new(),
            searched: Searched::default(),
            findings: Findings::default(),
        }
    }

    pub fn note_work(&mut self, steps: u64) {
        self.emulated_steps += steps;
    }

    pub fn findings(&self) -> Vec<Defect> {
        self.findings.list()
    }

    fn allowance(&self) -> u64 {
        if self.thoroughness == Thoroughness::Everything {
            return u64::MAX;
        }
        LEAST_STEPS.max(self.emulated_steps / EMULATED_STEPS_PER_STEP).saturating_sub(self.spent)
    }

    /// `order` says when the work comes in its draw or dispatch. It ends in an error if it takes
    /// too long, as does a workgroup that waits for one that was left out.
    fn run<T>(
        &mut self,
        twin: &mut Twin,
        order: u64,
        work: impl FnOnce(&mut Program, &mut Context) -> Result<T>,
    ) -> Result<T> {
        let limit = self.allowance().saturating_add(OVERDRAFT);
        twin.context.budget = Budget::new(limit, limit);
        twin.checker.borrow_mut().order = order;
        let result = work(&mut twin.program, &mut twin.context);
        self.spent += twin.context.budget.spent();
        self.findings.take_from(&mut twin.checker.borrow_mut());
        result
    }

    fn has_reason_to_run(&self) -> bool {
        self.allowance() > 0 || !self.suspects.is_empty()
    }

    /// The stages before the rasteriser, for a new instance.
    pub fn geometry(&mut self, twin: &mut Twin, draw: &Draw) {
        twin.geometry = None;
        if self.has_reason_to_run() {
            twin.geometry = Some(self.run_geometry(twin, draw));
        }
    }

    fn run_geometry(&mut self, twin: &mut Twin, draw: &Draw) -> Result<Geometry> {
        self.run(twin, 0, |program, context| program.engine.run_geometry(draw, context))
    }

    pub fn pixels(&mut self, twin: &mut Twin, drawn: &Drawn) {
        if !self.has_reason_to_run() {
            return;
        }
        let geometry = twin.geometry.take().unwrap_or_else(|| self.run_geometry(twin, drawn.draw));
        if let Ok(geometry) = &geometry {
            let suspects: BTreeSet<Place> =
                self.suspects.iter().take(MAX_SUSPECTS).copied().collect();
            let allowance = self.allowance();
            let mut count = 0;
            let mut is_wanted = |quad: &Quad, context: &Context| {
                let is_wanted = context.budget.spent() < allowance
                    || suspects.contains(&Place::Quad(quad.pixel(0)));
                count += u64::from(is_wanted);
                is_wanted
            };
            let outcome = self.run(twin, 1, |program, context| {
                drawn.render(geometry, program, Some(&mut is_wanted), context)
            });
            if outcome.is_ok() {
                // Quads that an early depth test drops have been asked for, but are not shaded.
                self.searched.done = self.searched.all.min(self.searched.done + count);
            }
        }
        twin.geometry = Some(geometry);
    }

    /// Call once the emulator has run all of it.
    pub fn dispatch(&mut self, twin: &mut Twin, counts: [u32; 3]) {
        let all = Workgroups::all(counts);
        let total = all.numbers.end;
        let mut done = BTreeSet::new();
        let mut run = |search: &mut Self, number: u64| {
            if number < total && done.insert(number) {
                let one = all.only(number..number + 1);
                let outcome =
                    search.run(twin, number, |it, context| it.engine.dispatch(&one, context));
                search.searched.done += u64::from(outcome.is_ok());
            }
        };
        let spent_before = self.spent;
        run(self, 0);
        let fits = (self.spent - spent_before).saturating_mul(total) <= self.allowance();
        if !fits {
            // Races between workgroups are mostly between neighbours, and stray accesses at the
            // far end.
            let [columns, rows, _] = counts.map(u64::from);
            let mut likely = vec![1, columns, columns * rows, total - 1];
            for place in self.suspects.iter().take(MAX_SUSPECTS) {
                if let Place::Workgroup(number) = *place {
                    likely.push(number);
                }
            }
            likely.sort_unstable();
            for number in likely {
                run(self, number);
            }
        }
        for number in 1..total {
            if self.allowance() == 0 {
                break;
            }
            run(self, number);
        }
    }
}
