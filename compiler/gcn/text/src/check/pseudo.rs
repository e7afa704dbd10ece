//! The operands and results of each pseudo-instruction, and when in the pipeline it may appear.

use std::fmt;

use aco::reading::Milestone;
use aco::{
    Combine, Definition, Extract, Instruction, Operand, Program, Pseudo, Reduction, RegClass,
    ScanKind, Value,
};
use core_pipeline::executable::gcn::{HwStage, RegisterFile};
use gcn_isa::{Opcode, Reg};

use super::machine::check_count;
use super::{Verdict, check_period, require};

/// What one operand or one result must be.
#[derive(Clone, Copy)]
enum Kind {
    /// Registers of this class.
    Class(RegClass),
    /// The same, or a constant of that size.
    ClassOrConstant(RegClass),
    /// One to sixteen SGPRs.
    Sgprs,
    Constant,
    /// One dword in this register.
    In(Reg),
    /// Any 16 bits.
    Half,
}

impl Kind {
    fn admits(self, operand: Operand) -> bool {
        let is_in_registers = operand.is_sgpr() || operand.is_vgpr();
        let is_pinned = matches!(operand.reg, Some(Reg::SCC | Reg::M0));
        match self {
            Self::In(reg) => operand.reg == Some(reg) && operand.size() == 1,
            _ if is_pinned => false,
            Self::Class(class) => is_in_registers && operand.class() == class,
            Self::ClassOrConstant(class) => !operand.is_undefined() && operand.class() == class,
            Self::Sgprs => operand.is_sgpr(),
            Self::Constant => operand.constant().is_some(),
            Self::Half => !operand.is_undefined() && operand.size() == 1,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Class(class) => write!(f, "of class {class}"),
            Self::ClassOrConstant(class) => write!(f, "a constant or of class {class}"),
            Self::Sgprs => f.write_str("in SGPRs"),
            Self::Constant => f.write_str("a constant"),
            Self::In(Reg::SCC) => f.write_str("in scc"),
            Self::In(reg) => write!(f, "in {reg}"),
            Self::Half => f.write_str("a 16-bit value"),
        }
    }
}

const SCC: Kind = Kind::In(Reg::SCC);
const S1: Kind = Kind::Class(RegClass::S1);
const S2: Kind = Kind::Class(RegClass::S2);
const V1: Kind = Kind::Class(RegClass::V1);

fn check_signature(instr: &Instruction, results: &[Kind], operands: &[Kind]) -> Verdict {
    check_count(instr, "result", results.len(), instr.definitions.len())?;
    check_count(instr, "operand", operands.len(), instr.operands.len())?;
    for (number, (result, kind)) in (1..).zip(instr.definitions.iter().zip(results)) {
        require(kind.admits(result.read()), format_args!("result {number} must be {kind}"))?;
        require(result.temp().is_some(), format_args!("result {number} must be a temporary"))?;
    }
    for (number, (&operand, kind)) in (1..).zip(instr.operands.iter().zip(operands)) {
        require(kind.admits(operand), format_args!("operand {number} must be {kind}"))?;
    }
    Ok(())
}

/// The milestones from which, and until which, a program may have it.
fn period(pseudo: Pseudo) -> (Milestone, Milestone) {
    use Milestone::*;
    match pseudo {
        Pseudo::BooleanPhi => (Selected, PhisLowered),
        Pseudo::Discard | Pseudo::Demote | Pseudo::IsHelper => (Selected, ExecMasked),
        Pseudo::Phi | Pseudo::LinearPhi => (Selected, OutOfSsa),
        Pseudo::InitScratch | Pseudo::Spill | Pseudo::Reload => (Spilled, Lowered),
        Pseudo::Branch | Pseudo::BranchIfZero => (Selected, BranchesLowered),
        Pseudo::ExitEarly => (ExecMasked, BranchesLowered),
        Pseudo::Barrier(_) => (Selected, WaitsInserted),
        _ => (Selected, Lowered),
    }
}

