//! Implicit conversions and casts. Any number converts to any other, a scalar spreads over a vector
//! or a matrix, and a larger one of those is cut down to a smaller.

use core_source::Span;
use hir::{Class, ExprKind, Scalar};

use super::{Checked, Checker, Place, Value};
use crate::syntax::ast::{self, TypeName};
use crate::types::{Element, Numeric, ResourceKind, Shape, StructId, Ty};

/// Direct3D converts a float that is out of range to the nearest integer, as the chips do.
fn saturated(value: f64, to: Scalar) -> u64 {
    let count = 1i128 << to.bits();
    let least = if to.class() == Class::Signed { -count / 2 } else { 0 };
    to.encode_integer((value as i128).clamp(least, least + count - 1))
}

impl Checker<'_> {
    pub fn convert(&mut self, value: &Value, to: &Ty) -> Checked<Value> {
        let span = self.span_of(value);
        self.usable(to, span)?;
        if value.ty == *to {
            return Ok(value.clone());
        }
        if self.conversion_cost(&value.ty, to).is_none() {
            let message = format!(
                "a `{}` cannot be converted to a `{}`",
                self.spell(&value.ty),
                self.spell(to)
            );
            return self.fail(span, message);
        }
        if let (Some(from), Some(wanted)) = (value.ty.numeric(), to.numeric())
            && from.shape.count() > wanted.shape.count()
        {
            let message =
                format!("this `{}` is cut down to a `{}`", self.spell(&value.ty), self.spell(to));
            self.report.warning(span, message);
        }
        self.cast(value, to, span)
    }

    pub(super) fn cast_expression(
        &mut self,
        ty: &TypeName,
        operand: &ast::Expr,
        span: Span,
    ) -> Checked<Value> {
        let ty = self.type_of(ty)?;
        if matches!(operand.kind, ast::ExprKind::List(_)) {
            return self.initializer(operand, &ty);
        }
        let value = self.expression(operand)?;
        self.cast(&value, &ty, span)
    }

    pub fn cast(&mut self, value: &Value, to: &Ty, span: Span) -> Checked<Value> {
        self.usable(to, span)?;
        let is_integer = |ty: &Ty| {
            ty.numeric()
                .is_some_and(|it| it.shape == Shape::Scalar && !it.element.scalar.is_float())
        };
        match (&value.ty, to) {
            (from, _) if from == to => Ok(value.clone()),
            (_, Ty::Void) => Ok(self.operation(ExprKind::Sequence, vec![value.id], Ty::Void, span)),
            (Ty::Numeric(from), Ty::Numeric(wanted)) if from.shape.converts_to(wanted.shape) => {
                self.convert_numeric(value, *from, *wanted, span)
            }
            (_, &Ty::CooperativeMatrix(matrix)) => self.cast_to_matrix(value, matrix, span),
            (Ty::Pointer(..) | Ty::Null, _) | (_, Ty::Pointer(..))
                if [&value.ty, to]
                    .iter()
                    .all(|ty| matches!(ty, Ty::Pointer(..) | Ty::Null) || is_integer(ty)) =>
            {
                self.convert_address(value, to, span)
            }
            (Ty::Resource(from), Ty::Resource(wanted)) if from.kind == ResourceKind::Heap => {
                self.heap_resource(value, wanted, span)
            }
            (Ty::Numeric(_), Ty::Resource(wanted))
                if wanted.kind == ResourceKind::AccelerationStructure && self.is_slang() =>
            {
                self.structure_at(value, wanted, span)
            }
            (Ty::Resource(from), _) if from.kind.is_constants() => {
                let contents = self.contents_of(value, span)?;
                self.cast(&contents, to, span)
            }
            (Ty::Struct(_), &Ty::Struct(base)) if self.conversion_cost(&value.ty, to).is_some() => {
                self.as_base(value.clone(), base, span)
            }
            _ if !self.has_data(to) && self.conversion_cost(&value.ty, to).is_some() => {
                Ok(value.retyped(to.clone()))
            }
            _ => self.flat_cast(value, to, span),
        }
    }

    /// The `object.Base` of `object.Base::member`.
    pub(super) fn base_expression(
        &mut self,
        object: &ast::Expr,
        base: &TypeName,
        span: Span,
    ) -> Checked<Value> {
        let object = self.expression(object)?;
        let object = self.object_of(object, span)?;
        let ty = self.type_of(base)?;
        self.usable(&ty, base.span)?;
        let Ty::Struct(id) = ty else {
            return self.fail(base.span, format!("a `{}` is not a structure", self.spell(&ty)));
        };
        self.as_base(object, id, span)
    }

    /// The part of an object that is its base class `base`.
    pub(super) fn as_base(
        &mut self,
        mut object: Value,
        base: StructId,
        span: Span,
    ) -> Checked<Value> {
        while let Ty::Struct(id) = object.ty
            && id != base
            && self.types.structs[id].base.is_some()
        {
            object = self.field(&object, id, 0, span)?;
        }
        if object.ty != Ty::Struct(base) {
            return self.fail(
                span,
                format!("this needs an object of the type `{}`", self.spell(&Ty::Struct(base))),
            );
        }
        Ok(object)
    }

    /// Between pointers and integers, by way of a 64-bit address.
    fn convert_address(&mut self, value: &Value, to: &Ty, span: Span) -> Checked<Value> {
        let integer = Ty::from(Element::from(Scalar::Uint64));
        let address = match value.ty {
            Ty::Pointer(..) => self.operation(ExprKind::Convert, vec![value.id], integer, span),
            Ty::Null => value.retyped(integer),
            _ => self.cast(value, &integer, span)?,
        };
        match to {
            Ty::Pointer(..) => {
                Ok(self.operation(ExprKind::Convert, vec![address.id], to.clone(), span))
            }
            _ => self.cast(&address, to, span),
        }
    }

    fn convert_numeric(
        &mut self,
        value: &Value,
        from: Numeric,
        to: Numeric,
        span: Span,
    ) -> Checked<Value> {
        // Whichever comes first leaves fewer components to convert.
        if to.shape.count() > from.shape.count() {
            let converted = self.with_element(value, from, to.element, span)?;
            return self.reshaped(&converted, from.shape, to, span);
        }
        let narrowed = to.with_element(from.element);
        let reshaped = self.reshaped(value, from.shape, narrowed, span)?;
        self.with_element(&reshaped, narrowed, to.element, span)
    }

    fn with_element(
        &mut self,
        value: &Value,
        from: Numeric,
        element: Element,
        span: Span,
    ) -> Checked<Value> {
        let to = from.with_element(element);
        if from.element.scalar == element.scalar {
            return Ok(value.retyped(to));
        }
        if let Some(wide) = self.wide_literal(value).filter(|_| element.scalar.is_integer()) {
            return Ok(self.literal(element, saturated(wide, element.scalar), span).retyped(to));
        }
        if let Some(wide) = self.wide_literal(value).filter(|_| element.scalar == Scalar::Double) {
            return Ok(self.literal(element, wide.to_bits(), span).retyped(to));
        }
        if from.element.scalar.is_float()
            && element.scalar.is_integer()
            && let Some(floats) = self.program[value.id].folded()
        {
            let saturate = |&bits: &u64| saturated(from.element.scalar.real(bits), element.scalar);
            let integers = floats.iter().map(saturate).collect();
            return Ok(Value::new(self.program.add_literal(to.lowered(), integers, span), to));
        }
        self.by_rows(std::slice::from_ref(value), to, span, |checker, rows, ty| {
            Ok(checker.operation(ExprKind::Convert, vec![rows[0].id], ty, span))
        })
    }

    /// `value` has the element of `to` already.
    fn reshaped(&mut self, value: &Value, from: Shape, to: Numeric, span: Span) -> Checked<Value> {
        let count = to.shape.count();
        match (from, to.shape) {
            _ if from == to.shape => Ok(value.retyped(to)),
            _ if !from.is_grid() && !to.shape.is_grid() => Ok(if from.count() == count {
                value.retyped(to)
            } else if from.count() == 1 {
                self.operation(ExprKind::Construct, vec![value.id], to, span)
            } else {
                self.swizzle(value, (0..count).collect(), span)?.retyped(to)
            }),
            (Shape::Matrix(..), Shape::Matrix(rows, columns)) if from.count() > 1 => {
                let whole = self.reusable(value);
                let mut kept = Vec::new();
                for index in 0..rows {
                    let row = self.part(&whole, index.into(), span)?;
                    kept.push(self.cast(&row, &to.element.vector(columns).into(), span)?);
                }
                Ok(Value { place: Place::None, ..self.matrix_of_rows(&kept, to, span) })
            }
            _ => self.flat_cast(value, &to.into(), span),
        }
    }

    /// Applies `operation` to the operands, or to each row if the result is a matrix. An operand
    /// that is a scalar stands for every row.
    pub(super) fn by_rows(
        &mut self,
        operands: &[Value],
        result: Numeric,
        span: Span,
        mut operation: impl FnMut(&mut Self, &[Value], Numeric) -> Checked<Value>,
    ) -> Checked<Value> {
        let Shape::Matrix(count @ 2.., columns @ 2..) = result.shape else {
            return Ok(operation(self, operands, result)?.retyped(result));
        };
        let operands = self.all_reusable(operands);
        let mut rows = Vec::new();
        for index in 0..count {
            let mut parts = Vec::new();
            for operand in &operands {
                let is_matrix = self.numeric_of(operand)?.shape.is_grid();
                parts.push(if is_matrix {
                    self.part(operand, index.into(), span)?
                } else {
                    operand.clone()
                });
            }
            rows.push(operation(self, &parts, result.element.vector(columns))?);
        }
        Ok(self.matrix_of_rows(&rows, result, span))
    }

    pub(super) fn matrix_of_rows(&mut self, rows: &[Value], matrix: Numeric, span: Span) -> Value {
        match rows {
            [only] => only.retyped(matrix),
            _ => self.operation(
                ExprKind::Construct,
                rows.iter().map(|row| row.id).collect(),
                matrix,
                span,
            ),
        }
    }
}
