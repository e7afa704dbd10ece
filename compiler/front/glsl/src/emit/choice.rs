//! `?:`, `&&` and `||`, which must not evaluate the operand that they do not choose, if that could be seen.

use rspirv::spirv::{Op, Word};

use super::Emitter;
use crate::hir::{Expr, ExprId, ExprKind, Hint, Traits};
use crate::scalar::Scalar;
use crate::syntax::ast::BinaryOp;
use crate::types::Type;

/// A choice whose condition and first value are written, and whose second value comes next.
enum Half {
    Select { condition: Word, if_true: Word },
    Branch { if_true: Word, true_block: Word, merge: Word },
}

impl Emitter<'_> {
    pub(super) fn is_guarded(&self, id: ExprId) -> bool {
        self.program[id].traits.contains(Traits::GUARDED) && self.program[id].folded().is_none()
    }

    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: Word, right: ExprId) -> Word {
        let half =
            self.open_branch(
                left,
                |emitter| if op == BinaryOp::And { emitter.value(right) } else { left },
            );
        let if_false = if op == BinaryOp::And { left } else { self.value(right) };
        self.close_choice(half, if_false, &Type::BOOL)
    }

    /// A ladder of `?:` is deep on its last side, so that side is walked with a loop.
    pub(super) fn conditional(&mut self, mut id: ExprId) -> Word {
        let mut halves = Vec::new();
        while matches!(self.program[id].kind, ExprKind::Conditional)
            && self.program[id].folded().is_none()
        {
            self.enter(id);
            halves.push((id, self.open_conditional(&self.program[id])));
            id = self.program[id].operands[2];
        }
        let last = self.value(id);
        halves.into_iter().rev().fold(last, |if_false, (id, half)| {
            self.enter(id);
            self.close_choice(half, if_false, &self.program[id].ty)
        })
    }

    fn open_conditional(&mut self, Expr { operands, ty, .. }: &Expr) -> Half {
        let (condition, if_true, if_false) = (self.value(operands[0]), operands[1], operands[2]);
        match ty.numeric().filter(|numeric| !numeric.is_matrix()) {
            Some(vector) if !self.is_guarded(if_true) && !self.is_guarded(if_false) => {
                let condition = self.splat(condition, vector.with_scalar(Scalar::Bool));
                Half::Select { condition, if_true: self.value(if_true) }
            }
            _ => self.open_branch(condition, |emitter| emitter.value(if_true)),
        }
    }

    fn open_branch(&mut self, condition: Word, if_true: impl FnOnce(&mut Self) -> Word) -> Half {
        let (otherwise, merge) = self.open_selection(condition, Hint::None, true);
        let half = Half::Branch { if_true: if_true(self), true_block: self.flow.label, merge };
        self.branch(merge);
        self.start_block(otherwise);
        half
    }

    fn close_choice(&mut self, half: Half, if_false: Word, ty: &Type) -> Word {
        match half {
            Half::Select { condition, if_true } => {
                self.op(Op::Select, ty, &[condition, if_true, if_false])
            }
            Half::Branch { if_true, true_block, merge } => {
                let false_block = self.flow.label;
                self.branch(merge);
                self.start_block(merge);
                if *ty == Type::Void {
                    0
                } else {
                    self.op(Op::Phi, ty, &[if_true, true_block, if_false, false_block])
                }
            }
        }
    }
}
