//! Statements, as SPIR-V's structured control flow.
//!
//! SPIR-V has basic blocks and branches, but each `if`, `switch` and loop must also name its merge
//! block, where its paths come together again. That block must exist even if no path reaches it.

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, LoopControl, Op, SelectionControl, Word};
use rustc_hash::FxHashSet;

use super::Lowering;
use super::module::{Section, ids, literal};
use super::place::Place;
use crate::{Arm, Case, ExprId, Hint, Loop, Scalar, Stmt, StmtKind, Type};

/// Each `else if` nests in the one before. A longer ladder than this is cut, so that no length of
/// it nests deeply.
const ARMS_IN_A_NEST: usize = 32;

/// Where the lowering is in the control flow of a function.
#[derive(Default)]
pub struct Flow {
    /// The block being written.
    pub block: Word,
    /// Whether that block still lacks its terminator. If not, the code here can never run.
    pub is_open: bool,
    /// The blocks that something branches to.
    reached: FxHashSet<Word>,
    break_to: Word,
    continue_to: Word,
}

/// Blocks and branches.
impl Lowering<'_> {
    pub(super) fn label(&mut self, block: Word) {
        self.module.push(Section::Code, Op::Label, None, Some(block), Vec::new());
        self.flow.block = block;
        self.flow.is_open = true;
    }

    /// Starts a block. One that nothing has branched to is ended at once.
    pub(super) fn start_block(&mut self, block: Word) {
        self.label(block);
        if !self.flow.reached.contains(&block) {
            self.terminate(Op::Unreachable, Vec::new());
        }
    }

    /// Ends the current block, unless a jump has ended it already.
    pub(super) fn terminate(&mut self, op: Op, operands: Vec<Operand>) {
        if !self.flow.is_open {
            return;
        }
        self.flow.is_open = false;
        self.flow.reached.extend(operands.iter().filter_map(Operand::id_ref_any));
        self.effect(op, operands);
    }

    pub(super) fn branch(&mut self, target: Word) {
        self.terminate(Op::Branch, ids(&[target]));
    }

    /// Branches to `block`, and starts it.
    pub(super) fn fall_into(&mut self, block: Word) {
        self.branch(block);
        self.start_block(block);
    }

    fn selection_merge(&mut self, merge: Word, hint: Hint) {
        let control = match hint {
            Hint::None => SelectionControl::NONE,
            Hint::Remove => SelectionControl::FLATTEN,
            Hint::Keep => SelectionControl::DONT_FLATTEN,
        };
        self.effect(Op::SelectionMerge, vec![Operand::IdRef(merge), control.into()]);
    }

    /// Starts the block that runs if `condition` holds. Gives the block for when it does not, and
    /// the merge block. Without an `else` they are the same.
    pub(super) fn open_selection(
        &mut self,
        condition: Word,
        hint: Hint,
        has_else: bool,
    ) -> (Word, Word) {
        let then = self.module.new_id();
        let merge = self.module.new_id();
        let otherwise = if has_else { self.module.new_id() } else { merge };
        self.selection_merge(merge, hint);
        self.terminate(Op::BranchConditional, ids(&[condition, then, otherwise]));
        self.start_block(then);
        (otherwise, merge)
    }
}

