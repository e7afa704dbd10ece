//! Turns a function's blocks and merge declarations into a tree of ifs and loops.
//!
//! NIR can only break or continue the innermost loop. Every other early exit (out of a `switch`, to a continue block
//! that does some work, to the next case) goes forward: the code that it skips moves to the other side of the `if`
//! where it can, and is otherwise guarded by a flag named after the exit's target.

mod switch;

use std::ops::Range;

use core_source::Diagnostic;
use nir::Hint;
use rspirv::spirv::{LoopControl, Op, SelectionControl};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::module::{Id, Inst, Module};

pub const MAX_NESTING: usize = 128;
/// With more early exits than this in a row, guards follow one another instead of nesting.
const MAX_NESTED_GUARDS: usize = 8;

pub struct Block<'a> {
    /// The instructions between the label and the merge declaration or terminator.
    pub body: Range<usize>,
    pub merge: Option<&'a Inst<'a>>,
    pub terminator: &'a Inst<'a>,
}

pub type Blocks<'a> = FxHashMap<Id, Block<'a>>;

pub enum Condition {
    Value(Id),
    /// No exit to any of these labels is under way.
    NotExiting(Vec<Id>),
    /// The selector is one of the literals (or none of them), or the case before falls through to the label.
    Case {
        selector: Id,
        literals: Vec<u64>,
        negated: bool,
        label: Id,
    },
}

pub enum Statement<'a> {
    Block(Id),
    If {
        condition: Condition,
        sides: [Vec<Statement<'a>>; 2],
        hint: Hint,
        branch: &'a Inst<'a>,
    },
    Loop {
        body: Vec<Statement<'a>>,
        hint: Hint,
        merge: &'a Inst<'a>,
    },
    Break(&'a Inst<'a>),
    Continue(&'a Inst<'a>),
    /// A return, a kill or `OpUnreachable`.
    Leave(&'a Inst<'a>),
    /// An exit to this label starts or has arrived.
    SetFlag(Id, bool),
}

pub struct Tree<'a> {
    pub body: Vec<Statement<'a>>,
    /// The labels whose flag some condition reads. Other flags need not exist.
    pub flags: FxHashSet<Id>,
}

#[derive(Default)]
struct Sequence<'a> {
    statements: Vec<Statement<'a>>,
    /// The labels that control may be heading for when it runs off the end.
    exits: Vec<Id>,
}

/// The constructs that are open inside the innermost loop.
#[derive(Default)]
struct Frame {
    header: Id,
    loop_merge: Id,
    /// The loop's continue block, if it does nothing.
    idle_continue: Id,
    breaks: bool,
    /// How many open constructs end at each label.
    forward: FxHashMap<Id, u32>,
}

struct Structurizer<'m, 'a> {
    module: &'m Module<'a>,
    blocks: &'m Blocks<'a>,
    visited: FxHashSet<Id>,
    flags: FxHashSet<Id>,
    frame: Frame,
    depth: usize,
}

/// Splits the function that starts at instruction `first` into blocks; also gives the first block's label.
pub fn split_blocks<'a>(module: &'a Module, first: usize) -> Result<(Blocks<'a>, Id)> {
    let (mut blocks, mut entry, mut open, mut merge) = (Blocks::default(), None, None, None);
    for (index, inst) in module.insts.iter().enumerate().skip(first) {
        match inst.op {
            Op::FunctionEnd => break,
            Op::Label => (open, merge) = (Some((inst.result, index + 1)), None),
            Op::SelectionMerge | Op::LoopMerge => merge = Some((inst, index)),
            op if rspirv::grammar::reflect::is_block_terminator(op) => {
                let (label, start) = open
                    .take()
                    .ok_or_else(|| inst.error(format!("{} is in no block", inst.name())))?;
                let body = start..merge.map_or(index, |(_, end)| end);
                blocks.insert(
                    label,
                    Block { body, merge: merge.map(|(inst, _)| inst), terminator: inst },
                );
                entry.get_or_insert(label);
            }
            _ => {}
        }
    }
    Ok((blocks, entry.ok_or_else(|| module.insts[first].error("a function has no body"))?))
}

pub fn structurize<'a>(module: &Module<'a>, blocks: &Blocks<'a>, entry: Id) -> Result<Tree<'a>> {
    let (visited, flags) = Default::default();
    let mut structurizer =
        Structurizer { module, blocks, visited, flags, frame: Frame::default(), depth: 0 };
    let body = structurizer.sequence(entry, 0, None)?.statements;
    Ok(Tree { body, flags: structurizer.flags })
}

fn add_exits(exits: &mut Vec<Id>, more: &[Id]) {
    for &label in more {
        if !exits.contains(&label) {
            exits.push(label);
        }
    }
}

/// A stretch of a sequence, which ends in a construct that may exit early.
struct Segment<'a> {
    statements: Vec<Statement<'a>>,
    exits: Vec<Id>,
    /// The side of the closing `if` that control takes exactly when it does not exit.
    open_side: Option<usize>,
    branch: &'a Inst<'a>,
}

