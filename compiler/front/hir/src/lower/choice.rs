//! `?:`, `&&` and `||`, which must not evaluate the operand that they do not choose.
//!
//! Where nobody could tell, both operands are computed and no branch is needed. Otherwise each
//! gets a block, and a phi picks the result.

use rspirv::spirv::{Op, Word};

use super::{Lowering, NO_VALUE};
use crate::{BinaryOp, ExprId, ExprKind, Hint, Scalar, Traits, Type};

/// A choice whose condition and first value are written, and whose second value comes next.
enum OpenChoice {
    Select { condition: Word, if_true: Word },
    Branch { if_true: Word, true_block: Word, merge: Word },
}

impl Lowering<'_> {
    /// Whether the expression may be evaluated only where the source says so.
    pub(super) fn is_guarded(&self, id: ExprId) -> bool {
        let expr = &self.program[id];
        expr.traits.contains(Traits::GUARDED) && expr.folded().is_none()
    }

    /// `a && b` is `a ? b : a`, and `a || b` is `a ? a : b`.
    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: Word, right: ExprId) -> Word {
        if op == BinaryOp::And {
            let choice = self.open_branch(left, |lowering| lowering.value(right));
            self.close_choice(choice, left, &Type::BOOL)
        } else {
            let choice = self.open_branch(left, |_| left);
            let right = self.value(right);
            self.close_choice(choice, right, &Type::BOOL)
        }
    }

    /// A ladder of `?:` is deep on its last side, so that side is walked with a loop and not by
    /// recursion: every choice is opened on the way down, and closed on the way back.
    pub(super) fn conditional(&mut self, mut id: ExprId) -> Word {
        let program = self.program;
        let mut open = Vec::new();
        while matches!(program[id].kind, ExprKind::Conditional) && program[id].folded().is_none() {
            self.enter(id);
            open.push((id, self.open_conditional(id)));
            id = program[id].operands[2];
        }
        let mut value = self.value(id);
        while let Some((id, choice)) = open.pop() {
            self.enter(id);
            value = self.close_choice(choice, value, &program[id].ty);
        }
        value
    }

    fn open_conditional(&mut self, id: ExprId) -> OpenChoice {
        let expr = &self.program[id];
        let condition = self.value(expr.operands[0]);
        let if_true = expr.operands[1];
        let if_false = expr.operands[2];
        // Before SPIR-V 1.4, `OpSelect` takes no matrix or aggregate, and a condition for each
        // component.
        if let Some(vector) = expr.ty.as_scalar_or_vector()
            && !self.is_guarded(if_true)
            && !self.is_guarded(if_false)
        {
            let condition = self.splat(condition, vector.with_scalar(Scalar::Bool));
            return OpenChoice::Select { condition, if_true: self.value(if_true) };
        }
        self.open_branch(condition, |lowering| lowering.value(if_true))
    }

    /// Writes the block for when `condition` holds, and starts the other.
    fn open_branch(
        &mut self,
        condition: Word,
        if_true: impl FnOnce(&mut Self) -> Word,
    ) -> OpenChoice {
        let (otherwise, merge) = self.open_selection(condition, Hint::None, true);
        let if_true = if_true(self);
        // The value may have branches of its own, and a phi names the block where they end.
        let true_block = self.flow.block;
        self.branch(merge);
        self.start_block(otherwise);
        OpenChoice::Branch { if_true, true_block, merge }
    }

    fn close_choice(&mut self, choice: OpenChoice, if_false: Word, ty: &Type) -> Word {
        match choice {
            OpenChoice::Select { condition, if_true } => {
                self.op(Op::Select, ty, &[condition, if_true, if_false])
            }
            OpenChoice::Branch { if_true, true_block, merge } => {
                let false_block = self.flow.block;
                self.fall_into(merge);
                if *ty == Type::Void {
                    return NO_VALUE;
                }
                self.op(Op::Phi, ty, &[if_true, true_block, if_false, false_block])
            }
        }
    }
}
