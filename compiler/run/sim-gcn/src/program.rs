//! An executable, decoded once, with what each instruction reads and writes worked out in advance.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use core_listing::Line;
use core_pipeline::executable::gcn::Config;
use core_pipeline::{Executable, Hardware, Part, Stage};
use core_source::Diagnostic;
use gcn_isa::hazard::{Access, RuleSet};
use gcn_isa::{
    Action, Chip, Class, Flags, Format, Instruction, Opcode, OpcodeInfo, Operand, RegisterSet, Type,
};
use itertools::Itertools;
use sim::Work;

use crate::core::Unit;
use crate::watchlist::rules_at_risk;

pub struct Program {
    pub config: Config,
    pub parts: Vec<Part>,
    pub chip: &'static Chip,
    pub wave_size: usize,
    pub executable: Arc<Executable>,
    /// Where its code starts in the driver's memory.
    pub address: u32,
    /// In order. Words that are no instruction, such as constant data, have none.
    pub ops: Vec<Op>,
    /// The waits and hazards that it could get wrong.
    pub rules: RuleSet,
}

/// One instruction, ready to run.
pub struct Op {
    pub instruction: Instruction,
    /// The second half, if the instruction is the first of a VOPD pair.
    pub partner: Option<Box<Instruction>>,
    pub info: &'static OpcodeInfo,
    /// Its first byte in the code, and that of whatever follows.
    pub offset: u32,
    pub end: u32,
    /// The next in the list starts at `end`. The list leaves out words that are no instruction.
    pub has_successor: bool,
    /// For a branch, the index of the instruction that it goes to, if one starts there.
    pub target: Option<usize>,
    pub unit: Unit,
    pub access: Access,
    /// It works on the lanes that exec names.
    pub per_lane: bool,
    /// What each lane costs of the step budget; see [`Work::sixteenths`].
    pub sixteenths: u8,
}

impl Program {
    pub fn new(executable: &Executable, address: u32) -> sim::Result<Program> {
        let target = executable.target;
        let (Hardware::Gcn(config), Some(chip)) = (&executable.hardware, Chip::of(target)) else {
            return Err(sim::objection(format!("{target} is no GCN or RDNA chip")));
        };
        let wave_size = executable.wave_size;
        let has_wave_size = wave_size == 64 || wave_size == 32 && chip.has_wave32;
        if !has_wave_size {
            return Err(sim::objection(format!("{target} has no waves of {wave_size} lanes")));
        }

        let code = &executable.code;
        let mut ops = Vec::new();
        for item in gcn_isa::disassemble(code, code.len(), chip, wave_size.into()).items {
            if let Some(instruction) = item.instruction {
                ops.push(Op::new(instruction, item.words, config, chip));
            } else if let Some(halves) = item.dual {
                let [x, y] = halves.map(|half| Op::new(half, item.words.clone(), config, chip));
                ops.push(x.paired_with(y, chip));
            }
        }
        link(&mut ops);
        let rules = rules_at_risk(&ops, chip, wave_size.into());
        Ok(Program {
            config: config.clone(),
            parts: executable.parts.clone(),
            chip,
            wave_size: wave_size.into(),
            executable: Arc::new(executable.clone()),
            address,
            ops,
            rules,
        })
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.parts.contains(&stage.into())
    }

    /// The index of the instruction that starts at byte `offset`.
    pub fn op_at(&self, offset: u32) -> Option<usize> {
        op_at(&self.ops, offset)
    }

    /// Such as `vert+tesc`.
    pub fn name(&self) -> String {
        self.parts.iter().join("+")
    }

    /// An error that says what this program did wrong.
    pub fn error(&self, what: impl Display) -> Diagnostic {
        sim::objection(format!("{}: {what}", self.name()))
    }

    /// Names an instruction in a message.
    pub fn describe(&self, op: &Op) -> String {
        let mut line = Line::default();
        match op.partner.as_deref() {
            Some(y) => {
                gcn_isa::print_dual(&[op.instruction.clone(), y.clone()], self.chip, &mut line)
            }
            None => gcn_isa::print(&op.instruction, self.chip, None, &mut line),
        }
        format!("`{}` ({}, byte {:#x})", line.text, self.name(), op.offset)
    }
}

fn op_at(ops: &[Op], offset: u32) -> Option<usize> {
    ops.binary_search_by_key(&offset, |op| op.offset).ok()
}

/// Finds where a wave can go from each instruction.
fn link(ops: &mut [Op]) {
    for index in 0..ops.len() {
        let end = ops[index].end;
        ops[index].has_successor = ops.get(index + 1).is_none_or(|next| next.offset == end);
        if ops[index].info.action == Action::Branch {
            let words = i32::from(ops[index].instruction.imm() as i16);
            ops[index].target = op_at(ops, end.wrapping_add_signed(4 * words));
        }
    }
}