pub fn check(program: &Program, instr: &Instruction, pseudo: Pseudo, now: Milestone) -> Verdict {
    let (first, end) = period(pseudo);
    check_period(pseudo.name(), now, first, Some(end))?;
    let has_label = instr.operands.iter().any(|it| matches!(it.value, Value::Label(_)));
    require(!has_label, "a label is no value")?;
    let mask = Kind::Class(program.wave.mask());
    let any_mask = Kind::ClassOrConstant(program.wave.mask());
    match pseudo {
        Pseudo::Start => check_start(program, instr),
        Pseudo::LogicalStart | Pseudo::LogicalEnd | Pseudo::Branch | Pseudo::Barrier(_) => {
            check_signature(instr, &[], &[])
        }
        // What its condition must be depends on the kind of its block.
        Pseudo::BranchIfZero => check_count(instr, "result", 0, instr.definitions.len()),
        Pseudo::ExitEarly => check_signature(instr, &[], &[SCC]),
        Pseudo::Phi | Pseudo::BooleanPhi | Pseudo::LinearPhi => check_phi(program, instr, now),
        Pseudo::Copy => check_moves(&instr.definitions, &instr.operands),
        Pseudo::CreateVector | Pseudo::SplitVector => check_vector(instr),
        Pseudo::Pack => check_signature(instr, &[V1], &[Kind::Half, Kind::Half]),
        Pseudo::Discard | Pseudo::Demote => {
            require(program.config.stage == HwStage::Pixel, "only a pixel shader can discard")?;
            check_signature(instr, &[], &[any_mask])
        }
        Pseudo::IsHelper => check_signature(instr, &[mask], &[]),
        Pseudo::Reduce(reduction) => check_reduction(program, instr, reduction),
        Pseudo::Bpermute => {
            check_lowering(program, instr, Opcode::v_permlane64_b32, 1)?;
            check_signature(instr, &[V1, mask, SCC], &[V1, V1, mask])
        }
        Pseudo::Interpolate => check_interpolation(program, instr),
        Pseudo::ConstantAddress => check_signature(instr, &[S2, SCC], &[Kind::Constant]),
        Pseudo::InitScratch => check_signature(instr, &[S2, SCC], &[S2, S1]),
        Pseudo::Spill => {
            check_signature(instr, &[], &[Kind::Constant, Kind::Sgprs])?;
            check_spill_slots(program, instr, instr.operands[1].size())
        }
        Pseudo::Reload => {
            check_signature(instr, &[Kind::Sgprs], &[Kind::Constant])?;
            check_spill_slots(program, instr, instr.definitions[0].size())
        }
        Pseudo::JumpToEpilog => check_jump_to_epilog(instr),
    }
}

/// The hardware and the driver decide what is where when the wave starts.
fn check_start(program: &Program, instr: &Instruction) -> Verdict {
    let arguments = &program.config.args;
    check_count(instr, "result", arguments.len(), instr.definitions.len())?;
    check_count(instr, "operand", 0, instr.operands.len())?;
    for (number, (result, argument)) in (1..).zip(instr.definitions.iter().zip(arguments)) {
        let is_vgpr = argument.file == RegisterFile::Vector;
        let is_there = result.reg.is_some_and(|reg| {
            reg.is_vgpr() == is_vgpr && reg.index() == usize::from(argument.register)
        });
        let has_size = result.class() == RegClass::new(is_vgpr, result.size())
            && result.size() == usize::from(argument.dwords);
        if !is_there || !has_size || result.temp().is_none() {
            let file = if is_vgpr { 'v' } else { 's' };
            return Err(format!(
                "result {number} must be a temporary of class {file}{} that starts at {file}[{}], \
                 where the launch puts it",
                argument.dwords, argument.register
            ));
        }
    }
    Ok(())
}

fn check_phi(program: &Program, phi: &Instruction, now: Milestone) -> Verdict {
    check_count(phi, "result", 1, phi.definitions.len())?;
    let result = phi.result().ok_or("the result of a phi must be a temporary")?;
    require(!phi.operands.is_empty(), "a phi has an operand for each predecessor")?;
    let is_mask = result.class() == program.wave.mask();
    require(is_mask || !phi.is(Pseudo::BooleanPhi), "p_boolean_phi is for lane masks")?;
    require(!result.is_vgpr() || !phi.is(Pseudo::LinearPhi), "a phi of VGPRs is a p_phi")?;
    require(phi.definitions[0].reg != Some(Reg::SCC), "the result of a phi cannot be in scc")?;

    // `lower_phis` copies the operands that are in the other file.
    let may_mix_files = now < Milestone::PhisLowered && phi.is(Pseudo::Phi);
    for (number, &operand) in (1..).zip(&phi.operands) {
        let is_register = matches!(operand.value, Value::Register(_));
        let is_pinned = operand.reg.is_some() && now < Milestone::Allocated;
        let is_free = !is_register && !is_pinned && operand.reg != Some(Reg::SCC);
        require(is_free, format_args!("operand {number} of a phi cannot be in that register"))?;
        let class = operand.class();
        let has_size = class.size() == result.size() && class.half() == result.class().half();
        let is_in_file = operand.temp().is_none() || class.is_vgpr() == result.is_vgpr();
        let is_alike = has_size && (is_in_file || may_mix_files);
        let wanted = result.class();
        require(is_alike, format_args!("operand {number} is {class}, but the phi is {wanted}"))?;
    }
    Ok(())
}

/// Each operand goes to the result at the same place.
fn check_moves(results: &[Definition], operands: &[Operand]) -> Verdict {
    require(results.len() == operands.len(), "a copy has an operand for each result")?;
    for (&result, &operand) in results.iter().zip(operands) {
        let from = operand.class();
        let to = result.class();
        let is_alike = from.size() == to.size() && from.half() == to.half();
        let fits = is_alike && (to.is_vgpr() || !operand.is_vgpr());
        require(fits, format_args!("a value of class {from} cannot be copied to {to}"))?;
        require(
            operand.reg != Some(Reg::SCC) && result.reg != Some(Reg::SCC),
            "scc cannot be copied",
        )?;
    }
    Ok(())
}

