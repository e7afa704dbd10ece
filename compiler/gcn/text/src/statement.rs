//! One line of a block, as in `v1: %7:v[0] = v_add_f32 %3:v[1], -%4:s[2] clamp`.

use std::sync::LazyLock;

use aco::reading::is_available;
use aco::{Attributes, Barrier, BlockId, Combine, Instruction, Op, Pseudo, Reduction, ScanKind};
use core_scan::{Result, Scanner, suggest};
use core_source::{Diagnostic, Span};
use gcn_isa::{Chip, Opcode};
use rustc_hash::FxHashMap;

use crate::operands::{self, WrittenOperand, WrittenResult};
use crate::{MAX_OPERANDS, modifiers};

/// An instruction whose operands have yet to find their classes.
pub struct Statement {
    /// All of it but its id, its results and its operands.
    pub instr: Instruction,
    pub results: Vec<WrittenResult>,
    pub operands: Vec<WrittenOperand>,
    /// Where a branch pseudo-instruction goes, as it is written.
    pub targets: Vec<BlockId>,
    pub span: Span,
}

/// Every pseudo-instruction. The modifiers fill in those that have parameters.
fn pseudos() -> impl Iterator<Item = Pseudo> {
    use Pseudo::*;
    // Without bits, it is known to lack its `op:`.
    let reduce = |kind| Reduce(Reduction { combine: Combine::IAdd, bits: 0, kind });
    let control = [Start, LogicalStart, LogicalEnd, Branch, BranchIfZero, ExitEarly, JumpToEpilog];
    let copies = [Phi, BooleanPhi, LinearPhi, Copy, CreateVector, SplitVector, Pack];
    let lanes = [Discard, Demote, IsHelper, Bpermute, Interpolate];
    let memory = [Barrier(self::Barrier::default()), ConstantAddress, InitScratch, Spill, Reload];
    let scans = [ScanKind::Cluster(0), ScanKind::Inclusive, ScanKind::Exclusive].map(reduce);
    control.into_iter().chain(copies).chain(lanes).chain(memory).chain(scans)
}

/// By ACO's names.
static OPS: LazyLock<FxHashMap<&str, Op>> =
    LazyLock::new(|| all_ops().map(|op| (op.name(), op)).collect());

fn all_ops() -> impl Iterator<Item = Op> {
    Opcode::ALL.iter().copied().map(Op::from).chain(pseudos().map(Op::from))
}

pub fn read(line: &mut Scanner, chip: &Chip) -> Result<Statement> {
    let start = line.position();
    let mut attributes = Attributes::empty();
    let mut results = Vec::new();
    if operands::is_at_class(line) || line.is_at("%") {
        results = list(line, |line| operands::result(line, &mut attributes, chip))?;
        line.expect("=")?;
    }
    let mut instr = Instruction::new(op(line, chip)?, &[]).with(attributes);

    let mut operands = Vec::new();
    let mut targets = Vec::new();
    if instr.is_pseudo_branch() {
        if instr.is(Pseudo::BranchIfZero) {
            operands.push(operands::operand(line, chip)?);
            line.eat(",");
        }
        targets = operands::labels(line)?;
    } else if operands::is_at_operand(line) {
        operands = list(line, |line| operands::operand(line, chip))?;
    }
    modifiers::read(line, &mut instr)?;
    add_signs(&mut instr, &operands)?;
    Ok(Statement { instr, results, operands, targets, span: line.span_from(start) })
}

/// Takes the chip's own mnemonic for an opcode too.
fn op(line: &mut Scanner, chip: &Chip) -> Result<Op> {
    let start = line.position();
    let name = line.word("an opcode")?;
    let by_mnemonic = || Opcode::ALL.iter().copied().find(|opcode| opcode.mnemonic(chip) == name);
    match OPS.get(name).copied().or_else(|| by_mnemonic().map(Op::from)) {
        Some(Op::Machine(opcode)) if !is_available(chip, opcode) => {
            Err(line.error_from(start, format!("{} has no `{name}`", chip.name)))
        }
        Some(op) => Ok(op),
        None => {
            let error =
                line.error_from(start, format!("`{}` is no opcode", line.quote_from(start)));
            Err(suggest(error, name, all_ops().map(Op::name)))
        }
    }
}

/// One item or more, with commas between them.
fn list<T>(line: &mut Scanner, mut item: impl FnMut(&mut Scanner) -> Result<T>) -> Result<Vec<T>> {
    let start = line.position();
    let mut items = vec![item(line)?];
    while line.eat(",") {
        if items.len() == MAX_OPERANDS {
            let message = format!("the list is over the limit of {MAX_OPERANDS} items");
            return Err(line.error_from(start, message));
        }
        items.push(item(line)?);
    }
    Ok(items)
}

/// Negations and absolute values are written at the operands, but kept in the fields.
fn add_signs(instr: &mut Instruction, operands: &[WrittenOperand]) -> Result {
    let valu_opcode = instr.opcode().filter(|opcode| opcode.info().format.is_valu());
    let signed_operands = valu_opcode.map_or(0, |opcode| opcode.info().srcs.len());
    for (index, operand) in operands.iter().enumerate() {
        if !operand.is_negated && !operand.is_absolute {
            continue;
        }
        if index >= signed_operands {
            let message = "only the sources of vector arithmetic take `-` and `|`";
            return Err(Diagnostic::error(message).at(operand.span));
        }
        let mut valu = instr.valu();
        valu.neg |= u8::from(operand.is_negated) << index;
        valu.abs |= u8::from(operand.is_absolute) << index;
        instr.set_valu(valu);
    }
    Ok(())
}
