//! Blocks, and the structured control flow between them.

use core_listing::{InstrId, Listing};
use core_pipeline::Part;
use core_pipeline::executable::r600::Config;
use core_session::{Ir, IrKind};
use r600_isa::{Chip, Kcache};
use smallvec::SmallVec;

use super::{Class, Instr, Registers};

/// What follows a block. `If`, `Else` and `Merge` nest like brackets, and so do `Loop` and `Repeat`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End {
    #[default]
    Next,
    /// The block's last ALU group holds the `PRED_SET*` that decides.
    If,
    Else,
    /// Closes an `if`.
    Merge,
    Loop,
    /// Closes a loop.
    Repeat,
    Break,
    Continue,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub id: u32,
    pub instrs: Vec<Instr>,
    pub end: End,
    /// The statement that `end` comes from.
    pub end_id: InstrId,
    /// The loop that `end` starts leaves out helper lanes.
    pub skips_helpers: bool,
    /// Once scheduled: the kind of clause, the block that it was made from, and its constant windows.
    pub class: Option<Class>,
    pub old_id: Option<u32>,
    pub kcache: [Kcache; 4],
}

/// How far compilation has come, which decides what the validator expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Selected,
    VectorsFormed,
    Scheduled,
    Allocated,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub chip: &'static Chip,
    pub parts: Vec<Part>,
    pub phase: Phase,
    pub blocks: Vec<Block>,
    pub regs: Registers,
    /// Filled in as passes learn it.
    pub config: Config,
    pub spills: u32,
}

impl Program {
    pub fn instrs(&self) -> impl DoubleEndedIterator<Item = &Instr> {
        self.blocks.iter().flat_map(|block| &block.instrs)
    }

    pub fn instrs_mut(&mut self) -> impl Iterator<Item = &mut Instr> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instrs)
    }

    /// How many sources name each register.
    pub fn read_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.regs.count()];
        self.instrs().flat_map(Instr::read).for_each(|reg| counts[reg.index()] += 1);
        counts
    }

    /// For each register, whether it has one value for good: it is written once, and is in no array.
    pub fn single_assignments(&self) -> Vec<bool> {
        let mut writes = vec![0u32; self.regs.count()];
        self.instrs().flat_map(Instr::written).for_each(|reg| writes[reg.index()] += 1);
        self.regs.all().map(|reg| writes[reg.index()] == 1 && !self.regs[reg].indexed).collect()
    }

    /// For each block, the places in `blocks` of those from which a lane can come.
    pub fn predecessors(&self) -> Vec<SmallVec<[usize; 2]>> {
        let mut preds = vec![SmallVec::new(); self.blocks.len() + 1];
        // For each open `if`, the block that skips its current side; for each open loop, its header and breaks.
        let (mut skipping, mut loops) = (Vec::new(), Vec::<(usize, Vec<usize>)>::new());
        for (index, block) in self.blocks.iter().enumerate() {
            match block.end {
                End::Next => {}
                End::If => skipping.push(index),
                End::Else => {
                    preds[index + 1].extend(skipping.pop());
                    skipping.push(index);
                }
                End::Merge => preds[index + 1].extend(skipping.pop()),
                End::Loop => loops.push((index + 1, Vec::new())),
                End::Break => {
                    loops.last_mut().into_iter().for_each(|(_, breaks)| breaks.push(index))
                }
                End::Continue => {
                    loops.last().into_iter().for_each(|&(header, _)| preds[header].push(index))
                }
                End::Repeat => {
                    if let Some((header, breaks)) = loops.pop() {
                        preds[header].push(index);
                        preds[index + 1].extend(breaks);
                    }
                }
            }
            if matches!(block.end, End::Next | End::If | End::Merge | End::Loop) {
                preds[index + 1].push(index);
            }
        }
        preds.pop();
        preds
    }
}

impl Ir for Program {
    fn kind(&self) -> IrKind {
        IrKind::Clauses
    }

    fn parts(&self) -> Vec<Part> {
        self.parts.clone()
    }

    fn listing(&self) -> Listing {
        super::print::listing(self)
    }

    fn deferred_listing(&self) -> core_session::DeferredListing {
        let copy = self.clone();
        std::rc::Rc::new(move || Ir::listing(&copy))
    }

    fn validate(&self) -> Result<(), String> {
        super::validate::validate(self)
    }

    fn instruction_count(&self) -> usize {
        self.blocks.iter().map(|block| block.instrs.len()).sum()
    }
}
