//! The operands and results of a machine instruction, by its row of the opcode table.
//!
//! The row lists those that the words name. The IR has some more after them: SCC, m0 and exec, and
//! the old value of a destination that is written only in part.

use aco::reading::Milestone;
use aco::{Definition, Instruction, Operand, Program, Value};
use gcn_isa::{Action, AtomicOp, Fields, Flags, Format, Image, Opcode, Reg, Type};

use super::{Verdict, check_period, require};

/// An image instruction's operands are its resource, its sampler, its data and then its address.
const IMAGE_DATA: usize = 2;
const MAX_IMAGE_ADDRESS_DWORDS: usize = 16;

pub fn check(program: &Program, instr: &Instruction, opcode: Opcode, now: Milestone) -> Verdict {
    check_result_count(program, instr, opcode)?;
    if instr.action() == Action::Branch {
        check_period(opcode.name(), now, Milestone::BranchesLowered, None)?;
        return check_branch(instr, opcode);
    }
    if matches!(opcode, Opcode::s_setpc_b64 | Opcode::s_swappc_b64) {
        check_period(opcode.name(), now, Milestone::Lowered, None)?;
    }
    let has_label = instr.operands.iter().any(|it| matches!(it.value, Value::Label(_)));
    require(!has_label, "only a branch takes a label")?;
    check_operand_count(instr, opcode)?;
    check_sizes(program, instr, opcode)?;

    let masks = &instr.operands[instr.own_operands().len()..];
    let is_mask = |mask: &Operand| mask.class() == program.wave.mask() && !mask.is_undefined();
    require(masks.iter().all(is_mask), "`switches_exec` needs two masks as the last operands")?;
    if let Some(tied) = instr.tied_operand() {
        let is_alike = instr.operands[tied].size() == instr.definitions[0].size();
        let number = tied + 1;
        require(is_alike, format_args!("operand {number} and the result must have the same size"))?;
    }
    Ok(())
}

