//! That no value is read before it is made, or after its register has been given to another.
//!
//! The validator proves this while the program is in SSA form, except for SCC. Later the names are
//! only remarks, and copies have lost theirs. What is left of them still shows most of the mistakes
//! that moving a line can make.

use aco::reading::{self, Milestone, Objection, Place};
use aco::{Instruction, Operand, Program, Temp, TempMap};
use gcn_isa::Reg;
use rustc_hash::FxHashMap;

use super::placed;

/// For each temporary, the first instruction of those that `counts` that defines it.
fn first_definitions(
    program: &Program,
    counts: impl Fn(&Instruction) -> bool,
) -> TempMap<Option<Place>> {
    let mut places = program.temps.map(None);
    for (place, instr) in placed(program).filter(|(_, instr)| counts(instr)) {
        for result in instr.results() {
            places[result.id()].get_or_insert(place);
        }
    }
    places
}

fn check_uses(program: &Program, defined_at: &TempMap<Option<Place>>) -> Result<(), Objection> {
    // A phi of a loop's header reads what is made further down.
    for (place, instr) in placed(program).filter(|(_, instr)| !instr.is_phi()) {
        let is_too_early = |temp: &Temp| defined_at[temp.id()].is_some_and(|made| made >= place);
        if let Some(temp) = instr.sources().find(is_too_early) {
            return Err(place.objection(format!("{temp} is used before its definition")));
        }
    }
    Ok(())
}

pub fn check_definitions_come_first(program: &Program) -> Result<(), Objection> {
    check_uses(program, &first_definitions(program, |_| true))
}

/// After `lower_special_registers`, nothing saves a condition that is in SCC.
pub fn check_scc(program: &Program) -> Result<(), Objection> {
    let mut is_condition = program.temps.map(false);
    let mut in_scc = None;
    for (place, instr) in placed(program) {
        if place.index == 0 {
            in_scc = None;
        }
        for operand in &instr.operands {
            let Some(temp) = operand.temp() else { continue };
            if operand.reg == Some(Reg::SCC) && in_scc != Some(temp) {
                return Err(place.objection(format!("{temp} is not in scc here")));
            }
        }
        if let Some(result) = instr.definitions.iter().find(|it| it.reg == Some(Reg::SCC)) {
            in_scc = result.temp();
            if let Some(condition) = in_scc {
                is_condition[condition.id()] = true;
            }
        }
    }
    for (place, instr) in placed(program) {
        let elsewhere = instr.operands.iter().filter(|operand| operand.reg != Some(Reg::SCC));
        let mut temps = elsewhere.filter_map(|operand| operand.temp());
        if let Some(temp) = temps.find(|temp| is_condition[temp.id()]) {
            return Err(place.objection(format!("{temp} is only in scc, and cannot be read here")));
        }
    }
    Ok(())
}

/// The last write in a block to one half of a register.
#[derive(Clone, Copy)]
struct Write {
    place: Place,
    /// None if it may be a copy of any value.
    computed: Option<Temp>,
}

/// Each half of a register that an operand reads, as the register and the number of the half.
fn halves(operand: Operand) -> impl Iterator<Item = (Reg, usize)> {
    let registers = operand.range().map(|number| Reg(number as u16));
    registers.flat_map(move |reg| operand.class().halves().map(move |half| (reg, half)))
}

/// For a program that is out of SSA form. Only what machine instructions compute is followed, each
/// within a block.
pub fn check_registers(program: &Program, now: Milestone) -> Result<(), Objection> {
    let computed_at = first_definitions(program, |instr| instr.opcode().is_some());
    check_uses(program, &computed_at)?;

    if now < Milestone::Lowered {
        reading::check_allocation(program)?;
    }

    let mut writes = FxHashMap::default();
    for (place, instr) in placed(program) {
        for &operand in &instr.operands {
            let Some(temp) = operand.temp() else { continue };
            let Some(made) = computed_at[temp.id()] else { continue };
            for (reg, half) in halves(operand) {
                let last =
                    writes.get(&(reg, half)).filter(|it: &&Write| it.place.block == place.block);
                let is_stale = made.block == place.block && last.is_none_or(|it| it.place < made);
                let finding = match last.and_then(|write| write.computed) {
                    Some(other) if other != temp => format!("holds {other} here"),
                    _ if is_stale => "it is not written to".to_owned(),
                    _ => continue,
                };
                return Err(place.objection(format!("{temp} is read from {reg}, which {finding}")));
            }
        }
        for result in &instr.definitions {
            let computed = result.temp().filter(|_| instr.opcode().is_some());
            writes.extend(halves(result.read()).map(|half| (half, Write { place, computed })));
        }
    }
    Ok(())
}