impl Op {
    fn new(
        instruction: Instruction,
        words: Range<usize>,
        config: &Config,
        chip: &'static Chip,
    ) -> Op {
        let opcode = instruction.opcode;
        let info = opcode.info();
        let access = Access::of(&instruction, chip);
        let named = access.reads | access.writes;
        // Constant data may decode as anything, so a bad instruction is an error only if it is
        // reached.
        let unit = gcn_isa::check_operands(&instruction, chip)
            .map_err(str::to_owned)
            .and_then(|()| check_allocation(named, config, chip))
            .and_then(|()| Unit::of(&instruction, config.float_controls, chip))
            .unwrap_or_else(Unit::Illegal);
        let ignores_exec =
            matches!(opcode, Opcode::v_readlane_b32 | Opcode::v_writelane_b32 | Opcode::v_nop)
                || opcode.is_pseudo_scalar();
        Op {
            info,
            offset: 4 * words.start as u32,
            end: 4 * words.end as u32,
            has_successor: true,
            target: None,
            unit,
            access,
            per_lane: !info.format.is_salu() && info.format != Format::Smem && !ignores_exec,
            sixteenths: work_of(&instruction).sixteenths(),
            instruction,
            partner: None,
        }
    }

    fn paired_with(self, y: Op, chip: &Chip) -> Op {
        let legality = gcn_isa::dual::check(&self.instruction, &y.instruction, chip);
        let unit = match (legality, self.unit, y.unit) {
            (Err(obstacle), ..) => Unit::Illegal(format!("the halves are no pair: {obstacle}")),
            (_, Unit::Vector(x), Unit::Vector(y)) => Unit::Dual(Box::new([x, y])),
            // One of them is illegal by itself.
            (_, Unit::Vector(_), unit) | (_, unit, _) => unit,
        };
        Op {
            unit,
            access: self.access.paired_with(y.access),
            sixteenths: self.sixteenths + y.sixteenths,
            partner: Some(Box::new(y.instruction)),
            ..self
        }
    }

    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.instruction.opcode
    }

    #[inline]
    pub fn has(&self, flags: Flags) -> bool {
        self.info.flags.intersects(flags)
    }

    #[inline]
    pub fn src(&self, index: usize) -> Operand {
        self.instruction.srcs.get(index).copied().unwrap_or(Operand::Off)
    }

    #[inline]
    pub fn def(&self, index: usize) -> Operand {
        self.instruction.defs.get(index).copied().unwrap_or(Operand::Off)
    }
}

/// The numbers of an operand's registers within their file; none for a constant.
#[inline]
pub fn registers_of(operand: Operand) -> Range<usize> {
    match operand {
        Operand::Reg(reg, dwords) => reg.index()..reg.index() + usize::from(dwords),
        _ => 0..0,
    }
}

/// The first of them, or 0.
#[inline]
pub fn first_register(operand: Operand) -> usize {
    registers_of(operand).start
}

fn work_of(instruction: &Instruction) -> Work {
    let info = instruction.opcode.info();
    match info.class {
        Class::Transcendental => Work::Slow,
        _ if info.format == Format::Mimg || info.class == Class::Matrix => Work::Texture,
        Class::Vmem | Class::Lds => {
            let vectors =
                instruction.defs.iter().chain(&instruction.srcs).filter(|it| it.is_vgpr());
            let widest = vectors.map(|operand| operand.range().len() as u8).max().unwrap_or(1);
            // An atomic both loads and stores.
            let accesses = if matches!(info.action, Action::Atomic(_)) { 2 } else { 1 };
            Work::Memory { dwords: accesses * widest }
        }
        _ if info.srcs.iter().chain(info.defs).any(|ty| matches!(ty, Type::F16 | Type::PkF16)) => {
            Work::Slow
        }
        _ => Work::Plain,
    }
}

/// Whether the registers that an instruction names are among those that its wave was given.
fn check_allocation(
    named: RegisterSet,
    config: &Config,
    chip: &'static Chip,
) -> Result<(), String> {
    let sgprs = if chip.gives_waves_all_sgprs { u32::MAX } else { config.sgprs };
    for reg in named.iter() {
        let number = reg.index() as u32;
        // vcc, m0 and exec, which have the numbers after the SGPRs, are always there.
        let is_given = if reg.is_vgpr() {
            number < config.vgprs
        } else {
            number < sgprs || reg.0 >= chip.sgpr_limit
        };
        if !is_given {
            return Err(format!("{reg} is not among the wave's registers"));
        }
    }
    Ok(())
}
