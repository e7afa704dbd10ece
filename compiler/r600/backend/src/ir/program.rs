//! Blocks, and the structured control flow between them.
//!
//! A program is a flat list of blocks with no jump targets. How each block ends says what comes
//! next, as the hardware's control-flow instructions will:
//!
//! ```text
//! if (c) { a } else { b }     [c: If] [a: Else] [b: Merge]
//! loop { a; if (c) break; }   [Loop] [a c: If] [Break] [Merge] [Repeat]
//! ```

use core_listing::decision::Decision;
use core_listing::{InstrId, Listing};
use core_pipeline::Part;
use core_pipeline::executable::r600::Config;
use core_session::{Ir, IrKind};
use cranelift_entity::SecondaryMap;
use r600_isa::{Chip, Kcache};
use smallvec::SmallVec;

use super::{Class, Instr, Reg, Registers};

/// The lanes of a wave, on all these chips.
pub const WAVE_SIZE: u8 = 64;

/// What follows a block. `If`, `Else` and `Merge` nest like brackets, and so do `Loop` and
/// `Repeat`.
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
    /// Once scheduled: the kind of clause, the block that it was made from, and its constant
    /// windows.
    pub class: Option<Class>,
    pub old_id: Option<u32>,
    pub kcache: [Kcache; 4],
}

impl Block {
    /// The ALU groups. Any other instruction, and each one before scheduling, is a group by itself.
    pub fn groups(&self) -> impl Iterator<Item = &[Instr]> {
        self.instrs.chunk_by(|_, next| next.continues_group())
    }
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
    /// How many registers are kept in scratch memory.
    pub spills: u32,
    /// The GPRs that it may use: all that the chip has, or the user's budget.
    pub gpr_limit: u8,
    /// What spilling has done, and why.
    pub decisions: Vec<Decision>,
}

impl Program {
    pub fn instrs(&self) -> impl DoubleEndedIterator<Item = &Instr> {
        self.blocks.iter().flat_map(|block| &block.instrs)
    }

    pub fn instrs_mut(&mut self) -> impl Iterator<Item = &mut Instr> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instrs)
    }

    /// How many sources name each register.
    pub fn read_counts(&self) -> SecondaryMap<Reg, u32> {
        let mut counts = self.regs.new_map();
        for reg in self.instrs().flat_map(Instr::read) {
            counts[reg] += 1;
        }
        counts
    }

    /// For each register, whether it has one value for good: it is written once, and is in no
    /// array.
    pub fn single_assignments(&self) -> SecondaryMap<Reg, bool> {
        let mut is_written = self.regs.new_map::<bool>();
        let mut is_single = self.regs.new_map();
        for reg in self.instrs().flat_map(Instr::written) {
            is_single[reg] = !is_written[reg] && !self.regs[reg].indexed;
            is_written[reg] = true;
        }
        is_single
    }

    /// For each block, the places in `blocks` of those from which a lane can come.
    pub fn predecessors(&self) -> Vec<SmallVec<[usize; 2]>> {
        struct OpenLoop {
            header: usize,
            breaks: Vec<usize>,
        }

        // The extra entry takes the edges that leave the last block.
        let mut preds = vec![SmallVec::new(); self.blocks.len() + 1];
        // For each open `if`, the block from which lanes skip its current side.
        let mut skipping = Vec::new();
        let mut loops = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            let next = index + 1;
            match block.end {
                End::Next => {}
                End::If => skipping.push(index),
                End::Else => {
                    preds[next].extend(skipping.pop());
                    skipping.push(index);
                }
                End::Merge => preds[next].extend(skipping.pop()),
                End::Loop => loops.push(OpenLoop { header: next, breaks: Vec::new() }),
                End::Break => {
                    if let Some(innermost) = loops.last_mut() {
                        innermost.breaks.push(index);
                    }
                }
                End::Continue => {
                    if let Some(innermost) = loops.last() {
                        preds[innermost.header].push(index);
                    }
                }
                End::Repeat => {
                    if let Some(closed) = loops.pop() {
                        preds[closed.header].push(index);
                        preds[next].extend(closed.breaks);
                    }
                }
            }
            let falls_through = matches!(block.end, End::Next | End::If | End::Merge | End::Loop);
            if falls_through {
                preds[next].push(index);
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
