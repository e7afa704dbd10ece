//! Splits a function into its basic blocks.

use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::module::{Id, Inst};

pub struct Block<'a> {
    /// The instructions between the label and the merge declaration or terminator.
    pub body: &'a [Inst<'a>],
    /// The `OpSelectionMerge` or `OpLoopMerge` of a block that heads a construct.
    pub merge: Option<&'a Inst<'a>>,
    pub terminator: &'a Inst<'a>,
}

/// A function's blocks, by their labels.
pub type Blocks<'a> = FxHashMap<Id, Block<'a>>;

impl Block<'_> {
    pub fn only_branches_to(&self, label: Id) -> bool {
        self.body.iter().all(|inst| matches!(inst.op, Op::Line | Op::NoLine))
            && self.terminator.op == Op::Branch
            && self.terminator.arg(0) == label
    }
}

/// Also gives the label of the entry block. `function` starts with its `OpFunction`.
pub fn split_blocks<'a>(function: &'a [Inst<'a>]) -> Result<(Blocks<'a>, Id)> {
    let mut blocks = Blocks::default();
    let mut entry = None;
    // The positions of the current block's label and of its merge declaration.
    let mut label_at = None;
    let mut merge_at = None;
    for (index, inst) in function.iter().enumerate() {
        match inst.op {
            Op::Label => {
                label_at = Some(index);
                merge_at = None;
            }
            Op::SelectionMerge | Op::LoopMerge => merge_at = Some(index),
            op if is_block_terminator(op) => {
                let Some(start) = label_at.take() else {
                    return Err(inst.error(format!("{} is in no block", inst.name())));
                };
                let label = function[start].result;
                let body = &function[start + 1..merge_at.unwrap_or(index)];
                let merge = merge_at.map(|at| &function[at]);
                blocks.insert(label, Block { body, merge, terminator: inst });
                entry.get_or_insert(label);
            }
            _ => {}
        }
    }
    let entry = entry.ok_or_else(|| function[0].error("a function has no body"))?;
    Ok((blocks, entry))
}
