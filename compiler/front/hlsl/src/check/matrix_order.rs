//! Matrices that the typed tree cannot lay out as a buffer has them.
//!
//! SPIR-V has a matrix order only for floats with several rows and columns. So as a member of a
//! structure or a buffer, two kinds of matrix are stored as another type:
//!
//! - A column-major `int2x3` is stored as its transpose, which is an array of its three columns.
//! - In Direct3D's layout, a column-major `float1x3` and a row-major `float3x1` are stored as a
//!   `float[3]`, since each number starts a register.
//!
//! Such a member is rearranged when it is read or written whole. An index leads straight to the
//! stored cell, so threads may write different cells of one matrix.

use std::rc::Rc;

use core_pipeline::BufferLayoutRules;
use core_source::Span;
use hir::{ExprId, ExprKind, Key, Length};

use super::{Checked, Checker, Place, Value};
use crate::syntax::ast::Modifiers;
use crate::types::{Numeric, Shape, Ty};

impl Checker<'_> {
    pub(super) fn is_row_major(&self, modifiers: Modifiers) -> bool {
        let orders = [
            (Modifiers::ROW_MAJOR, true),
            (Modifiers::COLUMN_MAJOR, false),
            (Modifiers::PACK_ROWS, true),
            (Modifiers::PACK_COLUMNS, false),
        ];
        let given = orders.into_iter().find(|&(flag, _)| modifiers.contains(flag));
        given.map_or(self.settings.options.row_major, |(_, rows)| rows)
    }

    /// `member` selects from a block.
    pub(super) fn is_member_row_major(&self, member: ExprId) -> bool {
        let qualifiers = self.program.own_qualifiers(&self.program[member]);
        let order = qualifiers.and_then(|it| it.layout.get(Key::MatrixOrder));
        // The tree's matrix is the transpose of HLSL's.
        order == Some(hir::Value::RowMajor(false))
    }

    /// `None` if it is stored as it is.
    pub(super) fn stored_type(&self, ty: &Ty, is_row_major: bool) -> Option<Ty> {
        if let Ty::Array(element, length) = ty {
            return Some(self.stored_type(element, is_row_major)?.array(*length));
        }
        let Numeric { element, shape } = ty.numeric()?;
        let is_direct3d = self.settings.options.layout == Some(BufferLayoutRules::Direct3d);
        match (shape, is_row_major) {
            (Shape::Matrix(rows @ 2.., columns @ 2..), false) if !element.scalar.is_float() => {
                Some(element.shaped(Shape::Matrix(columns, rows)).into())
            }
            (Shape::Matrix(1, count @ 2..), false) | (Shape::Matrix(count @ 2.., 1), true)
                if is_direct3d =>
            {
                Some(Ty::from(element).array(Length::Fixed(count.into())))
            }
            _ => None,
        }
    }

    /// Makes a member usable. It has the type that was declared, but its node has the stored one.
    pub(super) fn read_member(
        &mut self,
        member: Value,
        is_row_major: bool,
        span: Span,
    ) -> Checked<Value> {
        match self.stored_type(&member.ty, is_row_major) {
            Some(stored) => self.seen_as(member.retyped(stored), &member.ty, span),
            None => Ok(member),
        }
    }

    /// What a member with the order `is_row_major` holds for this value.
    pub(super) fn as_stored(
        &mut self,
        value: &Value,
        is_row_major: bool,
        span: Span,
    ) -> Checked<Value> {
        match self.stored_type(&value.ty, is_row_major) {
            Some(stored) => self.rearranged(value, &stored, span),
            None => Ok(value.clone()),
        }
    }

    fn seen_as(&mut self, stored: Value, ty: &Ty, span: Span) -> Checked<Value> {
        let stored = self.settled(stored);
        let value = self.rearranged(&stored, ty, span)?;
        let place = match stored.place {
            Place::None => Place::None,
            _ => Place::Rearranged(Rc::new(stored)),
        };
        Ok(Value { place, ..value })
    }

    /// Converts from the stored type to the declared one, or back.
    pub(super) fn rearranged(&mut self, value: &Value, to: &Ty, span: Span) -> Checked<Value> {
        match (&value.ty, to) {
            (Ty::Array(..), Ty::Array(element, _)) => {
                let mut elements = Vec::new();
                for part in self.parts(value, span)? {
                    elements.push(self.rearranged(&part, element, span)?.id);
                }
                Ok(self.operation(ExprKind::Construct, elements, to.clone(), span))
            }
            (Ty::Numeric(_), Ty::Numeric(_)) => self.transpose(value, span),
            _ => self.compose(vec![value.clone()], to, span),
        }
    }

    /// `base[index]`, of the type `part`. `None` unless `base` is stored as another type.
    pub(super) fn stored_part(
        &mut self,
        base: &Value,
        index: &Value,
        part: &Ty,
        span: Span,
    ) -> Checked<Option<Value>> {
        let value = match (&base.place, &base.ty) {
            (Place::Rearranged(stored), Ty::Array(..)) => {
                let element = self.index(stored, index, span)?;
                self.seen_as(element, part, span)?
            }
            (Place::Rearranged(columns), Ty::Numeric(matrix)) if matrix.shape.is_grid() => {
                let index = Value { id: self.computed_now(index.id), ..index.clone() };
                let mut cells = Vec::new();
                for column in self.parts(columns, span)? {
                    cells.push(self.index(&column, &index, span)?.id);
                }
                let row = self.operation(ExprKind::Construct, cells, part.clone(), span);
                Value { place: Place::Row(columns.clone(), Rc::new(index)), ..row }
            }
            (Place::Rearranged(cells), _) => self.index(cells, index, span)?.retyped(part.clone()),
            (Place::Row(columns, row), _) => {
                let column = self.index(columns, index, span)?;
                self.index(&column, row, span)?
            }
            _ => return Ok(None),
        };
        Ok(Some(value))
    }
}
