//! A program: what one hardware stage runs.

use std::ops::{Index, IndexMut};

use core_listing::decision::{Action, Decision};
use core_listing::{InstrId, Trace};
use core_pipeline::executable::gcn::{Arg, Config, HwStage};
use core_pipeline::{Part, RegisterBudget, Target};
use cranelift_entity::{EntityRef, Keys, PrimaryMap};
use gcn_isa::{Chip, Reg};

use super::{Block, BlockId, BlockMap, Cfg, Demand, Instruction, Temp, Temps, Wave};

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

/// Figures that only the pass that causes them knows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub demand_before_scheduling: Demand,
    /// The peak that the allocator was given.
    pub demand: Demand,
    pub spilled: Demand,
    /// The moves that parallel copies were lowered to.
    pub copies: u32,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub target: Target,
    pub chip: &'static Chip,
    pub wave: Wave,
    /// The stages of the pipeline that it runs.
    pub parts: Vec<Part>,
    /// The launch. Selection sets `scratch_bytes` to what its own arrays need, and spilling adds to
    /// it.
    pub config: Config,
    /// Some instruction that may round differently must still get infinities, NaN or the sign of
    /// zero right.
    pub preserves_special_floats: bool,
    /// The most invocations in a workgroup. Waves of a larger one meet at barriers and share a
    /// compute unit.
    pub workgroup_size: u32,
    /// Bytes that follow the code; see
    /// [`Builder::constant_address`](crate::Builder::constant_address).
    pub constant_data: Vec<u8>,
    /// In the order of the machine code.
    pub blocks: PrimaryMap<BlockId, Block>,
    pub temps: Temps,
    /// Hands out instruction ids, and remembers where each comes from.
    pub trace: Trace,
    pub phase: Phase,
    /// The VGPRs that the allocator could choose from. The reserved ones lie above them.
    pub offered_vgprs: u16,
    /// VGPRs that are kept from the allocator, because their inactive lanes are written too.
    pub reserved_vgprs: u16,
    /// The first of those that holds spilled SGPRs.
    pub first_spill_vgpr: u16,
    pub statistics: Statistics,
    pub budget: RegisterBudget,
    /// What spilling and allocation have done to make the values fit, and why.
    pub decisions: Vec<Decision>,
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
            blocks: PrimaryMap::new(),
            temps: Temps::default(),
            trace,
            phase: Phase::Selected,
            offered_vgprs: 0,
            reserved_vgprs: 0,
            preserves_special_floats: false,
            first_spill_vgpr: 0,
            statistics: Statistics::default(),
            budget: RegisterBudget::default(),
            decisions: Vec::new(),
        }
    }

    /// Records that the instructions from the id `first` on were added to do this with `temp`.
    pub fn note_decision(&mut self, temp: Temp, at: InstrId, first: InstrId, action: Action) {
        self.decisions.push(Decision {
            value: temp.id().as_u32(),
            file: crate::passes::spill::file_of(temp.is_vgpr()),
            size: temp.size() as u32,
            at,
            code: first..self.trace.next_id(),
            action,
        });
    }

    /// An extra program lists the stage that it serves after itself, but that stage is not in it.
    pub fn executable_parts(&self) -> Vec<Part> {
        match self.parts.first() {
            Some(Part::Stage(_)) | None => self.parts.clone(),
            Some(&extra) => vec![extra],
        }
    }

    /// Whether the wave comes to it by a jump from another program.
    pub fn is_epilog(&self) -> bool {
        matches!(self.config.stage, HwStage::HullEpilog | HwStage::PixelEpilog)
    }

    /// Whether a workgroup is more than one wave, so that its barriers have someone to wait for.
    pub fn has_several_waves(&self) -> bool {
        self.workgroup_size > self.wave.lanes()
    }

    pub fn block_ids(&self) -> Keys<BlockId> {
        self.blocks.keys()
    }

    /// The id after that of the last block.
    pub fn end(&self) -> BlockId {
        self.blocks.next_key()
    }

    /// A table that has `initial` for every block.
    pub fn block_map<V: Clone>(&self, initial: V) -> BlockMap<V> {
        let mut map = BlockMap::with_default(initial);
        map.resize(self.blocks.len());
        map
    }

    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }

    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks.values_mut().flat_map(|block| &mut block.instructions)
    }

    pub fn instruction_count(&self) -> usize {
        self.blocks.values().map(|block| block.instructions.len()).sum()
    }

    pub fn add_edge(&mut self, cfg: Cfg, from: BlockId, to: BlockId) {
        match cfg {
            Cfg::Logical => {
                self[from].logical_succs.push(to);
                self[to].logical_preds.push(from);
            }
            Cfg::Linear => {
                self[from].linear_succs.push(to);
                self[to].linear_preds.push(from);
            }
        }
    }

    /// Derives the linear graph from the machine's branches. The logical one stays, for listings to
    /// show.
    pub(crate) fn rebuild_linear_cfg(&mut self) {
        for block in self.blocks.values_mut() {
            block.linear_preds.clear();
            block.linear_succs.clear();
        }
        let mut succs = Vec::new();
        for block in self.block_ids() {
            if self.is_bypassed(block) {
                continue;
            }
            if self[block].falls_through() && block.next() < self.end() {
                succs.push(block.next());
            }
            succs.extend(self[block].instructions.iter().filter_map(Instruction::target));
            succs.dedup();
            for succ in succs.drain(..) {
                self.add_edge(Cfg::Linear, block, succ);
            }
        }
    }

    /// Whether the block is empty and every jump goes past it. Blocks are never deleted, so that
    /// the others keep their numbers.
    pub(crate) fn is_bypassed(&self, id: BlockId) -> bool {
        self.phase == Phase::Machine
            && id != BlockId::ENTRY
            && self[id].instructions.is_empty()
            && self[id].linear_preds.is_empty()
    }

    /// The blocks of the loop that starts at `header`, which are always consecutive.
    pub fn loop_blocks(&self, header: BlockId) -> &[Block] {
        let depth = self[header].loop_depth;
        let onward = &self.blocks.as_values_slice()[header.index()..];
        let length = onward.iter().take_while(|block| block.loop_depth >= depth).count();
        &onward[..length]
    }

    /// The block after the last of the loop that starts at `header`.
    pub fn loop_exit(&self, header: BlockId) -> BlockId {
        BlockId::new(header.index() + self.loop_blocks(header).len())
    }

    /// The temporary that holds a launch value. `p_startpgm` defines them in the order of
    /// `config.args`.
    pub fn argument(&self, arg: Arg) -> Option<Temp> {
        let index = self.config.args.iter().position(|argument| argument.arg == arg)?;
        let start = self.blocks.get(BlockId::ENTRY)?.instructions.first()?;
        start.definitions.get(index)?.temp()
    }

    /// Reserves a VGPR. They count down from v255 until lowering moves them next to those that
    /// the allocator had.
    pub fn reserved_vgpr(&mut self, index: u16) -> Reg {
        self.reserved_vgprs = self.reserved_vgprs.max(index + 1);
        Reg::vgpr(self.chip.vgpr_limit - 1 - index)
    }
}

impl Index<BlockId> for Program {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id]
    }
}

impl IndexMut<BlockId> for Program {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id]
    }
}
