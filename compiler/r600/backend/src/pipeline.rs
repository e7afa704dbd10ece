//! The passes from NIR to machine code, in order.

use std::ops::Range;
use std::sync::LazyLock;

use core_pipeline::{Executable, Fault, Part, Pipeline, Stage};
use core_session::{Order, PassInfo, Session};
use core_source::Diagnostic;
use nir::Shader;
use r600_isa::Chip;

use self::Step::{Driven, Plain};
use crate::ir::Program;
use crate::opt::{coalesce, copy_prop, dce, fold_conditions, fold_output_modifiers};
use crate::properties::AS_SELECTED;
use crate::regalloc::{self, spill};
use crate::{assemble, schedule, select, vectors};

/// What follows instruction selection.
const OPTIMISE: &[Step] = &[
    COPY_PROP,
    Plain(&fold_conditions::PASS, |program, session| {
        Ok(fold_conditions::run(program, &session.trace))
    }),
    DCE,
    Driven(&fold_output_modifiers::PASS, fold_modifiers),
];

/// One attempt to fit the program in the GPRs. The assembler follows the first that succeeds.
const FIT: &[Step] = &[
    Driven(&spill::PASS, spill_by_plan),
    Plain(&coalesce::PASS, |program, _| Ok(coalesce::run(program))),
    Plain(&vectors::PASS, |program, session| Ok(vectors::run(program, &session.trace))),
    Plain(&schedule::PASS, |program, session| {
        schedule::run(program, session.has_fault(Fault::StaleBlockIds), &session.trace)
    }),
    Driven(&regalloc::PASS, allocate),
];

const COPY_PROP: Step = Plain(&copy_prop::PASS, |program, _| Ok(copy_prop::run(program)));
const DCE: Step = Plain(&dce::PASS, |program, _| Ok(dce::run(program)));

/// Every pass, in the order in which they first run.
pub const PASSES: &[&PassInfo] = &{
    const STEPS: usize = OPTIMISE.len() + FIT.len();
    // Selection comes before the steps, and assembly after them. A constant can have no `for`.
    let mut passes = [&select::PASS; STEPS + 2];
    let mut index = 0;
    while index < STEPS {
        let (Plain(pass, _) | Driven(pass, _)) = step_at(index);
        passes[index + 1] = pass;
        index += 1;
    }
    passes[STEPS + 1] = &assemble::PASS;
    passes
};

/// The slots of [`ORDER`] that each list of steps has.
const OPTIMISE_SLOTS: Range<usize> = 0..OPTIMISE.len();
const FIT_SLOTS: Range<usize> = OPTIMISE.len()..OPTIMISE.len() + FIT.len();

pub static ORDER: LazyLock<Order> =
    LazyLock::new(|| Order::straight(PASSES[1..=FIT_SLOTS.end].to_vec(), &[AS_SELECTED]));

const fn step_at(slot: usize) -> Step {
    if slot < FIT_SLOTS.start { OPTIMISE[slot] } else { FIT[slot - FIT_SLOTS.start] }
}

type Pass = &'static PassInfo;
type Outcome = Result<(), Diagnostic>;

#[derive(Clone, Copy)]
enum Step {
    /// A pass that runs once, and says whether it changed the program.
    Plain(Pass, fn(&mut Program, &mut Session) -> Result<bool, Diagnostic>),
    /// A pass with a function that decides whether it runs, and what follows from it.
    Driven(Pass, fn(Pass, &mut Work, &mut Session) -> Outcome),
}

/// The program, and what the steps are told and find out about it.
struct Work {
    program: Program,
    /// `None` to spill nothing.
    plan: Option<spill::Plan>,
    /// Allocation has succeeded.
    fits: bool,
}

