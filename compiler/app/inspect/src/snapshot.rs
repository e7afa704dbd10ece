//! Watches one compilation, and keeps copies of one program at the moments that are asked for.

use std::any::Any;

use core_listing::Listing;
use core_listing::decision::Decision;
use core_pipeline::{Options, Part, RegisterBudget, Target};
use core_session::{DeferredListing, Event, IrKind, PassRef, PassRole, Session};
use inputs::Front;
use r600::inspection as r600_inspection;

/// One form of one program of a pipeline.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub front: &'a Front,
    pub target: Target,
    pub options: &'a Options,
    pub kind: IrKind,
    /// As the program's listing gives them.
    pub parts: &'a [Part],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Moment {
    After(PassRef),
    /// What the scheduler starts from. Nothing has been spilled yet.
    BeforeScheduling,
    /// Values have just been given registers.
    Allocated,
}

/// A program as one pass left it.
pub struct Snapshot {
    pub after: PassRef,
    pub listing: Listing,
    pub(crate) program: Program,
}

#[derive(Clone)]
pub(crate) enum Program {
    Gcn(Box<aco::Program>),
    R600(Box<r600_inspection::Program>),
    /// All that is asked of NIR is in its listing.
    Other,
}

pub struct Inspection<const COUNT: usize> {
    /// One for each moment, unless the compilation did not come to it.
    pub snapshots: [Option<Snapshot>; COUNT],
    /// Set if the register budget is too low.
    pub least_budget: Option<RegisterBudget>,
}

/// A snapshot whose listing may never be needed.
#[derive(Clone)]
struct Version {
    after: PassRef,
    list: DeferredListing,
    program: Program,
}

pub fn inspect<const COUNT: usize>(
    subject: Subject,
    moments: [Moment; COUNT],
) -> Inspection<COUNT> {
    let mut versions = [const { None }; COUNT];
    let mut has_scheduled = false;
    let mut observer = |event: &Event| {
        if event.ir.kind() != subject.kind || event.ir.parts() != subject.parts {
            return;
        }
        has_scheduled |= event.pass.role == Some(PassRole::Scheduler);
        for (moment, version) in moments.iter().zip(&mut versions) {
            let is_due = match moment {
                Moment::After(pass) => event.pass_ref() == *pass,
                // Which pass is the last before the scheduler is known only afterwards.
                Moment::BeforeScheduling => !has_scheduled && event.changed,
                Moment::Allocated => version.is_none() && is_allocated(event.ir),
            };
            if is_due {
                *version = Some(Version::of(event));
            }
        }
    };

    let mut session = Session::new(subject.target, subject.options).observed_by(&mut observer);
    let mut least_budget = None;
    if !subject.front.is_refused()
        && let Ok(lowered) = compile::lower(subject.front, &mut session)
        && subject.kind != IrKind::Nir
        && compile::generate(&lowered, &mut session).is_err()
    {
        least_budget = compile::budget::shortfall(&lowered, &session).map(|found| found.least);
    }
    let trace = session.trace.clone();
    drop(session);

    let develop = |Version { after, list, program }| {
        let mut listing = list();
        trace.annotate(&mut listing);
        Snapshot { after, listing, program }
    };
    Inspection { snapshots: versions.map(|version| version.map(develop)), least_budget }
}

fn is_allocated(ir: &dyn Any) -> bool {
    ir.downcast_ref::<aco::Program>().is_some_and(|it| it.phase >= aco::Phase::Allocated)
        || ir.downcast_ref().is_some_and(r600_inspection::is_allocated)
}

impl Version {
    fn of(event: &Event) -> Self {
        let ir: &dyn Any = event.ir;
        let program = if let Some(program) = ir.downcast_ref::<aco::Program>() {
            Program::Gcn(Box::new(program.clone()))
        } else if let Some(program) = ir.downcast_ref::<r600_inspection::Program>() {
            Program::R600(Box::new(program.clone()))
        } else {
            Program::Other
        };
        Self { after: event.pass_ref(), list: event.ir.deferred_listing(), program }
    }
}

impl Snapshot {
    /// What the spiller and the allocator have done so far, in order.
    pub fn decisions(&self) -> &[Decision] {
        match &self.program {
            Program::Gcn(program) => &program.decisions,
            Program::R600(program) => &program.decisions,
            Program::Other => &[],
        }
    }
}
