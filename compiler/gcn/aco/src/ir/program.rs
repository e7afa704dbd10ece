//! A program: what one hardware stage runs.

use std::ops::{Index, IndexMut};

use core_listing::Trace;
use core_pipeline::executable::gcn::{Arg, Config, HwStage};
use core_pipeline::{Part, Target};
use gcn_isa::{Chip, Opcode, Reg};

use super::{Block, BlockId, Cfg, Definition, Demand, Instruction, Operand, RegClass, Temp};

/// How far compilation has come, which decides the invariants that hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// SSA, with logical phis of any class.
    Selected,
    /// Only VGPRs have logical phis.
    PhisLowered,
    /// Every operand has a register. A temporary keeps its name when a copy moves it.
    Allocated,
    /// Copies have replaced the phis.
    OutOfSsa,
    /// The graph is that of the machine's branches.
    Machine,
}

/// The number of lanes in a wave, and so the size of everything that has a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wave(pub u8);

impl Wave {
    pub fn lanes(self) -> u32 {
        self.0.into()
    }

    pub fn mask(self) -> RegClass {
        RegClass::sgprs(usize::from(self.0) / 32)
    }

    /// The mask with every bit set, or with none.
    pub fn constant(self, value: bool) -> Operand {
        Operand::signed(-i32::from(value), self.mask().size())
    }

    pub fn exec(self) -> Operand {
        Operand::register(Reg::EXEC, self.mask().size())
    }

    pub fn set_exec(self) -> Definition {
        Definition::register(Reg::EXEC, self.mask().size())
    }

    /// The form of a scalar `_b64` opcode that works on lane masks.
    pub fn op(self, wide: Opcode) -> Opcode {
        use Opcode::*;
        match wide {
            _ if self.0 == 64 => wide,
            s_mov_b64 => s_mov_b32,
            s_cselect_b64 => s_cselect_b32,
            s_and_b64 => s_and_b32,
            s_or_b64 => s_or_b32,
            s_xor_b64 => s_xor_b32,
            s_nand_b64 => s_nand_b32,
            s_nor_b64 => s_nor_b32,
            s_xnor_b64 => s_xnor_b32,
            s_andn2_b64 => s_andn2_b32,
            s_orn2_b64 => s_orn2_b32,
            s_not_b64 => s_not_b32,
            s_wqm_b64 => s_wqm_b32,
            s_lshl_b64 => s_lshl_b32,
            s_lshr_b64 => s_lshr_b32,
            s_bfm_b64 => s_bfm_b32,
            s_bcnt1_i32_b64 => s_bcnt1_i32_b32,
            s_ff1_i32_b64 => s_ff1_i32_b32,
            s_flbit_i32_b64 => s_flbit_i32_b32,
            s_bitcmp0_b64 => s_bitcmp0_b32,
            s_bitcmp1_b64 => s_bitcmp1_b32,
            s_cmp_eq_u64 => s_cmp_eq_u32,
            s_cmp_lg_u64 => s_cmp_lg_u32,
            s_and_saveexec_b64 => s_and_saveexec_b32,
            s_or_saveexec_b64 => s_or_saveexec_b32,
            other => other,
        }
    }
}

/// Hands out temporaries.
#[derive(Clone, Debug, Default)]
pub struct Temps {
    last: u32,
}

impl Temps {
    pub fn make(&mut self, class: RegClass) -> Temp {
        self.last += 1;
        Temp::new(self.last, class)
    }

    /// A definition of SCC.
    pub fn scc(&mut self) -> Definition {
        Definition::from(self.make(RegClass::S1)).fixed(Reg::SCC)
    }

    /// The length of a table with a row for each.
    pub fn count(&self) -> usize {
        self.last as usize + 1
    }
}

/// Figures that only the pass that causes them knows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub demand_before_scheduling: Demand,
    pub demand: Demand,
    pub spilled: Demand,
    pub copies: u32,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub target: Target,
    pub chip: &'static Chip,
    pub wave: Wave,
    pub parts: Vec<Part>,
    /// The launch. Selection sets `scratch_bytes` to what its own arrays need, and spilling adds to it.
    pub config: Config,
    /// The most invocations in a workgroup. Waves of a larger one meet at barriers and share a compute unit.
    pub workgroup_size: u32,
    /// Bytes that follow the code; see [`Builder::constant_address`](crate::Builder::constant_address).
    pub constant_data: Vec<u8>,
    pub blocks: Vec<Block>,
    pub temps: Temps,
    pub trace: Trace,
    pub phase: Phase,
    /// VGPRs that are kept from the allocator, because their inactive lanes are written too.
    pub reserved_vgprs: u16,
    /// The first of those that holds spilled SGPRs.
    pub first_spill_vgpr: u16,
    pub statistics: Statistics,
}

impl Program {
    /// A program with no blocks. `target` must be a GCN or RDNA chip.
    pub fn new(target: Target, wave_size: u8, parts: Vec<Part>, trace: Trace) -> Self {
        Self {
            target,
            chip: Chip::of(target).expect("the target is a GCN or RDNA chip"),
            wave: Wave(wave_size),
            parts,
            config: Config::default(),
            workgroup_size: wave_size.into(),
            constant_data: Vec::new(),
            blocks: Vec::new(),
            temps: Temps::default(),
            trace,
            phase: Phase::Selected,
            reserved_vgprs: 0,
            first_spill_vgpr: 0,
            statistics: Statistics::default(),
        }
    }

    /// An extra program lists the stage that it serves after itself, but that stage is not in it.
    pub fn executable_parts(&self) -> Vec<Part> {
        let is_extra = !matches!(self.parts.first(), Some(Part::Stage(_)));
        self.parts.iter().copied().take(if is_extra { 1 } else { usize::MAX }).collect()
    }

    /// Whether the wave comes to it by a jump from another program.
    pub fn is_epilog(&self) -> bool {
        matches!(self.config.stage, HwStage::HullEpilog | HwStage::PixelEpilog)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::new)
    }

    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instructions)
    }

    pub fn add_edge(&mut self, cfg: Cfg, from: BlockId, to: BlockId) {
        if cfg == Cfg::Linear {
            self[from].linear_succs.push(to);
            self[to].linear_preds.push(from);
        } else {
            self[from].logical_succs.push(to);
            self[to].logical_preds.push(from);
        }
    }

    /// The block after the last of the loop that starts at `header`.
    pub fn loop_exit(&self, header: BlockId) -> BlockId {
        let depth = self[header].loop_depth;
        let length = self.blocks[header.index()..]
            .iter()
            .take_while(|block| block.loop_depth >= depth)
            .count();
        BlockId::new(header.index() + length)
    }

    /// The temporary that holds a launch value.
    pub fn argument(&self, arg: Arg) -> Option<Temp> {
        let index = self.config.args.iter().position(|argument| argument.arg == arg)?;
        self.blocks.first()?.instructions.first()?.definitions.get(index)?.temp()
    }

    /// Reserves a VGPR. They count down from v255 until lowering moves them next to the allocated ones.
    pub fn reserved_vgpr(&mut self, index: u16) -> Reg {
        self.reserved_vgprs = self.reserved_vgprs.max(index + 1);
        Reg::vgpr(self.chip.vgpr_limit - 1 - index)
    }
}

impl Index<BlockId> for Program {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl IndexMut<BlockId> for Program {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }
}
