//! That the blocks nest as `if`s and loops do, and that their kinds and edges say the same.
//!
//! The passes that handle exec go by the kinds alone. Three kinds *open* a construct: `branch` the
//! then side of a divergent `if`, `invert` its else side, and `loop-preheader` a loop. Three close
//! one: `invert`, `merge` and `loop-exit`. One walk in block order finds the construct that each
//! block is in. From that follows where its lanes go next, which the logical graph must show.

use aco::reading::{Milestone, Objection};
use aco::{BlockId, BlockKind, BlockMap, Program, Pseudo};
use gcn_isa::Reg;
use itertools::Itertools;

use super::blocks::is_logical;
use super::{Verdict, block_objection, require};
use crate::MAX_LOOP_DEPTH;

const OPENING: BlockKind =
    BlockKind::BRANCH.union(BlockKind::INVERT).union(BlockKind::LOOP_PREHEADER);
const CLOSING: BlockKind = BlockKind::INVERT.union(BlockKind::MERGE).union(BlockKind::LOOP_EXIT);
/// A block has at most one of these, and at most one of the next.
const ENTRY_ROLES: BlockKind = CLOSING.union(BlockKind::LOOP_HEADER);
const EXIT_ROLES: BlockKind =
    OPENING.union(BlockKind::BREAK).union(BlockKind::CONTINUE).union(BlockKind::CONTINUE_OR_BREAK);

/// A construct, as the block that opens it. None outside all of them.
type Construct = Option<BlockId>;

/// Where a block's instructions run.
#[derive(Clone, Copy, Default, PartialEq)]
struct Scope {
    innermost: Construct,
    innermost_loop: Construct,
    loop_depth: u32,
}

struct Nesting<'a> {
    program: &'a Program,
    scopes: BlockMap<Scope>,
    /// For each block that opens a construct, the one that closes it.
    closers: BlockMap<Option<BlockId>>,
    /// The constructs whose blocks have begun and not yet ended, the innermost last.
    open: Vec<BlockId>,
    /// The furthest that any block so far jumps.
    reach: BlockId,
}

pub fn too_deep() -> String {
    format!("is in more loops than the limit of {MAX_LOOP_DEPTH}")
}

/// Also gives each block its loop depth.
pub fn check(program: &mut Program, now: Milestone) -> Result<(), Objection> {
    let mut nesting = Nesting {
        program,
        scopes: BlockMap::new(),
        closers: BlockMap::new(),
        open: Vec::new(),
        reach: BlockId::ENTRY,
    };
    for id in program.block_ids() {
        let verdict = nesting.enter(id).and_then(|()| nesting.leave(id));
        verdict.map_err(|problem| block_objection(id, problem))?;
    }
    for id in program.block_ids() {
        nesting.check_jumps(id).map_err(|problem| block_objection(id, problem))?;
    }
    // From lowering on, nothing goes by the logical graph.
    for id in program.block_ids().filter(|_| now < Milestone::Lowered) {
        nesting.check_logical_succs(id)?;
    }

    let Nesting { scopes, .. } = nesting;
    for (id, block) in &mut program.blocks {
        block.loop_depth = scopes[id].loop_depth;
    }
    Ok(())
}

