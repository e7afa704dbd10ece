//! Statements, as SPIR-V's structured control flow.

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, LoopControl, Op, SelectionControl, Word};
use rustc_hash::FxHashSet;

use super::Emitter;
use super::module::{Section, ids, literal};
use super::place::Place;
use crate::hir::{Case, ExprId, Hint, Loop, Stmt, StmtKind};
use crate::scalar::Scalar;
use crate::types::{Numeric, Type};

/// Each `else if` nests in the one before. A longer ladder than this is cut, so that no length of it nests deeply.
const ARMS_IN_A_NEST: usize = 32;

type Arm = (ExprId, Vec<Stmt>);

#[derive(Default)]
pub struct Flow {
    /// The block being written.
    pub label: Word,
    /// Whether that block still lacks its last instruction. If not, the code here can never run.
    pub is_open: bool,
    /// The blocks that something branches to.
    reached: FxHashSet<Word>,
    break_to: Word,
    continue_to: Word,
}

fn selection_control(hint: Hint) -> Operand {
    match hint {
        Hint::None => SelectionControl::NONE.into(),
        Hint::Remove => SelectionControl::FLATTEN.into(),
        Hint::Keep => SelectionControl::DONT_FLATTEN.into(),
    }
}

impl Emitter<'_> {
    fn label(&mut self, label: Word) {
        self.module.push(Section::Code, Op::Label, None, Some(label), Vec::new());
        (self.flow.label, self.flow.is_open) = (label, true);
    }

    pub(super) fn start_block(&mut self, label: Word) {
        self.label(label);
        if !self.flow.reached.contains(&label) {
            self.terminate(Op::Unreachable, Vec::new());
        }
    }

    pub(super) fn terminate(&mut self, op: Op, operands: Vec<Operand>) {
        if std::mem::take(&mut self.flow.is_open) {
            self.flow.reached.extend(operands.iter().filter_map(Operand::id_ref_any));
            self.effect(op, operands);
        }
    }

    pub(super) fn branch(&mut self, target: Word) {
        self.terminate(Op::Branch, ids(&[target]));
    }

    /// Starts the block that runs if `condition` holds. Gives the block for when it does not, and the merge block.
    pub(super) fn open_selection(
        &mut self,
        condition: Word,
        hint: Hint,
        has_else: bool,
    ) -> (Word, Word) {
        let (then, merge) = (self.module.id(), self.module.id());
        let otherwise = if has_else { self.module.id() } else { merge };
        self.effect(Op::SelectionMerge, vec![Operand::IdRef(merge), selection_control(hint)]);
        self.terminate(Op::BranchConditional, ids(&[condition, then, otherwise]));
        self.start_block(then);
        (otherwise, merge)
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        let outer = self.module.span;
        for statement in statements {
            if !self.flow.is_open || self.is_exhausted() {
                break;
            }
            self.module.span = Some(statement.span);
            self.statement(&statement.kind);
        }
        self.module.span = outer;
    }

    fn statement(&mut self, kind: &StmtKind) {
        match kind {
            StmtKind::Expr(expr) => self.discard(*expr),
            StmtKind::If { arms, otherwise, hint } => self.if_chain(arms, otherwise, *hint),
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

    /// The nests of a long ladder follow each other, and a flag says whether the one before took none of its arms.
    fn if_chain(&mut self, arms: &[Arm], otherwise: &[Stmt], hint: Hint) {
        if arms.len() <= ARMS_IN_A_NEST {
            return self.if_nest(arms, !otherwise.is_empty(), hint, |emitter| {
                emitter.statements(otherwise)
            });
        }
        let undecided = Place::Pointer(self.temporary(&Type::BOOL));
        let [no, yes] = [0, 1].map(|value| self.filled(Numeric::vector(Scalar::Bool, 1), value));
        self.store(&undecided, yes);
        for nest in arms.chunks(ARMS_IN_A_NEST) {
            self.if_set(&undecided, hint, |emitter| {
                emitter.store(&undecided, no);
                emitter.if_nest(nest, true, hint, |emitter| emitter.store(&undecided, yes));
            });
        }
        self.if_set(&undecided, hint, |emitter| emitter.statements(otherwise));
    }

    fn if_set(&mut self, flag: &Place, hint: Hint, then: impl FnOnce(&mut Self)) {
        let condition = self.load(flag);
        let (_, merge) = self.open_selection(condition, hint, false);
        then(self);
        self.branch(merge);
        self.start_block(merge);
    }

    fn if_nest(
        &mut self,
        arms: &[Arm],
        has_otherwise: bool,
        hint: Hint,
        otherwise: impl FnOnce(&mut Self),
    ) {
        let mut merges = Vec::new();
        for (index, (condition, body)) in arms.iter().enumerate() {
            let has_else = index + 1 < arms.len() || has_otherwise;
            self.module.span = Some(self.program[*condition].span);
            let condition = self.value(*condition);
            let (next, merge) = self.open_selection(condition, hint, has_else);
            self.statements(body);
            if has_else {
                self.branch(merge);
                self.start_block(next);
            }
            merges.push(merge);
        }
        otherwise(self);
        for merge in merges.into_iter().rev() {
            self.branch(merge);
            self.start_block(merge);
        }
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case], hint: Hint) {
        self.module.span = Some(self.program[selector].span);
        let (selector, merge) = (self.value(selector), self.module.id());
        let blocks: Vec<Word> = cases.iter().map(|_| self.module.id()).collect();
        let mut operands = ids(&[selector, merge]);
        for (case, &block) in cases.iter().zip(&blocks) {
            for label in &case.labels {
                match label {
                    Some(value) => operands.extend([literal(*value), Operand::IdRef(block)]),
                    None => operands[1] = Operand::IdRef(block),
                }
            }
        }
        self.effect(Op::SelectionMerge, vec![Operand::IdRef(merge), selection_control(hint)]);
        self.terminate(Op::Switch, operands);
        let outer = std::mem::replace(&mut self.flow.break_to, merge);
        for (case, block) in cases.iter().zip(blocks) {
            self.branch(block);
            self.start_block(block);
            self.statements(&case.body);
        }
        self.flow.break_to = outer;
        self.branch(merge);
        self.start_block(merge);
    }

    fn loop_statement(&mut self, Loop { condition, step, body, tests_first, hint }: &Loop) {
        let [header, first, next_round, merge] = [(); 4].map(|()| self.module.id());
        let control = match hint {
            Hint::None => LoopControl::NONE,
            Hint::Remove => LoopControl::UNROLL,
            Hint::Keep => LoopControl::DONT_UNROLL,
        };
        self.branch(header);
        self.start_block(header);
        self.effect(Op::LoopMerge, [ids(&[merge, next_round]), vec![control.into()]].concat());
        self.branch(first);
        self.start_block(first);
        if let Some(condition) = condition.filter(|_| *tests_first) {
            let rest = self.module.id();
            self.test(condition, rest, merge);
            self.start_block(rest);
        }
        let outer = (self.flow.break_to, self.flow.continue_to);
        (self.flow.break_to, self.flow.continue_to) = (merge, next_round);
        self.statements(body);
        (self.flow.break_to, self.flow.continue_to) = outer;
        self.branch(next_round);

        // Even if nothing reaches it, this block must lead back to the header.
        self.label(next_round);
        if self.flow.reached.contains(&next_round) {
            step.iter().for_each(|&step| self.discard(step));
            condition
                .iter()
                .filter(|_| !tests_first)
                .for_each(|&condition| self.test(condition, header, merge));
        }
        self.branch(header);
        self.start_block(merge);
    }

    fn test(&mut self, condition: ExprId, if_true: Word, if_false: Word) {
        let outer = self.module.span.replace(self.program[condition].span);
        let condition = self.value(condition);
        self.terminate(Op::BranchConditional, ids(&[condition, if_true, if_false]));
        self.module.span = outer;
    }
}