/// What one block, with the construct that it heads, adds to a sequence.
#[derive(Default)]
struct Step {
    next: Option<Id>,
    exits: Vec<Id>,
    open_side: Option<usize>,
}

impl<'m, 'a> Structurizer<'m, 'a> {
    fn block(&self, label: Id) -> Result<&'m Block<'a>> {
        self.blocks
            .get(&label)
            .ok_or_else(|| Diagnostic::error(format!("%{label} is no block of this function")))
    }

    fn is_target(&self, label: Id) -> bool {
        label == self.frame.loop_merge
            || self.frame.forward.get(&label).is_some_and(|&count| count > 0)
    }

    fn with_targets<T>(
        &mut self,
        labels: &[Id],
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        labels.iter().for_each(|&label| *self.frame.forward.entry(label).or_default() += 1);
        let result = inside(self)?;
        labels.iter().for_each(|&label| *self.frame.forward.entry(label).or_default() -= 1);
        Ok(result)
    }

    /// Follows control from `label` until it reaches the end of an open construct; `end` is the innermost one's.
    /// `branch` leads to the label; without it, the label's own block is entered whatever it is.
    fn sequence(
        &mut self,
        mut label: Id,
        end: Id,
        mut branch: Option<&'a Inst<'a>>,
    ) -> Result<Sequence<'a>> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let message = format!("control flow is nested deeper than the limit of {MAX_NESTING}");
            return Err(self.block(label)?.terminator.error(message));
        }
        let (mut segments, mut tail) = (Vec::new(), Sequence::default());
        loop {
            if let Some(branch) = branch.filter(|_| self.is_target(label)) {
                self.arrive(label, end, branch, &mut tail);
                break;
            }
            let terminator = self.block(label)?.terminator;
            let step = self.step(label, &mut tail.statements)?;
            let Some(next) = step.next else {
                tail.exits = step.exits;
                break;
            };
            if !step.exits.is_empty() {
                let statements = std::mem::take(&mut tail.statements);
                segments.push(Segment {
                    statements,
                    exits: step.exits,
                    open_side: step.open_side,
                    branch: terminator,
                });
            }
            (label, branch) = (next, Some(terminator));
        }
        self.depth -= 1;
        Ok(if segments.len() > MAX_NESTED_GUARDS {
            self.chain(segments, tail)
        } else {
            self.nest(segments, tail)
        })
    }

    fn arrive(&mut self, label: Id, end: Id, branch: &'a Inst<'a>, sequence: &mut Sequence<'a>) {
        if label == end {
            sequence.exits.push(label);
        } else if label == self.frame.loop_merge {
            self.frame.breaks = true;
            sequence.statements.push(Statement::Break(branch));
        } else if label == self.frame.idle_continue {
            sequence.statements.extend([Statement::Block(label), Statement::Continue(branch)]);
        } else {
            sequence.statements.push(Statement::SetFlag(label, true));
            sequence.exits.push(label);
        }
    }

    fn guard(
        &mut self,
        exits: &[Id],
        statements: Vec<Statement<'a>>,
        branch: &'a Inst<'a>,
    ) -> Option<Statement<'a>> {
        if statements.is_empty() {
            return None;
        }
        self.flags.extend(exits);
        let condition = Condition::NotExiting(exits.to_vec());
        Some(Statement::If { condition, sides: [statements, Vec::new()], hint: Hint::None, branch })
    }

    fn nest(&mut self, segments: Vec<Segment<'a>>, mut rest: Sequence<'a>) -> Sequence<'a> {
        for Segment { mut statements, exits, open_side, branch } in segments.into_iter().rev() {
            match (open_side, statements.last_mut()) {
                (Some(side), Some(Statement::If { sides, .. })) => {
                    sides[side].append(&mut rest.statements)
                }
                _ => statements.extend(self.guard(
                    &exits,
                    std::mem::take(&mut rest.statements),
                    branch,
                )),
            }
            rest.statements = statements;
            add_exits(&mut rest.exits, &exits);
        }
        rest
    }

    fn chain(&mut self, segments: Vec<Segment<'a>>, tail: Sequence<'a>) -> Sequence<'a> {
        let (mut whole, mut previous) = (Sequence::default(), None);
        let pieces = segments
            .into_iter()
            .map(|segment| (segment.statements, segment.exits, Some(segment.branch)));
        for (statements, exits, branch) in pieces.chain([(tail.statements, tail.exits, None)]) {
            match previous {
                Some(previous) => {
                    whole.statements.extend(self.guard(&whole.exits, statements, previous))
                }
                None => whole.statements = statements,
            }
            add_exits(&mut whole.exits, &exits);
            previous = branch;
        }
        whole
    }

    fn step(&mut self, label: Id, out: &mut Vec<Statement<'a>>) -> Result<Step> {
        let block = self.block(label)?;
        let heads_loop = block.merge.filter(|merge| merge.op == Op::LoopMerge);
        if let Some(merge) = heads_loop.filter(|_| label != self.frame.header) {
            return self.repeat(label, merge, out);
        }
        let branch = block.terminator;
        if !self.visited.insert(label) {
            return Err(branch.error(format!(
                "control flow is not structured: block %{label} is entered in two ways"
            )));
        }
        out.push(Statement::Block(label));
        let selection = block.merge.filter(|_| heads_loop.is_none());
        match branch.op {
            Op::Branch => Ok(Step { next: Some(branch.arg(0)), ..Step::default() }),
            Op::BranchConditional if branch.arg(1) == branch.arg(2) && selection.is_none() => {
                Ok(Step { next: Some(branch.arg(1)), ..Step::default() })
            }
            Op::BranchConditional => self.choose(branch, selection, out),
            Op::Switch => {
                let merge =
                    selection.ok_or_else(|| branch.error("OpSwitch has no OpSelectionMerge"))?;
                self.switch(branch, merge, out)
            }
            _ => {
                out.push(Statement::Leave(branch));
                Ok(Step::default())
            }
        }
    }

    fn choose(
        &mut self,
        branch: &'a Inst<'a>,
        merge: Option<&'a Inst<'a>>,
        out: &mut Vec<Statement<'a>>,
    ) -> Result<Step> {
        let targets = [branch.arg(1), branch.arg(2)];
        // Without a declared merge, one side leaves a construct and the other is the way on.
        let way_on = || targets.into_iter().find(|&target| !self.is_target(target)).unwrap_or(0);
        let end = merge.map_or_else(way_on, |merge| merge.arg(0));
        let [then, otherwise] = self.with_targets(&[end], |this| {
            let then = this.sequence(targets[0], end, Some(branch))?;
            Ok([then, this.sequence(targets[1], end, Some(branch))?])
        })?;
        let open_side = [(&then, &otherwise), (&otherwise, &then)]
            .iter()
            .position(|(open, other)| open.exits == [end] && !other.exits.contains(&end));
        let mut exits = then.exits;
        add_exits(&mut exits, &otherwise.exits);
        let sides = [then.statements, otherwise.statements];
        out.push(Statement::If {
            condition: Condition::Value(branch.arg(0)),
            sides,
            hint: branch_hint(merge),
            branch,
        });
        let step = self.close(end, exits, out);
        Ok(Step {
            open_side: open_side.filter(|_| matches!(out.last(), Some(Statement::If { .. }))),
            ..step
        })
    }

    /// Ends the construct whose merge is `end`. An exit that an inner construct made to it is now over.
    fn close(&mut self, end: Id, mut exits: Vec<Id>, out: &mut Vec<Statement<'a>>) -> Step {
        let next = exits.contains(&end).then_some(end);
        exits.retain(|&label| label != end);
        if self.flags.contains(&end) {
            out.push(Statement::SetFlag(end, false));
        }
        Step { next, exits, open_side: None }
    }

    fn repeat(
        &mut self,
        header: Id,
        merge: &'a Inst<'a>,
        out: &mut Vec<Statement<'a>>,
    ) -> Result<Step> {
        let (end, latch) = (merge.arg(0), merge.arg(1));
        let latch_block = self.block(latch)?;
        let is_idle = latch != header
            && self.module.insts[latch_block.body.clone()]
                .iter()
                .all(|inst| matches!(inst.op, Op::Line | Op::NoLine))
            && (latch_block.terminator.op, latch_block.terminator.arg(0)) == (Op::Branch, header);
        let idle_continue = if is_idle { latch } else { 0 };
        let frame = Frame { header, loop_merge: end, idle_continue, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, frame);
        let body = self.with_targets(&[header], |this| {
            let Sequence { mut statements, exits } =
                this.with_targets(&[latch], |t| t.sequence(header, latch, None))?;
            if this.close(latch, exits, &mut statements).next.is_some() && latch != header {
                statements.extend(this.sequence(latch, header, None)?.statements);
                this.close(header, Vec::new(), &mut statements);
            }
            Ok(statements)
        })?;
        let inner = std::mem::replace(&mut self.frame, outer);
        let control = LoopControl::from_bits_truncate(merge.arg(2));
        let hints =
            [(LoopControl::UNROLL, Hint::Unroll), (LoopControl::DONT_UNROLL, Hint::DontUnroll)];
        let hint = hints
            .into_iter()
            .find(|(bit, _)| control.contains(*bit))
            .map_or(Hint::None, |(_, hint)| hint);
        out.push(Statement::Loop { body, hint, merge });
        Ok(Step { next: inner.breaks.then_some(end), ..Step::default() })
    }
}

fn branch_hint(merge: Option<&Inst>) -> Hint {
    match merge.map(|merge| SelectionControl::from_bits_truncate(merge.arg(1))) {
        Some(SelectionControl::FLATTEN) => Hint::Flatten,
        Some(SelectionControl::DONT_FLATTEN) => Hint::DontFlatten,
        _ => Hint::None,
    }
}
