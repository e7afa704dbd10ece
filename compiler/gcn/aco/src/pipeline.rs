//! The passes from selected instructions to machine code, in order.

use core_listing::Listing;
use core_pipeline::{Executable, Hardware, Part};
use core_session::{Ir, IrKind, PassInfo, Session};
use core_source::Diagnostic;

use crate::analysis::lifetimes::{self, Lifetimes};
use crate::analysis::liveness::Liveness;
use crate::analysis::occupancy;
use crate::machine_code::MachineCode;
use crate::passes::*;
use crate::{Program, assembler, print, statistics, validate};

pub const PASSES: &[&PassInfo] = &[
    &lower_phis::PASS,
    &value_numbering::PASS,
    &optimizer::PROPAGATE,
    &dead_code::PASS,
    &optimizer::COMBINE,
    &insert_exec_mask::PASS,
    &scheduler::PASS,
    &lower_special_registers::PASS,
    &spill::PASS,
    &register_allocation::PASS,
    &ssa_elimination::PASS,
    &lower_to_hw::PASS,
    &lower_branches::PASS,
    &jump_threading::PASS,
    &optimize_post_ra::PASS,
    &select_encodings::PASS,
    &schedule_ilp::PASS,
    &insert_waitcnt::PASS,
    &insert_nops::PASS,
    &form_hard_clauses::PASS,
    &insert_delay_alu::PASS,
    &assembler::PASS,
];

pub fn compile(mut program: Program, session: &mut Session) -> Result<Executable, Diagnostic> {
    lower(&mut program, session)?;
    assemble(program, session)
}

fn lower(program: &mut Program, session: &mut Session) -> Result<(), Diagnostic> {
    run(session, program, &lower_phis::PASS, lower_phis::run)?;
    run(session, program, &value_numbering::PASS, value_numbering::run)?;
    run(session, program, &optimizer::PROPAGATE, optimizer::propagate)?;
    run(session, program, &dead_code::PASS, dead_code::run)?;
    run(session, program, &optimizer::COMBINE, optimizer::combine)?;
    run(session, program, &dead_code::PASS, dead_code::run)?;
    run(session, program, &insert_exec_mask::PASS, insert_exec_mask::run)?;
    let is_crowded = lifetimes::is_crowded(program);
    run(session, program, &scheduler::PASS, if is_crowded { keep_order } else { scheduler::run })?;
    run(session, program, &lower_special_registers::PASS, lower_special_registers::run)?;
    let mut live = (!is_crowded).then(|| Liveness::new(program));
    session.run(&spill::PASS, program, |program, _| spill::run(program, &mut live))?;
    let live = live.unwrap_or_else(|| Liveness::new(program));
    session.run(&register_allocation::PASS, program, |program, _| {
        register_allocation::run(program, &live)
    })?;
    run(session, program, &ssa_elimination::PASS, ssa_elimination::run)?;
    run(session, program, &lower_to_hw::PASS, lower_to_hw::run)?;
    run(session, program, &lower_branches::PASS, lower_branches::run)?;
    // Each can give the other more to do: a dropped branch leaves exec unread, and a dropped write empties a block.
    run(session, program, &jump_threading::PASS, jump_threading::run)?;
    for _ in 0..2 {
        if !run(session, program, &optimize_post_ra::PASS, optimize_post_ra::run)? {
            break;
        }
        run(session, program, &jump_threading::PASS, jump_threading::run)?;
    }
    run(session, program, &select_encodings::PASS, select_encodings::run)?;
    run(session, program, &schedule_ilp::PASS, schedule_ilp::run)?;
    run(session, program, &insert_waitcnt::PASS, insert_waitcnt::run)?;
    run(session, program, &insert_nops::PASS, insert_nops::run)?;
    run(session, program, &form_hard_clauses::PASS, form_hard_clauses::run)?;
    run(session, program, &insert_delay_alu::PASS, insert_delay_alu::run)?;
    Ok(())
}

/// In a crowded program there is no register to spare for starting a load early.
fn keep_order(program: &mut Program) -> bool {
    program.statistics.demand_before_scheduling = Lifetimes::new(program).peak(program);
    false
}

fn run(
    session: &mut Session,
    program: &mut Program,
    pass: &'static PassInfo,
    body: impl FnOnce(&mut Program) -> bool,
) -> Result<bool, Diagnostic> {
    session.run(pass, program, |program, _| Ok(body(program)))
}

fn assemble(mut program: Program, session: &mut Session) -> Result<Executable, Diagnostic> {
    session.begin(&assembler::PASS);
    // With a fault switch on, the faulty code is there to be seen and run.
    if !assembler::finish_exports(&mut program)
        && validate::must_export(&program)
        && session.options.faults.is_empty()
    {
        return Err(Diagnostic::error(
            "the stage must export, but no export_end block has an export; the GPU would hang",
        ));
    }
    let assembly = assembler::assemble(&program)?;
    program.config.vgprs =
        occupancy::allocated_vgprs(&program, assembly.vgprs).min(program.chip.vgpr_limit.into());
    program.config.sgprs = occupancy::allocated_sgprs(&program, assembly.sgprs);
    let executable = Executable {
        target: program.target,
        parts: program.executable_parts(),
        wave_size: program.wave.0,
        code: assembly.bytes(),
        hardware: Hardware::Gcn(program.config.clone()),
        stats: statistics::collect(&program, &assembly),
    };
    session.finish(&assembler::PASS, &MachineCode { program, assembly }, true)?;
    Ok(executable)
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

    fn validate(&self) -> Result<(), String> {
        validate::validate(self)
    }

    fn instruction_count(&self) -> usize {
        self.blocks.iter().map(|block| block.instructions.len()).sum()
    }
}
