//! Turns a function's blocks and merge declarations into a tree of ifs and loops.
//!
//! SPIR-V's control flow is a graph, but a structured one. A block that starts a selection or a
//! loop (a *construct*) declares the *merge block*, where control goes on afterwards. A loop also
//! declares its *continue block*, which leads back to its header. So we can walk from the entry
//! block, and on meeting a header, translate what is inside until the walk reaches the merge block.
//!
//! The difficulty is early exits. NIR can only break or continue the innermost loop. Every other
//! early exit (out of a `switch`, to a continue block that does some work, to the next case) goes
//! forward, and must skip the code in between. That code moves to the other side of the `if` where
//! it can, and is otherwise guarded by a flag named after the exit's target:
//!
//! ```text
//! if a { goto end }                  if a { } else { rest }
//! rest                         =>
//! end:
//!
//! if a { if b { goto end } }         if a { if b { exit_to_end = true } }
//! rest                         =>    if !exit_to_end { rest }
//! end:                               exit_to_end = false
//! ```

mod blocks;
mod joins;
mod switch;

use core_source::Diagnostic;
use nir::Hint;
use rspirv::spirv::{LoopControl, Op, SelectionControl};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::module::{Id, Inst, Module, NO_ID};
use blocks::Block;
pub use blocks::{Blocks, split_blocks};

const MAX_NESTING: usize = 128;
/// With more early exits than this in a row, guards follow one another instead of nesting.
const MAX_NESTED_GUARDS: usize = 8;

pub enum Condition {
    Value(Id),
    /// No exit to any of these labels is under way.
    NotExiting(Vec<Id>),
    /// The selector is one of the literals (or none of them), or the case before falls through to
    /// the label.
    Case {
        selector: Id,
        literals: Vec<u64>,
        negated: bool,
        label: Id,
    },
}

/// A node of the tree. The instruction that it holds gives it its place in the source.
pub enum Statement<'a> {
    /// The instructions of a block, without its terminator.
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

/// A stretch of a sequence, which ends in a construct that may exit early.
struct Segment<'a> {
    sequence: Sequence<'a>,
    /// The side of the closing `if` that control takes exactly when it does not exit.
    open_side: Option<usize>,
    branch: &'a Inst<'a>,
}

/// Where control goes after one block and the construct that it heads.
#[derive(Default)]
struct Step {
    /// The next block of the same sequence, if control can get there.
    next: Option<Id>,
    /// The targets of early exits.
    exits: Vec<Id>,
    /// As in [`Segment`].
    open_side: Option<usize>,
}

/// The innermost loop, and the constructs that are open inside it. Outside any loop, the labels
/// are `NO_ID`.
#[derive(Default)]
struct Frame {
    header: Id,
    loop_merge: Id,
    /// The loop's continue block, if it does nothing.
    empty_continue: Id,
    /// A `break` has been seen, so the merge block can be reached.
    breaks: bool,
    /// How many open constructs end at each label.
    ends: FxHashMap<Id, u32>,
}

struct Structurizer<'m, 'a> {
    module: &'m Module<'a>,
    blocks: &'m Blocks<'a>,
    visited: FxHashSet<Id>,
    /// The undeclared constructs that have yet to be opened.
    joins: joins::Joins,
    /// As in [`Tree`].
    flags: FxHashSet<Id>,
    frame: Frame,
    depth: usize,
}

pub fn structurize<'a>(module: &Module<'a>, blocks: &Blocks<'a>, entry: Id) -> Result<Tree<'a>> {
    let mut structurizer = Structurizer {
        module,
        blocks,
        visited: FxHashSet::default(),
        joins: joins::find_joins(module, blocks, entry)?,
        flags: FxHashSet::default(),
        frame: Frame::default(),
        depth: 0,
    };
    let body = structurizer.sequence(entry, NO_ID, None)?.statements;
    Ok(Tree { body, flags: structurizer.flags })
}

fn add_exits(exits: &mut Vec<Id>, more: &[Id]) {
    for &label in more {
        if !exits.contains(&label) {
            exits.push(label);
        }
    }
}

impl<'m, 'a> Structurizer<'m, 'a> {
    fn block(&self, label: Id) -> Result<&'m Block<'a>> {
        self.blocks
            .get(&label)
            .ok_or_else(|| Diagnostic::error(format!("%{label} is no block of this function")))
    }

    /// Whether a branch to `label` leaves an open construct.
    fn is_end(&self, label: Id) -> bool {
        label == self.frame.loop_merge
            || self.frame.ends.get(&label).is_some_and(|&count| count > 0)
    }

