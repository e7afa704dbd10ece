//! The passes from selected instructions to machine code, in order.

use std::sync::LazyLock;

use core_listing::Listing;
use core_pipeline::{Executable, Part};
use core_session::{Ir, IrKind, Order, PassInfo, Session};
use core_source::Diagnostic;

use self::Step::{Driven, Plain};
use crate::analysis::lifetimes::{self, Lifetimes};
use crate::analysis::liveness::Liveness;
use crate::machine_code::MachineCode;
use crate::passes::optimizer::{combine, extracts, propagate};
use crate::passes::*;
use crate::properties::{SINGLE_OFFSETS, UNPAIRED, WHOLE_OPERANDS};
use crate::{Program, assembler, print, validate};

/// The back end, but for the assembler that ends it.
const STEPS: &[Step] = &[
    Plain(&lower_phis::PASS, lower_phis::run),
    Plain(&value_numbering::PASS, value_numbering::run),
    Plain(&propagate::PASS, propagate::run),
    Plain(&dead_code::PASS, dead_code::run),
    Driven(&combine::PASS, combine_instructions),
    Driven(&extracts::PASS, fold_extracts),
    Plain(&pair_lds_accesses::PASS, pair_lds_accesses::run),
    Plain(&insert_exec_mask::PASS, insert_exec_mask::run),
    Driven(&scheduler::PASS, schedule),
    Plain(&lower_special_registers::PASS, lower_special_registers::run),
    Driven(&spill::PASS, spill_registers),
    Driven(&narrow_registers::PASS, narrow),
    Driven(&register_allocation::PASS, allocate_registers),
    Plain(&ssa_elimination::PASS, ssa_elimination::run),
    Plain(&lower_to_hw::PASS, lower_to_hw::run),
    Plain(&lower_branches::PASS, lower_branches::run),
    Plain(&jump_threading::PASS, jump_threading::run),
    Driven(&optimize_post_ra::PASS, optimize_with_jumps),
    Plain(&select_encodings::PASS, select_encodings::run),
    Plain(&schedule_vopd::PASS, schedule_vopd::run),
    Plain(&schedule_ilp::PASS, schedule_ilp::run),
    Plain(&insert_waitcnt::PASS, insert_waitcnt::run),
    Plain(&insert_nops::PASS, insert_nops::run),
    Plain(&form_hard_clauses::PASS, form_hard_clauses::run),
    Plain(&insert_delay_alu::PASS, insert_delay_alu::run),
];

/// Every pass, in the order in which they first run.
pub const PASSES: &[&PassInfo] = &{
    let mut passes = [&assembler::PASS; STEPS.len() + 1];
    let mut index = 0;
    while index < STEPS.len() {
        let (Plain(pass, _) | Driven(pass, _)) = STEPS[index];
        passes[index] = pass;
        index += 1;
    }
    passes
};

/// Has a slot for each of the steps.
pub static ORDER: LazyLock<Order> = LazyLock::new(|| {
    Order::straight(PASSES[..STEPS.len()].to_vec(), &[WHOLE_OPERANDS, SINGLE_OFFSETS, UNPAIRED])
});

type Pass = &'static PassInfo;
type Outcome = Result<(), Diagnostic>;

enum Step {
    /// A pass that needs only the program, and says whether it changed it.
    Plain(Pass, fn(&mut Program) -> bool),
    /// A pass with a function that runs it, to share an analysis or to repeat an earlier pass.
    Driven(Pass, fn(Pass, &mut Work, &mut Session) -> Outcome),
}

/// The program, and what one step leaves for a later one.
struct Work {
    program: Program,
    /// Exact liveness is too costly until spilling; see [`lifetimes::is_crowded`].
    is_crowded: bool,
    /// Kept from spilling for the allocator, if it is still true.
    live: Option<Liveness>,
}

/// Runs every pass on a program that instruction selection has made.
pub fn compile(program: Program, session: &mut Session) -> Result<Executable, Diagnostic> {
    let program = Program { budget: session.options.budget, ..program };
    let mut work = Work { program, is_crowded: false, live: None };
    let arrangement = ORDER.arrange(&session.options.order).map_err(Diagnostic::error)?;
    for turn in (0..STEPS.len()).flat_map(|slot| arrangement.at(slot)) {
        session.enter_place(&turn.place);
        match STEPS[turn.slot] {
            Plain(pass, body) => {
                run(session, &mut work.program, pass, body)?;
            }
            Driven(pass, drive) => drive(pass, &mut work, session)?,
        }
    }
    assemble(work.program, session)
}