fn check_vector(instr: &Instruction) -> Verdict {
    if instr.is(Pseudo::CreateVector) {
        check_count(instr, "result", 1, instr.definitions.len())?;
    } else {
        check_count(instr, "operand", 1, instr.operands.len())?;
        require(!instr.operands[0].is_constant(), "a constant cannot be split")?;
    }
    let are_temps = instr.definitions.iter().all(|result| result.temp().is_some());
    require(are_temps, "its results must be temporaries")?;
    let results = instr.definitions.iter().map(|result| result.read());
    for part in results.chain(instr.operands.iter().copied()) {
        let is_whole = part.class().half().is_none() && part.extract == Extract::NONE;
        require(is_whole, "a vector is made of whole registers; p_pack joins halves")?;
        require(part.reg != Some(Reg::SCC), "scc cannot be part of a vector")?;
    }
    let reads_vgprs = instr.operands.iter().any(|operand| operand.is_vgpr());
    let writes_sgprs = instr.definitions.iter().any(|result| !result.class().is_vgpr());
    require(!reads_vgprs || !writes_sgprs, "a VGPR cannot be copied to an SGPR")?;

    let read: usize = instr.operands.iter().map(|operand| operand.size()).sum();
    let written: usize = instr.definitions.iter().map(|result| result.size()).sum();
    require(read == written, format_args!("it reads {read} dwords, but writes {written}"))
}

/// Whether the chip has the `opcode` that it is lowered to, and the program so many reserved VGPRs.
fn check_lowering(program: &Program, instr: &Instruction, opcode: Opcode, vgprs: u64) -> Verdict {
    let name = instr.op.name();
    require(opcode.exists_on(program.chip), format_args!("{} has no `{name}`", program.target))?;
    let has_enough = u64::from(program.reserved_vgprs) >= vgprs;
    require(
        has_enough,
        format_args!("{name} needs {vgprs} reserved VGPRs, which this shader lacks"),
    )
}

fn check_reduction(program: &Program, instr: &Instruction, reduction: Reduction) -> Verdict {
    use Combine::{FAdd, FMax, FMin, FMul};
    let is_float = matches!(reduction.combine, FAdd | FMul | FMin | FMax);
    let widths: &[u8] = if is_float { &[16, 32, 64] } else { &[8, 16, 32, 64] };
    let has_width = widths.contains(&reduction.bits);
    require(has_width, "it needs an operation with its width, such as `op:iadd32` or `op:fmin16`")?;
    if let ScanKind::Cluster(lanes) = reduction.kind {
        let is_cluster = lanes.is_power_of_two() && lanes <= program.wave.0;
        require(is_cluster, "`cluster_size` must be a power of two, up to the size of the wave")?;
    }

    let size = usize::from(reduction.bits).div_ceil(32);
    check_lowering(program, instr, Opcode::v_mov_b32, if size == 1 { 2 } else { 5 })?;
    let is_uniform = reduction.kind == ScanKind::Cluster(program.wave.0);
    let mask = Kind::Class(program.wave.mask());
    let total = Kind::Class(RegClass::new(!is_uniform, size));
    let mut results = vec![total, mask, Kind::Class(RegClass::sgprs(size)), SCC];
    if size == 2 || !program.chip.has_carryless_add {
        let writes_vcc = instr.definitions.last().is_some_and(|last| last.reg == Some(Reg::VCC));
        require(writes_vcc, "its last result must be in vcc, which it overwrites")?;
        results.push(mask);
    }
    check_signature(instr, &results, &[Kind::Class(RegClass::vgprs(size))])
}

fn check_interpolation(program: &Program, instr: &Instruction) -> Verdict {
    check_lowering(program, instr, Opcode::lds_param_load, 1)?;
    let m0 = Kind::In(Reg::M0);
    match instr.operands.first().and_then(|operand| operand.constant()) {
        Some(0..=2) => check_signature(instr, &[V1], &[Kind::Constant, m0]),
        Some(_) => Err("a triangle's vertices are 0, 1 and 2".into()),
        None => check_signature(instr, &[V1], &[V1, V1, m0]),
    }
}

/// Each slot is one lane of a reserved VGPR.
fn check_spill_slots(program: &Program, instr: &Instruction, count: usize) -> Verdict {
    let end = u64::from(instr.operands[0].constant().unwrap_or(0)) + count as u64;
    let vgprs = u64::from(program.first_spill_vgpr) + end.div_ceil(program.wave.lanes().into());
    check_lowering(program, instr, Opcode::v_writelane_b32, vgprs)
}

fn check_jump_to_epilog(instr: &Instruction) -> Verdict {
    let (&address, arguments) = instr.operands.split_first().ok_or("it needs an address")?;
    let kind = Kind::ClassOrConstant(RegClass::S2);
    require(kind.admits(address), format_args!("its address must be {kind}"))?;
    let names_registers = instr.definitions.iter().all(|result| {
        result.temp().is_none() && result.class().half().is_none() && result.reg != Some(Reg::VCC)
    });
    require(names_registers, "its results are the epilog's registers, as in `v1: %0:v[0]`")?;
    check_moves(&instr.definitions, arguments)
}