    /// Runs `inside` within constructs that end at `labels`.
    fn with_ends<T>(
        &mut self,
        labels: &[Id],
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        for &label in labels {
            *self.frame.ends.entry(label).or_default() += 1;
        }
        let result = inside(self)?;
        for &label in labels {
            *self.frame.ends.entry(label).or_default() -= 1;
        }
        Ok(result)
    }

    /// Follows control from `label` until it reaches the end of an open construct; `end` is the
    /// innermost one's. `branch` leads to the label; without it, the label's own block is entered
    /// whatever it is.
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
        let mut segments = Vec::new();
        let mut tail = Sequence::default();
        loop {
            if let Some(branch) = branch
                && self.is_end(label)
            {
                self.arrive(label, end, branch, &mut tail);
                break;
            }
            let terminator = self.block(label)?.terminator;
            let step = self.step(label, &mut tail.statements)?;
            tail.exits = step.exits;
            let Some(next) = step.next else { break };
            // Whatever follows an early exit must be skipped by it, so it starts a new segment.
            if !tail.exits.is_empty() {
                let sequence = std::mem::take(&mut tail);
                segments.push(Segment { sequence, open_side: step.open_side, branch: terminator });
            }
            label = next;
            branch = Some(terminator);
        }
        self.depth -= 1;
        if segments.len() > MAX_NESTED_GUARDS {
            Ok(self.chain(segments, tail))
        } else {
            Ok(self.nest(segments, tail))
        }
    }

    /// Ends a sequence whose last `branch` goes to `label`, the end of an open construct.
    fn arrive(&mut self, label: Id, end: Id, branch: &'a Inst<'a>, sequence: &mut Sequence<'a>) {
        if label == end {
            // Running off the end gets there.
            sequence.exits.push(label);
        } else if label == self.frame.loop_merge {
            self.frame.breaks = true;
            sequence.statements.push(Statement::Break(branch));
        } else if label == self.frame.empty_continue {
            // Even an empty block gives the header's phis their inputs.
            sequence.statements.extend([Statement::Block(label), Statement::Continue(branch)]);
        } else {
            sequence.statements.push(Statement::SetFlag(label, true));
            sequence.exits.push(label);
        }
    }

    /// Appends `statements` to a sequence, to be run only if none of its exits is under way.
    fn append_guarded(
        &mut self,
        sequence: &mut Sequence<'a>,
        statements: Vec<Statement<'a>>,
        branch: &'a Inst<'a>,
    ) {
        if statements.is_empty() {
            return;
        }
        self.flags.extend(&sequence.exits);
        sequence.statements.push(Statement::If {
            condition: Condition::NotExiting(sequence.exits.clone()),
            sides: [statements, Vec::new()],
            hint: Hint::None,
            branch,
        });
    }

    /// Joins segments as `A; if !exit { B; if !exit { C } }`, from the inside out.
    fn nest(&mut self, segments: Vec<Segment<'a>>, mut rest: Sequence<'a>) -> Sequence<'a> {
        for Segment { mut sequence, open_side, branch } in segments.into_iter().rev() {
            match (open_side, sequence.statements.last_mut()) {
                (Some(side), Some(Statement::If { sides, .. })) => {
                    sides[side].extend(rest.statements)
                }
                _ => self.append_guarded(&mut sequence, rest.statements, branch),
            }
            rest.statements = sequence.statements;
            add_exits(&mut rest.exits, &sequence.exits);
        }
        rest
    }

    /// Joins segments as `A; if !exit { B }; if !exit { C }`, which stays shallow.
    fn chain(&mut self, segments: Vec<Segment<'a>>, tail: Sequence<'a>) -> Sequence<'a> {
        let mut segments = segments.into_iter();
        let Some(Segment { sequence: mut whole, mut branch, .. }) = segments.next() else {
            return tail;
        };
        for segment in segments {
            self.append_guarded(&mut whole, segment.sequence.statements, branch);
            add_exits(&mut whole.exits, &segment.sequence.exits);
            branch = segment.branch;
        }
        self.append_guarded(&mut whole, tail.statements, branch);
        add_exits(&mut whole.exits, &tail.exits);
        whole
    }

    /// Appends a block to `out`, with the whole construct that it heads.
    fn step(&mut self, label: Id, out: &mut Vec<Statement<'a>>) -> Result<Step> {
        let block = self.block(label)?;
        // A loop's header comes here twice: to open the loop, and then as its first block.
        if let Some(merge) = block.merge
            && merge.op == Op::LoopMerge
            && label != self.frame.header
        {
            return self.loop_construct(label, merge, out);
        }
        // Likewise, a block comes here once more for each undeclared construct that it opens.
        if let Some(end) = self.joins.get_mut(&label).and_then(Vec::pop) {
            let inside = self.with_ends(&[end], |this| this.sequence(label, end, None))?;
            out.extend(inside.statements);
            return Ok(self.close(end, inside.exits, out));
        }
        let branch = block.terminator;
        if !self.visited.insert(label) {
            return Err(branch.error(format!(
                "control flow is not structured: block %{label} is entered in two ways"
            )));
        }
        out.push(Statement::Block(label));
        let selection = block.merge.filter(|merge| merge.op == Op::SelectionMerge);
        match branch.op {
            Op::Branch => Ok(Step { next: Some(branch.arg(0)), ..Step::default() }),
            Op::BranchConditional if branch.arg(1) == branch.arg(2) && selection.is_none() => {
                Ok(Step { next: Some(branch.arg(1)), ..Step::default() })
            }
            Op::BranchConditional => self.conditional(branch, selection, out),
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

    fn conditional(
        &mut self,
        branch: &'a Inst<'a>,
        merge: Option<&'a Inst<'a>>,
        out: &mut Vec<Statement<'a>>,
    ) -> Result<Step> {
        let [condition, if_true, if_false] = branch.first_args();
        let end = match merge {
            Some(merge) => merge.arg(0),
            // Without a declared merge, one side leaves a construct and the other is the way on.
            None => [if_true, if_false].into_iter().find(|&to| !self.is_end(to)).unwrap_or(NO_ID),
        };
        let then = self.with_ends(&[end], |this| this.sequence(if_true, end, Some(branch)))?;
        let otherwise =
            self.with_ends(&[end], |this| this.sequence(if_false, end, Some(branch)))?;

        // If one side always goes on to `end` and the other never does, what follows can go there.
        let open_side = [(&then, &otherwise), (&otherwise, &then)]
            .iter()
            .position(|(open, other)| open.exits == [end] && !other.exits.contains(&end));
        let mut exits = then.exits;
        add_exits(&mut exits, &otherwise.exits);
        out.push(Statement::If {
            condition: Condition::Value(condition),
            sides: [then.statements, otherwise.statements],
            hint: branch_hint(merge),
            branch,
        });
        let mut step = self.close(end, exits, out);
        // Not if a flag is cleared after the `if`: nothing may move ahead of that.
        if let Some(Statement::If { .. }) = out.last() {
            step.open_side = open_side;
        }
        Ok(step)
    }

    /// Ends the construct whose merge is `end`. An exit that an inner construct made to it is now
    /// over.
    fn close(&mut self, end: Id, mut exits: Vec<Id>, out: &mut Vec<Statement<'a>>) -> Step {
        let next = exits.contains(&end).then_some(end);
        exits.retain(|&label| label != end);
        if self.flags.contains(&end) {
            out.push(Statement::SetFlag(end, false));
        }
        Step { next, exits, open_side: None }
    }

    fn loop_construct(
        &mut self,
        header: Id,
        merge: &'a Inst<'a>,
        out: &mut Vec<Statement<'a>>,
    ) -> Result<Step> {
        let [end, continue_block, control] = merge.first_args();
        let is_empty = self.block(continue_block)?.only_branches_to(header);
        let frame = Frame {
            header,
            loop_merge: end,
            empty_continue: if is_empty && continue_block != header {
                continue_block
            } else {
                NO_ID
            },
            ..Frame::default()
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        let body = self.with_ends(&[header], |this| this.loop_body(header, continue_block))?;
        let inner = std::mem::replace(&mut self.frame, outer);
        out.push(Statement::Loop { body, hint: loop_hint(control), merge });
        Ok(Step { next: inner.breaks.then_some(end), ..Step::default() })
    }

    /// From the header to the continue block, and then from there back to the header.
    fn loop_body(&mut self, header: Id, continue_block: Id) -> Result<Vec<Statement<'a>>> {
        let Sequence { mut statements, exits } =
            self.with_ends(&[continue_block], |this| this.sequence(header, continue_block, None))?;
        let continues = self.close(continue_block, exits, &mut statements).next.is_some();
        if continues && continue_block != header {
            statements.extend(self.sequence(continue_block, header, None)?.statements);
            self.close(header, Vec::new(), &mut statements);
        }
        Ok(statements)
    }
}

fn loop_hint(control: u32) -> Hint {
    let control = LoopControl::from_bits_truncate(control);
    if control.contains(LoopControl::UNROLL) {
        Hint::Unroll
    } else if control.contains(LoopControl::DONT_UNROLL) {
        Hint::DontUnroll
    } else {
        Hint::None
    }
}

fn branch_hint(merge: Option<&Inst>) -> Hint {
    match merge.map(|merge| SelectionControl::from_bits_truncate(merge.arg(1))) {
        Some(SelectionControl::FLATTEN) => Hint::Flatten,
        Some(SelectionControl::DONT_FLATTEN) => Hint::DontFlatten,
        _ => Hint::None,
    }
}
