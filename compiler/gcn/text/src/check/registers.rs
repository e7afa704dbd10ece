//! Which registers an instruction may name.
//!
//! Before allocation, those are the few that the hardware leaves no choice about. After it each
//! temporary has its own, but must keep clear of those that lowering takes for itself. After
//! lowering, all of them are the program's.

use aco::reading::{self, Milestone};
use aco::{Instruction, Op, Operand, Program, Pseudo, Value};
use gcn_isa::Reg;

use super::{Verdict, require};

pub fn check(program: &Program, instr: &Instruction, now: Milestone) -> Verdict {
    let rules = Rules { program, instr, now };
    for result in &instr.definitions {
        rules.check(result.read(), true)?;
    }
    for &operand in &instr.operands {
        rules.check(operand, false)?;
    }
    Ok(())
}

struct Rules<'a> {
    program: &'a Program,
    instr: &'a Instruction,
    now: Milestone,
}

impl Rules<'_> {
    /// A result is checked as the operand that would read it.
    fn check(&self, operand: Operand, is_result: bool) -> Verdict {
        let Some(reg) = operand.reg else {
            return match operand.temp() {
                Some(temp) if self.now >= Milestone::Allocated => {
                    let file = if temp.is_vgpr() { 'v' } else { 's' };
                    Err(format!("{temp} needs a register, as in `{temp}:{file}[0]`"))
                }
                _ => Ok(()),
            };
        };
        // `lower_special_registers` moves such an operand to where it must be.
        let is_demand = !is_result && self.now < Milestone::SpecialRegistersLowered;
        if is_demand && matches!(reg, Reg::SCC | Reg::M0) {
            let is_value = !matches!(operand.value, Value::Register(_));
            let is_expected = self.instr.opcode().is_some() || !is_copy(self.instr);
            return require(is_value && is_expected, "it must name a value that is wanted there");
        }
        match operand.value {
            Value::Temp(_) | Value::Register(_) if self.now >= Milestone::Lowered => Ok(()),
            Value::Temp(_) => self.check_temp(operand, reg, is_result),
            Value::Register(_) => self.check_unnamed(operand, reg, is_result),
            _ => Err("only a temporary or %0 can be in a register here".into()),
        }
    }

    fn check_temp(&self, operand: Operand, reg: Reg, is_result: bool) -> Verdict {
        let is_launch_value = is_result && self.instr.is(Pseudo::Start);
        let is_allocated = self.now >= Milestone::Allocated;
        if reg == Reg::SCC || (reg.is_ttmp() && (is_launch_value || (is_allocated && !is_result))) {
            return Ok(());
        }
        if !is_allocated && !is_launch_value {
            let takes_vcc = if is_result {
                matches!(self.instr.op, Op::Pseudo(Pseudo::Reduce(_)))
            } else {
                self.instr.is(Pseudo::BranchIfZero)
            };
            let is_needed = takes_vcc && reg == Reg::VCC;
            let pass = Milestone::Allocated.pass_name();
            return require(is_needed, format_args!("registers can be chosen only after {pass}"));
        }
        if matches!(reg, Reg::VCC | Reg::VCC_HI) && !is_launch_value {
            return Ok(());
        }
        self.check_allocatable(operand, reg)
    }

    fn check_allocatable(&self, operand: Operand, reg: Reg) -> Verdict {
        let is_special = !reg.is_vgpr() && reg >= Reg::VCC;
        require(!is_special, format_args!("{reg} cannot hold this value"))?;
        let limit = reading::register_limit(self.program).in_file(reg.is_vgpr());
        let file = if reg.is_vgpr() { 'v' } else { 's' };
        let fits = (reg.index() + operand.size()) as i32 <= limit;
        require(fits, format_args!("the last register for values is {file}[{}]", limit - 1))
    }

    /// `%0`, in a register that the allocator does not manage.
    fn check_unnamed(&self, operand: Operand, reg: Reg, is_result: bool) -> Verdict {
        if is_result && self.instr.is(Pseudo::JumpToEpilog) {
            return self.check_allocatable(operand, reg);
        }
        let first_reserved = self.program.chip.vgpr_limit - self.program.reserved_vgprs;
        let is_allowed = match reg {
            Reg::EXEC | Reg::EXEC_HI => !is_result || self.now >= Milestone::ExecMasked,
            Reg::M0 => self.now >= Milestone::SpecialRegistersLowered,
            Reg::POPS_EXITING_WAVE_ID | Reg::NULL => !is_result && self.instr.opcode().is_some(),
            _ if reg.is_vgpr() => {
                reg >= Reg::vgpr(first_reserved)
                    && operand.size() == 1
                    && self.instr.opcode().is_some()
            }
            _ => false,
        };
        require(is_allowed, "the value in that register needs a name other than %0")
    }
}

fn is_copy(instr: &Instruction) -> bool {
    use Pseudo::{Copy, CreateVector, JumpToEpilog, SplitVector};
    matches!(instr.op, Op::Pseudo(Copy | CreateVector | SplitVector | JumpToEpilog))
}