/// Statements.
impl Lowering<'_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        let outer_span = self.module.span;
        for statement in statements {
            // What follows a jump is dropped.
            if !self.flow.is_open || self.must_stop() {
                break;
            }
            self.module.span = Some(statement.span);
            self.statement(&statement.kind);
        }
        self.module.span = outer_span;
    }

    fn statement(&mut self, kind: &StmtKind) {
        match kind {
            StmtKind::Expr(expr) => self.for_effects(*expr),
            StmtKind::If { arms, otherwise, hint } if arms.len() > ARMS_IN_A_NEST => {
                self.long_ladder(arms, otherwise, *hint);
            }
            StmtKind::If { arms, otherwise, hint } => {
                let has_otherwise = !otherwise.is_empty();
                self.if_nest(arms, has_otherwise, *hint, |lowering| lowering.statements(otherwise));
            }
            StmtKind::Switch { selector, cases, hint } => self.switch(*selector, cases, *hint),
            StmtKind::Loop(body) => self.loop_statement(body),
            StmtKind::Break => self.branch(self.flow.break_to),
            StmtKind::Continue => self.branch(self.flow.continue_to),
            StmtKind::Discard => self.terminate(Op::Kill, Vec::new()),
            StmtKind::Demote => {
                self.module.require(Capability::DemoteToHelperInvocation);
                self.effect(Op::DemoteToHelperInvocation, Vec::new());
            }
            StmtKind::Return(None) => self.terminate(Op::Return, Vec::new()),
            StmtKind::Return(Some(value)) => {
                let value = self.value(*value);
                self.terminate(Op::ReturnValue, ids(&[value]));
            }
        }
    }

    /// Each arm in the `else` of the one before, and what `otherwise` writes in that of the last.
    fn if_nest(
        &mut self,
        arms: &[Arm],
        has_otherwise: bool,
        hint: Hint,
        otherwise: impl FnOnce(&mut Self),
    ) {
        let mut merges = Vec::new();
        for (index, arm) in arms.iter().enumerate() {
            let has_else = index + 1 < arms.len() || has_otherwise;
            self.module.span = Some(self.program[arm.condition].span);
            let condition = self.value(arm.condition);
            let (next, merge) = self.open_selection(condition, hint, has_else);
            self.statements(&arm.body);
            if has_else {
                self.branch(merge);
                self.start_block(next);
            }
            merges.push(merge);
        }
        otherwise(self);
        while let Some(merge) = merges.pop() {
            self.fall_into(merge);
        }
    }

    /// The nests of a long ladder follow each other, and a flag says whether no arm was taken yet.
    fn long_ladder(&mut self, arms: &[Arm], otherwise: &[Stmt], hint: Hint) {
        let undecided = Place::Pointer(self.temporary(&Type::BOOL));
        let no = self.number(Scalar::Bool, 0);
        let yes = self.number(Scalar::Bool, 1);
        self.store(&undecided, yes);
        for nest in arms.chunks(ARMS_IN_A_NEST) {
            self.if_set(&undecided, hint, |lowering| {
                lowering.store(&undecided, no);
                lowering.if_nest(nest, true, hint, |lowering| lowering.store(&undecided, yes));
            });
        }
        self.if_set(&undecided, hint, |lowering| lowering.statements(otherwise));
    }

    fn if_set(&mut self, flag: &Place, hint: Hint, then: impl FnOnce(&mut Self)) {
        let condition = self.load(flag);
        let (_, merge) = self.open_selection(condition, hint, false);
        then(self);
        self.fall_into(merge);
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case], hint: Hint) {
        self.module.span = Some(self.program[selector].span);
        let selector = self.value(selector);
        let merge = self.module.new_id();
        let blocks: Vec<Word> = cases.iter().map(|_| self.module.new_id()).collect();
        let mut default = merge;
        let mut targets = Vec::new();
        for (case, &block) in cases.iter().zip(&blocks) {
            for label in &case.labels {
                match label {
                    Some(value) => targets.extend([literal(*value), Operand::IdRef(block)]),
                    None => default = block,
                }
            }
        }
        let mut operands = ids(&[selector, default]);
        operands.extend(targets);
        self.selection_merge(merge, hint);
        self.terminate(Op::Switch, operands);
        let outer_break = std::mem::replace(&mut self.flow.break_to, merge);
        for (case, block) in cases.iter().zip(blocks) {
            self.fall_into(block);
            self.statements(&case.body);
        }
        self.flow.break_to = outer_break;
        self.fall_into(merge);
    }

    /// ```text
    /// header:  OpLoopMerge merge, latch
    /// first:   the test of a `while` or a `for`, then the body
    /// latch:   the step, the test of a `do`, and the branch back to the header
    /// merge:
    /// ```
    fn loop_statement(&mut self, Loop { condition, step, body, tests_first, hint }: &Loop) {
        let header = self.module.new_id();
        let first = self.module.new_id();
        let latch = self.module.new_id();
        let merge = self.module.new_id();
        let control = match hint {
            Hint::None => LoopControl::NONE,
            Hint::Remove => LoopControl::UNROLL,
            Hint::Keep => LoopControl::DONT_UNROLL,
        };
        self.fall_into(header);
        let operands = vec![Operand::IdRef(merge), Operand::IdRef(latch), control.into()];
        self.effect(Op::LoopMerge, operands);
        self.fall_into(first);
        if *tests_first && let Some(condition) = *condition {
            let rest = self.module.new_id();
            self.test(condition, rest, merge);
            self.start_block(rest);
        }
        let outer_break = std::mem::replace(&mut self.flow.break_to, merge);
        let outer_continue = std::mem::replace(&mut self.flow.continue_to, latch);
        self.statements(body);
        self.flow.break_to = outer_break;
        self.flow.continue_to = outer_continue;
        self.branch(latch);

        // Even if nothing reaches it, this block must lead back to the header.
        self.label(latch);
        if self.flow.reached.contains(&latch) {
            if let Some(step) = *step {
                self.for_effects(step);
            }
            if !tests_first && let Some(condition) = *condition {
                self.test(condition, header, merge);
            }
        }
        self.branch(header);
        self.start_block(merge);
    }

    fn test(&mut self, condition: ExprId, if_true: Word, if_false: Word) {
        let outer_span = self.module.span.replace(self.program[condition].span);
        let condition = self.value(condition);
        self.terminate(Op::BranchConditional, ids(&[condition, if_true, if_false]));
        self.module.span = outer_span;
    }
}
