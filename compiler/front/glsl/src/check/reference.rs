//! Buffer references, the pointers of `GL_EXT_buffer_reference`: their types and their arithmetic.

use core_source::Span;
use hir::{BinaryOp, Contents, ExprId, ExprKind, Key, ReferenceId, Scalar, Storage, Type};

use super::qualifier::allowed_kinds;
use super::scope::Symbol;
use super::{Checked, Checker};
use crate::extension::Extension::EXT_buffer_reference2;
use crate::gate::with;
use crate::syntax::ast::{Name, Qualifier};

impl Checker<'_> {
    /// The reference type with this name, which is declared now unless it was declared ahead.
    pub(super) fn reference_type(&mut self, name: &Name) -> ReferenceId {
        if let Some(entry) = self.scopes.find_here(&name.text)
            && let Symbol::Type(Type::Reference(id, _)) = entry.symbol
        {
            return id;
        }
        let id = self.program.references.push(None);
        self.declare(name, Symbol::Type(Type::Reference(id, name.text.clone())));
        id
    }

    /// `layout(buffer_reference) buffer Node;`
    pub(super) fn declare_reference_ahead(&mut self, written: &[Qualifier], name: &Name) {
        let qualifiers =
            self.qualifiers(written, allowed_kinds(Storage::Buffer), "a buffer reference");
        if qualifiers.layout.has(Key::BufferReference) {
            self.reference_type(name);
        } else {
            self.error(name.span, "this block needs its members, in `{ }`");
        }
    }

    /// The bytes from one block to the next, for arithmetic on references.
    fn reference_stride(&mut self, id: ReferenceId, span: Span) -> Checked<u64> {
        self.require(with(&[EXT_buffer_reference2]), span, "arithmetic on a buffer reference");
        match &self.program[id] {
            Some(referent) if !referent.ty().contains(Contents::UNSIZED) => {
                let size = referent.rules().extent(&referent.ty()).size;
                Ok(size.next_multiple_of(referent.align()))
            }
            _ => self.fail(span, "arithmetic needs a reference to a block of known size"),
        }
    }

    /// `end - start` is the number of whole blocks between them, as an `int64_t`.
    pub(super) fn reference_distance(
        &mut self,
        id: ReferenceId,
        end: ExprId,
        start: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let stride = self.reference_stride(id, span)?;
        let unsigned = Type::from(Scalar::Uint64);
        let address = |end| self.node(ExprKind::Convert, vec![end], unsigned.clone(), span);
        let addresses = [end, start].map(address).to_vec();
        let bytes = self.node(ExprKind::Binary(BinaryOp::Sub), addresses, unsigned, span);
        let bytes = self.with_scalar(bytes, Scalar::Int64);
        let stride = self.literal(Scalar::Int64, stride, span);
        let signed = Type::from(Scalar::Int64);
        Ok(self.node(ExprKind::Binary(BinaryOp::Div), vec![bytes, stride], signed, span))
    }

    /// `reference + count` moves on by `count` whole blocks. It is done on the address, as a 64-bit
    /// integer.
    pub(super) fn offset_reference(
        &mut self,
        op: BinaryOp,
        id: ReferenceId,
        reference: ExprId,
        count: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let integer = Type::from(Scalar::Uint64);
        let bytes = self.bytes_of_blocks(id, count, span)?;
        let address = self.node(ExprKind::Convert, vec![reference], integer.clone(), span);
        let moved = self.node(ExprKind::Binary(op), vec![address, bytes], integer, span);
        Ok(self.node(ExprKind::Convert, vec![moved], self.type_of(reference), span))
    }

    /// How far `count` blocks reach, as a 64-bit integer.
    pub(super) fn bytes_of_blocks(
        &mut self,
        id: ReferenceId,
        count: ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let stride = self.reference_stride(id, span)?;
        if !self.is_integer(count) {
            return self.fail(span, "only an integer can be added to a buffer reference");
        }
        let count = self.with_scalar(count, Scalar::Uint64);
        let stride = self.literal(Scalar::Uint64, stride, span);
        let product = ExprKind::Binary(BinaryOp::Mul);
        Ok(self.node(product, vec![count, stride], Scalar::Uint64.into(), span))
    }
}