/// Combining leaves behind the instructions that it folded into others.
fn combine_instructions(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    run(session, &mut work.program, pass, combine::run)?;
    run(session, &mut work.program, &dead_code::PASS, dead_code::run)?;
    Ok(())
}

fn fold_extracts(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    if run(session, &mut work.program, pass, extracts::run)? {
        run(session, &mut work.program, &dead_code::PASS, dead_code::run)?;
    }
    Ok(())
}

fn schedule(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    work.is_crowded = lifetimes::is_crowded(&work.program);
    let body = if work.is_crowded { keep_order } else { scheduler::run };
    run(session, &mut work.program, pass, body)?;
    Ok(())
}

fn spill_registers(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    if !work.is_crowded {
        work.live = Some(Liveness::new(&mut work.program));
    }
    let narrows_registers = !session.skips(&narrow_registers::PASS);
    let route = spill::budget::Route { is_crowded: work.is_crowded, narrows_registers };
    session.run(pass, &mut work.program, |program, _| {
        let slack = spill::budget::find_slack(program, route)?;
        spill::run(program, &mut work.live, slack)
    })?;
    Ok(())
}

/// Liveness names temporaries with their classes, so it is stale once one has changed.
fn narrow(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    if run(session, &mut work.program, pass, narrow_registers::run)? {
        work.live = None;
    }
    Ok(())
}

fn allocate_registers(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    // Nor is it true of a program that the user's copy has replaced since.
    let kept = work.live.take().filter(|_| session.replaced.is_empty());
    let live = kept.unwrap_or_else(|| Liveness::new(&mut work.program));
    session.run(pass, &mut work.program, |program, _| register_allocation::run(program, &live))?;
    Ok(())
}

/// Takes turns with jump threading. Each can give the other more to do: a dropped branch leaves
/// exec unread, and a dropped write empties a block.
fn optimize_with_jumps(pass: Pass, work: &mut Work, session: &mut Session) -> Outcome {
    const ROUNDS: usize = 2;
    for _ in 0..ROUNDS {
        if !run(session, &mut work.program, pass, optimize_post_ra::run)? {
            break;
        }
        run(session, &mut work.program, &jump_threading::PASS, jump_threading::run)?;
    }
    Ok(())
}

/// In a crowded program there is no register to spare for starting a load early.
fn keep_order(program: &mut Program) -> bool {
    program.statistics.demand_before_scheduling = Lifetimes::new(program).peak(program);
    false
}

/// Runs a pass that cannot fail. True if it changed the program.
fn run(
    session: &mut Session,
    program: &mut Program,
    pass: Pass,
    body: impl FnOnce(&mut Program) -> bool,
) -> Result<bool, Diagnostic> {
    session.run(pass, program, |program, _| Ok(body(program)))
}

fn assemble(mut program: Program, session: &mut Session) -> Result<Executable, Diagnostic> {
    session.begin(&assembler::PASS);
    let has_last_export = assembler::finish_exports(&mut program);
    let would_hang = !has_last_export && validate::must_export(&program);
    // With a fault switch on, the faulty code is there to be seen and run.
    if would_hang && session.options.faults.is_empty() {
        return Err(Diagnostic::error(
            "the stage must export, but no export_end block has an export; the GPU would hang",
        ));
    }
    let assembly = assembler::assemble(&program)?;
    let mut code = MachineCode::new(program, assembly);
    session.finish(&assembler::PASS, &mut code, true)?;
    Ok(code.executable())
}

impl Ir for Program {
    fn kind(&self) -> IrKind {
        IrKind::Aco
    }

    fn parts(&self) -> Vec<Part> {
        self.parts.clone()
    }

    fn listing(&self) -> Listing {
        print::listing(self)
    }

    fn deferred_listing(&self) -> core_session::DeferredListing {
        let copy = self.clone();
        std::rc::Rc::new(move || Ir::listing(&copy))
    }

    fn validate(&self) -> Result<(), String> {
        validate::validate(self)
    }

    fn instruction_count(&self) -> usize {
        Program::instruction_count(self)
    }
}