impl Nesting<'_> {
    /// The scope of the edges that leave a block.
    fn scope_after(&self, id: BlockId) -> Scope {
        let own = self.scopes[id];
        if self.program[id].is(BlockKind::LOOP_PREHEADER) {
            Scope { innermost: Some(id), innermost_loop: Some(id), loop_depth: own.loop_depth + 1 }
        } else if self.program[id].is(OPENING) {
            Scope { innermost: Some(id), ..own }
        } else {
            own
        }
    }

    /// Finds the block's scope from those of its predecessors.
    fn enter(&mut self, id: BlockId) -> Verdict {
        let block = &self.program[id];
        let has_one = |roles: BlockKind| (block.kind & roles).bits().count_ones() <= 1;
        require(has_one(ENTRY_ROLES) && has_one(EXIT_ROLES), "has kinds that rule each other out")?;
        require(
            !block.is(BlockKind::DISCARD_EARLY_EXIT),
            "is an early exit before lower_branches",
        )?;
        if id == BlockId::ENTRY {
            let is_first = block.linear_preds.is_empty() && block.logical_preds.is_empty();
            return require(
                is_first && !block.is(ENTRY_ROLES),
                "is where the wave starts, so nothing leads to it",
            );
        }

        let earlier = &block.linear_preds[..block.linear_preds.partition_point(|&pred| pred < id)];
        let &first = earlier.first().ok_or("has no linear predecessor above it")?;
        let follows_preheader = self.program[id.previous()].is(BlockKind::LOOP_PREHEADER);
        if block.is(BlockKind::LOOP_HEADER) || follows_preheader {
            let is_header = block.is(BlockKind::LOOP_HEADER) && follows_preheader;
            let rule = "breaks the rule that a loop-header follows its loop-preheader, and is \
                entered only from there";
            require(is_header && earlier == [id.previous()], rule)?;
        }

        // A break may leave from within any `if` of its loop.
        let construct_of = |pred: BlockId| {
            let scope = self.scope_after(pred);
            if block.is(BlockKind::LOOP_EXIT) { scope.innermost_loop } else { scope.innermost }
        };
        let construct = construct_of(first);
        if let Some(other) = earlier.iter().find(|&&pred| construct_of(pred) != construct) {
            return Err(format!("joins {first} and {other}, which are in different ifs or loops"));
        }
        // What is left open above it can only be a loop that never ends.
        while self.open.last().copied() != construct {
            self.open.pop().ok_or("belongs to an if or a loop that has ended above it")?;
        }
        self.scopes[id] = if block.is(CLOSING) { self.close(id)? } else { self.scope_after(first) };
        Ok(())
    }

    /// Ends the innermost construct at `id`, and returns the scope around it.
    fn close(&mut self, id: BlockId) -> Result<Scope, String> {
        let block = &self.program[id];
        let (opening, problem) = if block.is(BlockKind::INVERT) {
            (BlockKind::BRANCH, "is an invert block, but does not end the then side of an if")
        } else if block.is(BlockKind::MERGE) {
            (BlockKind::INVERT, "is a merge block, but does not end the else side of an if")
        } else {
            (BlockKind::LOOP_PREHEADER, "is a loop-exit, but does not end a loop")
        };
        let opener = self.open.pop().filter(|&opener| self.program[opener].is(opening));
        let opener = opener.ok_or(problem)?;
        self.closers[opener] = Some(id);
        Ok(self.scopes[opener])
    }

    /// Checks the kinds that say how the block ends against its branch.
    fn leave(&mut self, id: BlockId) -> Verdict {
        let block = &self.program[id];
        let scope = self.scopes[id];
        require(scope.loop_depth <= MAX_LOOP_DEPTH, too_deep())?;
        let is_outside = scope.innermost.is_none() && self.reach <= id;
        require(
            is_outside || !block.is(BlockKind::TOP_LEVEL),
            "is not top-level: it is in an if or a loop",
        )?;
        require(
            is_outside || !block.linear_succs.is_empty(),
            "ends the program inside an if or a loop",
        )?;
        self.reach = block.linear_succs.iter().copied().fold(self.reach, BlockId::max);

        let jumps = BlockKind::BREAK | BlockKind::CONTINUE | BlockKind::CONTINUE_OR_BREAK;
        require(
            !block.is(jumps) || scope.innermost_loop.is_some(),
            "breaks or continues outside any loop",
        )?;
        let ends_iteration = block.is(BlockKind::LOOP_LATCH | BlockKind::CONTINUE_OR_BREAK);
        let is_directly_in_loop =
            scope.innermost.is_some() && scope.innermost == scope.innermost_loop;
        require(
            !ends_iteration || is_directly_in_loop,
            "is a latch, but not at the end of a loop",
        )?;
        require(
            !ends_iteration || !block.is(OPENING | BlockKind::BREAK),
            "has kinds that rule each other out",
        )?;

        let forks = BlockKind::BRANCH | BlockKind::INVERT | BlockKind::CONTINUE_OR_BREAK;
        if block.is(forks) || block.is_divergent(BlockKind::BREAK) {
            require(!block.is(BlockKind::UNIFORM), "cannot be uniform with its other kinds")?;
            require(block.linear_succs.len() == 2, "must end in p_cbranch_z, by its kind")?;
        } else if block.is(EXIT_ROLES) {
            require(block.linear_succs.len() == 1, "must end in p_branch, by its kind")?;
        } else {
            require(
                block.is(BlockKind::UNIFORM),
                "needs a kind that says how it ends, such as `uniform`",
            )?;
        }
        if block.is(BlockKind::LOOP_PREHEADER) {
            require(
                block.linear_succs[0] == id.next(),
                "must branch to the header that follows it",
            )?;
        }
        if block.is(OPENING) {
            self.open.push(id);
        }
        Ok(())
    }

    fn header_of_loop(&self, id: BlockId) -> Option<BlockId> {
        self.scopes[id].innermost_loop.map(BlockId::next)
    }

    fn exit_of_loop(&self, id: BlockId) -> Option<BlockId> {
        self.closers[self.scopes[id].innermost_loop?]
    }

    /// Checks the linear edges that go back to a loop's header or out to its exit.
    fn check_jumps(&self, id: BlockId) -> Verdict {
        let block = &self.program[id];
        let scope = self.scope_after(id);
        let is_whole_wave = scope.innermost == scope.innermost_loop;
        for &succ in &block.linear_succs {
            if succ <= id {
                let repeats =
                    is_whole_wave && !block.is(OPENING) && Some(succ) == self.header_of_loop(id);
                require(
                    repeats,
                    "may go back only to the header of its loop, from outside any divergent if",
                )?;
            } else if self.program[succ].is(BlockKind::LOOP_EXIT) && !is_whole_wave {
                let is_break = |&pred: &BlockId| {
                    self.program[pred].is_divergent(BlockKind::BREAK)
                        && self.program[pred].linear_succs[1] == id
                };
                require(
                    block.linear_preds.iter().all(is_break),
                    "leaves its loop from inside a divergent if, but follows no break",
                )?;
            }
        }
        if block.is_divergent(BlockKind::BREAK) || block.is(BlockKind::CONTINUE_OR_BREAK) {
            let onward = &self.program[block.linear_succs[1]].linear_succs;
            let leads_out = self.exit_of_loop(id).is_some_and(|exit| onward[..] == [exit]);
            require(leads_out, "must name first the block that leads to its loop's exit")?;
        }
        Ok(())
    }

    /// The blocks that the lanes of a block run next.
    fn lanes_go_to(&self, id: BlockId) -> Vec<BlockId> {
        let program = self.program;
        let block = &program[id];
        if !is_logical(program, id) {
            return Vec::new();
        }
        if block.is(BlockKind::BRANCH) {
            let else_side = self.closers[id].map(|invert| program[invert].linear_succs[0]);
            return std::iter::once(block.linear_succs[0]).chain(else_side).collect();
        }
        if block.is_divergent(BlockKind::BREAK) {
            return self.exit_of_loop(id).into_iter().collect();
        }
        if block.is_divergent(BlockKind::CONTINUE) || block.is(BlockKind::CONTINUE_OR_BREAK) {
            return self.header_of_loop(id).into_iter().collect();
        }
        // No lane takes a branch that is taken when exec is empty.
        let skips = block.instructions.last().is_some_and(|last| {
            last.is(Pseudo::BranchIfZero) && last.operands[0].reg == Some(Reg::EXEC)
        });
        let taken = &block.linear_succs[..if skips { 1 } else { block.linear_succs.len() }];
        // The lanes of a then side sleep until the merge.
        let past_else = |&succ: &BlockId| {
            if program[succ].is(BlockKind::INVERT) { self.closers[succ] } else { Some(succ) }
        };
        taken.iter().filter_map(past_else).sorted().collect()
    }

    fn check_logical_succs(&self, id: BlockId) -> Result<(), Objection> {
        let wanted = self.lanes_go_to(id);
        let listed = &self.program[id].logical_succs;
        if let Some(&succ) = wanted.iter().find(|succ| !listed.contains(succ)) {
            let problem =
                format_args!("must list {id} as a logical predecessor: lanes come from there");
            return Err(block_objection(succ, problem));
        }
        if let Some(&succ) = listed.iter().find(|succ| !wanted.contains(succ)) {
            let problem =
                format_args!("lists {id} as a logical predecessor, but no lane comes from there");
            return Err(block_objection(succ, problem));
        }
        let is_entered = self.program[id].logical_preds.first().is_none_or(|&pred| pred < id);
        let is_empty_header =
            self.program[id].is(BlockKind::LOOP_HEADER) && !is_logical(self.program, id);
        if !is_entered || is_empty_header {
            return Err(block_objection(id, "starts a loop that no lane enters"));
        }
        Ok(())
    }
}
