//! The `Interlocked` functions.

use core_source::Span;
use hir::{ExprKind, Intrinsic, Storage};
use rspirv::spirv::Op;

use super::{Checked, Checker, Place, Value};
use crate::syntax::ast::Name;
use crate::types::{Element, Shape};

pub const ATOMICS: [(&str, Op); 12] = [
    ("InterlockedAdd", Op::AtomicIAdd),
    ("InterlockedMin", Op::AtomicSMin),
    ("InterlockedMax", Op::AtomicSMax),
    ("InterlockedAnd", Op::AtomicAnd),
    ("InterlockedOr", Op::AtomicOr),
    ("InterlockedXor", Op::AtomicXor),
    ("InterlockedExchange", Op::AtomicExchange),
    ("InterlockedExchangeFloat", Op::AtomicExchange),
    ("InterlockedCompareExchange", Op::AtomicCompareExchange),
    ("InterlockedCompareStore", Op::AtomicCompareExchange),
    ("InterlockedCompareExchangeFloatBitwise", Op::AtomicCompareExchange),
    ("InterlockedCompareStoreFloatBitwise", Op::AtomicCompareExchange),
];

impl Checker<'_> {
    /// `rest` are the operands, and then perhaps where the previous value goes.
    pub(super) fn atomic(
        &mut self,
        name: &Name,
        target: &Value,
        rest: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let op = ATOMICS.iter().find(|(known, _)| *known == &*name.text).map(|(_, op)| *op);
        let operand_count = if op == Some(Op::AtomicCompareExchange) { 2 } else { 1 };
        let (Some(op), Some((operands, [] | [_]))) = (op, rest.split_at_checked(operand_count))
        else {
            return self.no_overload(
                Vec::new(),
                name,
                &[std::slice::from_ref(target), rest].concat(),
            );
        };
        let numeric = self.numeric_of(target)?;
        let scalar = numeric.element.scalar;
        if numeric.shape != Shape::Scalar || scalar.bits() < 32 || numeric.element == Element::BOOL
        {
            return self.fail(
                span,
                format!(
                    "`{}` needs one number of 32 or 64 bits, not a `{}`",
                    name.text,
                    self.spell(&target.ty)
                ),
            );
        }
        if scalar.is_float()
            && !matches!(op, Op::AtomicExchange | Op::AtomicIAdd | Op::AtomicSMin | Op::AtomicSMax)
        {
            return self.refuse(&format!("`{}` on floats", name.text), span);
        }
        let (intrinsic, mut ids) = match &target.place {
            Place::Texel(image, position) => {
                (Intrinsic::ImageAtomic(op), [&[*image], &position[..]].concat())
            }
            Place::Direct if self.is_shared_memory(target) => {
                (Intrinsic::Atomic(op), vec![target.id])
            }
            _ => {
                // In a function that nothing calls, a parameter might yet be a reference.
                let root = self.program.root_variable(target.id);
                self.has_met_unsupported |=
                    root.is_some_and(|id| self.program[id].storage == Storage::Parameter);
                return self.fail(
                    self.span_of(target),
                    format!(
                        "`{}` works only on `groupshared` memory and on `RW` resources",
                        name.text
                    ),
                );
            }
        };
        // SPIR-V compares and exchanges only integers, so floats go in and come out as their bits.
        let is_bitwise = name.text.ends_with("FloatBitwise") && scalar.bits() == 32;
        for operand in operands {
            let operand = if is_bitwise {
                let float = self.convert(operand, &Element::FLOAT.into())?;
                self.reinterpret(&float, numeric, span)?
            } else {
                self.convert(operand, &target.ty)?
            };
            ids.push(operand.id);
        }
        self.note_written(target.id);
        let mut previous = self.intrinsic(intrinsic, ids, numeric, span);
        if is_bitwise {
            previous = self.reinterpret(&previous, Element::FLOAT.into(), span)?;
        }
        match rest.get(operand_count) {
            Some(output) => self.store_now(output, &previous, span)?,
            None => self.emit(previous.id),
        }
        Ok(self.void(span))
    }

    fn is_shared_memory(&self, target: &Value) -> bool {
        match self.program.access_path(target.id).last().map(|root| &root.kind) {
            Some(&ExprKind::Variable(id)) => self.is_shared_variable(id),
            kind => matches!(kind, Some(ExprKind::Dereference)),
        }
    }
}