fn count_of(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

/// Objects to an instruction that has `found` operands or results, unless it should.
pub fn check_count(instr: &Instruction, noun: &str, wanted: usize, found: usize) -> Verdict {
    if found == wanted {
        return Ok(());
    }
    Err(format!("{} has {}, not {found}", instr.op.name(), count_of(wanted, noun)))
}

/// The condition follows the label, so that liveness sees it.
fn check_branch(instr: &Instruction, opcode: Opcode) -> Verdict {
    use Opcode::*;
    require(instr.target().is_some(), "the first operand of a branch is a label")?;
    require(instr.fields == Fields::None, "the assembler works out a branch's distance")?;
    let (tested, name) = match opcode {
        s_cbranch_scc0 | s_cbranch_scc1 => (Reg::SCC, "scc"),
        s_cbranch_vccz | s_cbranch_vccnz => (Reg::VCC, "vcc"),
        s_cbranch_execz | s_cbranch_execnz => (Reg::EXEC, "exec"),
        _ => return check_count(instr, "operand", 1, instr.operands.len()),
    };
    let names_it = matches!(&instr.operands[..], [_, condition] if condition.reg == Some(tested));
    require(names_it, format_args!("{} takes a label and then `%0:{name}`", opcode.name()))
}

fn check_operand_count(instr: &Instruction, opcode: Opcode) -> Verdict {
    let info = opcode.info();
    let operands = instr.own_operands();
    let (listed, further) = operands.split_at(info.srcs.len().min(operands.len()));
    let reads_scc = listed.iter().any(|operand| operand.reg == Some(Reg::SCC));
    require(!reads_scc, "scc cannot be read here")?;

    let may_read_m0 =
        matches!(info.format, Format::Ds | Format::Exp) || opcode == Opcode::s_sendmsg;
    let hidden = if opcode.has(Flags::READS_SCC) {
        Some((Reg::SCC, "scc"))
    } else if opcode.has(Flags::READS_M0) || (may_read_m0 && !further.is_empty()) {
        Some((Reg::M0, "m0"))
    } else {
        None
    };
    let is_buffer_load = matches!(info.format, Format::Mubuf | Format::Mtbuf)
        && matches!(info.action, Action::Load(_));
    let may_keep_old_value = is_buffer_load || (opcode.has(Flags::MERGES) && info.format.is_valu());
    let further_count = match hidden {
        Some(_) => 1,
        // More addresses, and the arguments of an epilog.
        None if info.format == Format::Mimg || opcode == Opcode::s_setpc_b64 => further.len(),
        None if may_keep_old_value => further.len().min(1),
        None => 0,
    };
    check_count(instr, "operand", info.srcs.len() + further_count, operands.len())?;
    if let Some((reg, name)) = hidden {
        let is_there = further[0].reg == Some(reg) && further[0].size() == 1;
        require(is_there, format_args!("the last operand must be in {name}, as in `%5:{name}`"))?;
    }
    Ok(())
}

fn check_result_count(program: &Program, instr: &Instruction, opcode: Opcode) -> Verdict {
    let info = opcode.info();
    let results = &instr.definitions;
    let may_return_nothing = info.format.is_vmem() && matches!(info.action, Action::Atomic(_));
    let listed = if may_return_nothing && results.is_empty() { 0 } else { info.defs.len() };
    let lists_exec = info.format == Format::Vopc && program.chip.cmpx_writes_only_exec;

    let mut hidden = Vec::new();
    if opcode.has(Flags::WRITES_SCC) {
        hidden.push((Reg::SCC, "scc"));
    }
    if opcode.has(Flags::WRITES_EXEC) && !lists_exec {
        hidden.push((Reg::EXEC, "exec"));
    }
    check_count(instr, "result", listed + hidden.len(), results.len()).map_err(|problem| {
        let names: Vec<&str> = hidden.iter().map(|&(_, name)| name).collect();
        if names.is_empty() {
            problem
        } else {
            format!("{problem}: it writes {}", names.join(" and "))
        }
    })?;
    for (number, (result, (reg, name))) in (listed + 1..).zip(results[listed..].iter().zip(hidden))
    {
        require(result.reg == Some(reg), format_args!("result {number} must be in {name}"))?;
    }
    let is_scc = |result: &Definition| result.reg == Some(Reg::SCC);
    require(!results[..listed].iter().any(is_scc), "scc cannot be written here")
}

fn check_size(what: &str, index: usize, found: usize, wanted: usize) -> Verdict {
    let number = index + 1;
    require(
        found == wanted,
        format_args!("{what} {number} has {found} dwords, but must have {wanted}"),
    )
}

fn check_sizes(program: &Program, instr: &Instruction, opcode: Opcode) -> Verdict {
    let info = opcode.info();
    if let Fields::Image(image) = instr.fields {
        return check_image_sizes(program, instr, opcode, image);
    }
    let lanes = program.wave.lanes();
    for (index, (operand, &ty)) in instr.operands.iter().zip(info.srcs).enumerate() {
        let wanted = match (ty, info.format, index) {
            _ if operand.is_undefined() => continue,
            (Type::Any, Format::Global, 0) if instr.operands[1].is_undefined() => 2,
            (Type::Any, Format::Global, 1) => 2,
            (Type::Any, Format::Global | Format::Scratch | Format::Exp, _) => 1,
            (Type::Any, ..) => continue,
            _ => ty.dwords(lanes).into(),
        };
        check_size("operand", index, operand.size(), wanted)?;
    }

    let reports_residency = matches!(instr.fields, Fields::Buffer(buffer) if buffer.tfe);
    for (index, (result, &ty)) in instr.definitions.iter().zip(info.defs).enumerate() {
        // An atomic's result may be as long as its data, of which only the first part is written.
        let follows_data =
            matches!(info.action, Action::Atomic(_)) && instr.tied_operand().is_some();
        if ty != Type::Any && !follows_data {
            let wanted = usize::from(ty.dwords(lanes)) + usize::from(reports_residency);
            check_size("result", index, result.size(), wanted)?;
        }
    }
    Ok(())
}

fn check_image_sizes(
    program: &Program,
    instr: &Instruction,
    opcode: Opcode,
    image: Image,
) -> Verdict {
    let operands = instr.own_operands();
    let info = opcode.info();
    for (index, (descriptor, ty)) in operands[..IMAGE_DATA].iter().zip(info.srcs).enumerate() {
        if !descriptor.is_undefined() {
            check_size(
                "operand",
                index,
                descriptor.size(),
                ty.dwords(program.wave.lanes()).into(),
            )?;
        }
    }
    let address: usize = operands[IMAGE_DATA + 1..].iter().map(|part| part.size()).sum();
    require(address <= MAX_IMAGE_ADDRESS_DWORDS, "the address is too long")?;
    if opcode == Opcode::image_bvh64_intersect_ray {
        return Ok(());
    }
    let needed = image.address_dwords(opcode).into();
    require(
        address >= needed,
        format_args!("the address has {address} dwords, but needs {needed}"),
    )?;

    let wanted = image.data_dwords(opcode, program.chip).into();
    if instr.writes_memory() {
        require(!operands[IMAGE_DATA].is_undefined(), "it has no data to write")?;
        check_size("operand", IMAGE_DATA, operands[IMAGE_DATA].size(), wanted)?;
    }
    match instr.definitions.first() {
        Some(result) if info.action != Action::Atomic(AtomicOp::CompareSwap) => {
            check_size("result", 0, result.size(), wanted)
        }
        _ => Ok(()),
    }
}