/// One executable for each stage, with the fetch shader before a vertex shader and the copy shader
/// after a geometry shader.
pub fn compile(
    shaders: &[Shader],
    pipeline: &Pipeline,
    session: &mut Session,
) -> Result<Vec<Executable>, Diagnostic> {
    let chip = Chip::of(session.target)
        .ok_or_else(|| Diagnostic::error(format!("{} is no R600 chip", session.target)))?;
    let links = select::Links::new(shaders, pipeline, chip)?;
    let mut executables = Vec::new();
    for shader in Stage::ALL.into_iter().filter_map(|stage| links.shader(stage)) {
        session.begin(&select::PASS);
        let main = select::select(shader, &links, pipeline, chip)?;
        let fetch = select::fetch_shader(shader, pipeline, chip)?;
        let copy = if shader.stage().emits_vertices() {
            Some(select::copy_shader(shader, &links, &pipeline.feedback, chip)?)
        } else {
            None
        };
        for program in [fetch, Some(main), copy].into_iter().flatten() {
            executables.push(finish(program, session)?);
        }
    }
    Ok(executables)
}

/// Takes a program that has just been selected through all the other passes.
pub(crate) fn finish(
    mut program: Program,
    session: &mut Session,
) -> Result<Executable, Diagnostic> {
    session.finish(&select::PASS, &mut program, true)?;
    // The fetch shader's results are read by its caller, so to the optimiser it would all look
    // dead.
    if program.parts[0] != Part::Fetch {
        program = run_steps(OPTIMISE_SLOTS, program, None, session)?.program;
    }
    let program = fit_in_gprs(program, session)?;
    session.begin(&assemble::PASS);
    let mut assembly = assemble::run(program, &session.trace)?;
    session.finish(&assemble::PASS, &mut assembly, true)?;
    assembly.executable(session.target)
}

/// Schedules and allocates. If the GPRs don't suffice it starts again, spilling more each time.
pub(crate) fn fit_in_gprs(
    mut optimised: Program,
    session: &mut Session,
) -> Result<Program, Diagnostic> {
    let budget = session.options.budget.gprs.filter(|&gprs| gprs < optimised.gpr_limit.into());
    if let Some(gprs) = budget {
        optimised.gpr_limit = gprs as u8;
    }
    let plans = spill::plans(optimised.gpr_limit).into_iter().map(Some);
    for plan in std::iter::once(None).chain(plans) {
        // A budget has many plans, and those that fail would crowd the timeline.
        if budget.is_some() && plan.is_some() {
            let mut unseen = Session::new(session.target, session.options);
            if !run_steps(FIT_SLOTS, optimised.clone(), plan, &mut unseen)?.fits {
                continue;
            }
        }
        let attempt = run_steps(FIT_SLOTS, optimised.clone(), plan, session)?;
        if attempt.fits {
            return Ok(attempt.program);
        }
    }
    Err(Diagnostic::chip_limit("the shader's inputs and arrays leave too few GPRs to work in"))
}

fn run_steps(
    slots: Range<usize>,
    program: Program,
    plan: Option<spill::Plan>,
    session: &mut Session,
) -> Result<Work, Diagnostic> {
    let mut work = Work { program, plan, fits: false };
    let arrangement = ORDER.arrange(&session.options.order).map_err(Diagnostic::error)?;
    for turn in slots.flat_map(|slot| arrangement.at(slot)) {
        session.enter_place(&turn.place);
        run_step(step_at(turn.slot), &mut work, session)?;
    }
    Ok(work)
}

fn run_step(step: Step, work: &mut Work, session: &mut Session) -> Outcome {
    match step {
        Plain(pass, body) => {
            session.run(pass, &mut work.program, body)?;
            Ok(())
        }
        Driven(pass, drive) => drive(pass, work, session),
    }
}

/// Cleans up again if anything was folded.
fn fold_modifiers(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    let changed = session.run(pass, &mut work.program, |program, session| {
        Ok(fold_output_modifiers::run(program, &session.trace))
    })?;
    if changed {
        run_step(COPY_PROP, work, session)?;
        run_step(DCE, work, session)?;
    }
    Ok(())
}

fn spill_by_plan(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    if let Some(plan) = work.plan {
        session.run(pass, &mut work.program, |program, session| {
            spill::run(program, plan, &session.trace)
        })?;
    }
    Ok(())
}

/// Only an allocation that succeeds is shown as a run of the pass.
fn allocate(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    session.begin(pass);
    work.fits = regalloc::run(&mut work.program);
    if work.fits {
        session.finish(pass, &mut work.program, true)?;
    }
    Ok(())
}
