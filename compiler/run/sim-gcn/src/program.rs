//! An executable, decoded once, with what each instruction reads and writes worked out in advance.

use core_listing::Line;
use core_pipeline::executable::gcn::Config;
use core_pipeline::{Executable, Hardware, Part, Stage};
use gcn_isa::hazard::{Access, RuleSet};
use gcn_isa::{
    Action, Chip, Class, Flags, Format, Instruction, Opcode, OpcodeInfo, Operand, Reg, RegisterSet,
    Type,
};
use sim::Work;

use crate::core::Unit;

pub struct Program {
    pub config: Config,
    pub parts: Vec<Part>,
    pub chip: &'static Chip,
    pub wave_size: usize,
    pub code: Vec<u8>,
    /// Where its code starts in the driver's memory.
    pub address: u32,
    /// In order. Words that are no instruction, such as constant data, have none.
    pub ops: Vec<Op>,
    /// The waits and hazards that it could get wrong.
    pub rules: RuleSet,
}

pub struct Op {
    pub instruction: Instruction,
    pub info: &'static OpcodeInfo,
    /// Its first byte in the code, and that of whatever follows.
    pub offset: u32,
    pub end: u32,
    /// What runs it, or why it must not run.
    pub unit: Result<Unit, String>,
    pub access: Access,
    /// It works on the lanes that exec names.
    pub per_lane: bool,
    pub work: Work,
}

impl Program {
    pub fn new(executable: &Executable, address: u32) -> sim::Result<Program> {
        let (Hardware::Gcn(config), Some(chip)) =
            (&executable.hardware, Chip::of(executable.target))
        else {
            return Err(sim::objection(format!("{} is no GCN or RDNA chip", executable.target)));
        };
        let wave_size = executable.wave_size;
        if wave_size != 64 && (wave_size != 32 || !chip.has_wave32) {
            return Err(sim::objection(format!(
                "{} has no waves of {wave_size} lanes",
                executable.target
            )));
        }
        let code = executable.code.clone();
        let decoded = gcn_isa::disassemble(&code, code.len(), chip, wave_size.into());
        let op =
            |item: gcn_isa::Decoded| Some(Op::new(item.instruction?, item.words, config, chip));
        let ops: Vec<Op> = decoded.items.into_iter().filter_map(op).collect();
        let kinds = ops.iter().map(|op| op.access.kind).collect();
        let rules = RuleSet::new(chip, wave_size.into(), kinds, |_| true);
        let parts = executable.parts.clone();
        Ok(Program {
            config: config.clone(),
            parts,
            chip,
            wave_size: wave_size.into(),
            code,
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
        self.ops.binary_search_by_key(&offset, |op| op.offset).ok()
    }

    /// Such as `vert+tesc`.
    pub fn name(&self) -> String {
        self.parts.iter().map(Part::to_string).collect::<Vec<_>>().join("+")
    }

    /// Names an instruction in a message.
    pub fn describe(&self, op: &Op) -> String {
        let mut line = Line::default();
        gcn_isa::print(&op.instruction, self.chip, None, &mut line);
        format!("`{}` ({}, byte {:#x})", line.text, self.name(), op.offset)
    }
}

impl Op {
    fn new(
        instruction: Instruction,
        words: std::ops::Range<usize>,
        config: &Config,
        chip: &'static Chip,
    ) -> Op {
        let (opcode, info) = (instruction.opcode, instruction.opcode.info());
        let access = Access::of(&instruction, chip);
        let named = access.reads | access.writes;
        let unit = gcn_isa::check_operands(&instruction, chip)
            .map_err(str::to_owned)
            .and_then(|()| check_allocation(named, config, chip))
            .and_then(|()| Unit::of(&instruction, chip));
        let ignores_exec =
            matches!(opcode, Opcode::v_readlane_b32 | Opcode::v_writelane_b32 | Opcode::v_nop);
        Op {
            info,
            offset: 4 * words.start as u32,
            end: 4 * words.end as u32,
            unit,
            access,
            per_lane: !info.format.is_salu() && info.format != Format::Smem && !ignores_exec,
            work: work_of(&instruction),
            instruction,
        }
    }

    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.instruction.opcode
    }

    #[inline]
    pub fn has(&self, flags: Flags) -> bool {
        self.info.flags.bits() & flags.bits() != 0
    }

    #[inline]
    pub fn src(&self, index: usize) -> Operand {
        self.instruction.srcs.get(index).map_or(Operand::Off, |&operand| operand)
    }

    #[inline]
    pub fn def(&self, index: usize) -> Operand {
        self.instruction.defs.get(index).map_or(Operand::Off, |&operand| operand)
    }
}

/// The first register of an operand within its file, and how many it has.
#[inline]
pub fn span(operand: Operand) -> (usize, usize) {
    match operand {
        Operand::Reg(reg, dwords) => (usize::from(reg.0 & 255), dwords.into()),
        _ => (0, 0),
    }
}

fn work_of(instruction: &Instruction) -> Work {
    let info = instruction.opcode.info();
    match info.class {
        Class::Transcendental => Work::Slow,
        _ if info.format == Format::Mimg => Work::Texture,
        Class::Vmem | Class::Lds => {
            let vectors =
                instruction.defs.iter().chain(&instruction.srcs).filter_map(
                    |operand| match *operand {
                        Operand::Reg(reg, dwords) if reg.is_vgpr() => Some(dwords),
                        _ => None,
                    },
                );
            // An atomic both loads and stores.
            let accesses = if matches!(info.action, Action::Atomic(_)) { 2 } else { 1 };
            Work::Memory { dwords: accesses * vectors.max().unwrap_or(1) }
        }
        _ if info.srcs.iter().chain(info.defs).any(|ty| matches!(ty, Type::F16 | Type::PkF16)) => {
            Work::Slow
        }
        _ => Work::Plain,
    }
}

/// RDNA gives every wave all the SGPRs.
fn check_allocation(
    named: RegisterSet,
    config: &Config,
    chip: &'static Chip,
) -> Result<(), String> {
    let sgprs = if chip.gives_waves_all_sgprs { u32::MAX } else { config.sgprs };
    let outside = |reg: &Reg| match reg.is_vgpr() {
        true => reg.index() as u32 >= config.vgprs,
        false => reg.0 < chip.sgpr_limit && u32::from(reg.0) >= sgprs,
    };
    named
        .iter()
        .find(outside)
        .map_or(Ok(()), |reg| Err(format!("{reg} is not among the wave's registers")))
}
