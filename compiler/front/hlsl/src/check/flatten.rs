//! Lists in braces, constructors, and casts between aggregates.
//!
//! In all three, HLSL looks only at the order of the numbers, however they are grouped:
//! `float4 a[2] = { v3, 1, 2, v2, 3 }`. So the given values wait in a queue, and the wanted type is
//! built from its front. A value is taken apart only if it does not fit as it is.

use std::collections::VecDeque;

use core_source::Span;
use hir::{ExprKind, Length};
use preprocess::Reported;

use super::{Checked, Checker, Field, Value};
use crate::limits::MAX_VALUE_SCALARS;
use crate::syntax::ast;
use crate::types::{Element, Numeric, Shape, StructId, Ty};

enum Supply {
    Queue(VecDeque<Value>),
    /// One scalar for every number, as in `(Light)0`.
    Repeat(Value),
}

impl Checker<'_> {
    /// The value that a variable of type `ty` starts with. It settles the size of an unsized array.
    pub(super) fn initializer(&mut self, written: &ast::Expr, ty: &Ty) -> Checked<Value> {
        let ast::ExprKind::List(items) = &written.kind else {
            let value = self.expression(written)?;
            return match (ty, &value.ty) {
                (Ty::Array(element, Length::Unsized), Ty::Array(_, length)) => {
                    self.convert(&value, &Ty::Array(element.clone(), *length))
                }
                _ => self.convert(&value, ty),
            };
        };
        self.usable(ty, written.span)?;
        self.nested(written.span, |checker| {
            if checker.is_slang()
                && let Some(value) = checker.slang_list(items, ty, written.span)?
            {
                return Ok(value);
            }
            let mut values = Vec::new();
            checker.flat_items(items, &mut values)?;
            checker.compose(values, ty, written.span)
        })
    }

    fn flat_items(&mut self, items: &[ast::Expr], values: &mut Vec<Value>) -> Checked<()> {
        for item in items {
            match &item.kind {
                ast::ExprKind::List(inner) => {
                    self.nested(item.span, |it| it.flat_items(inner, values))?
                }
                _ => values.push(self.expression(item)?),
            }
        }
        Ok(())
    }

    /// In Slang, a list of lists gives one part each, and what it leaves out gets its default.
    fn slang_list(&mut self, items: &[ast::Expr], ty: &Ty, span: Span) -> Checked<Option<Value>> {
        let is_list = |item: &ast::Expr| matches!(item.kind, ast::ExprKind::List(_));
        let (Ty::Array(element, length), true) = (ty, items.iter().all(is_list)) else {
            return Ok(None);
        };
        let length = length.known().map_or(items.len(), |length| length as usize);
        if items.is_empty() || items.len() != length {
            return Ok(None);
        }
        let parts =
            items.iter().map(|item| self.initializer(item, element)).collect::<Checked<_>>()?;
        self.compose(parts, ty, span).map(Some)
    }

    /// Builds a value of exactly the numbers in `values`.
    pub fn compose(&mut self, mut values: Vec<Value>, ty: &Ty, span: Span) -> Checked<Value> {
        let given: u64 = values.iter().map(|value| self.leaf_count(&value.ty)).sum();
        let mut ty = ty.clone();
        if let Ty::Array(element, Length::Unsized) = &ty {
            let length = given.div_ceil(self.leaf_count(element).max(1)).max(1);
            ty =
                self.within_limits(Ty::Array(element.clone(), Length::Fixed(length as u32)), span)?;
        }
        let wanted = self.leaf_count(&ty);
        if given > wanted || (given < wanted && !self.is_slang()) {
            let message =
                format!("a `{}` needs {wanted} values, but this has {given}", self.spell(&ty));
            return self.fail(span, message);
        }
        // A value that is taken apart is computed ahead, so those before it must be as well.
        let fits = |value: &Value| value.ty.numeric().is_some_and(|it| it.shape == Shape::Scalar);
        let is_vector = ty.numeric().is_some_and(|it| !it.shape.is_grid());
        if !is_vector && !values.iter().all(fits) {
            values = self.all_reusable(&values);
        }
        self.build(&ty, &mut Supply::Queue(values.into()), span)
    }

    pub(super) fn flat_cast(&mut self, value: &Value, ty: &Ty, span: Span) -> Checked<Value> {
        let is_scalar = value.ty.numeric().is_some_and(|it| it.shape.count() == 1);
        let can_build = self.has_data(ty) || matches!(ty, Ty::Struct(_));
        if can_build && is_scalar {
            let scalar = self.reusable(value);
            return self.build(ty, &mut Supply::Repeat(scalar), span);
        }
        if !can_build
            || !self.has_data(&value.ty)
            || self.leaf_count(&value.ty) < self.leaf_count(ty)
        {
            let message =
                format!("a `{}` cannot be cast to a `{}`", self.spell(&value.ty), self.spell(ty));
            return self.fail(span, message);
        }
        self.build(ty, &mut Supply::Queue([value.clone()].into()), span)
    }

    pub fn zero(&mut self, ty: &Ty, span: Span) -> Checked<Value> {
        let zero = self.number(Element::INT, 0, span);
        self.build(ty, &mut Supply::Repeat(zero), span)
    }

    /// Zeros, but for the fields that Slang gives initial values.
    pub(super) fn default_value(&mut self, ty: &Ty, span: Span) -> Checked<Value> {
        self.build(ty, &mut Supply::Queue(VecDeque::new()), span)
    }

    fn build(&mut self, ty: &Ty, supply: &mut Supply, span: Span) -> Checked<Value> {
        self.may_go_on(span)?;
        self.usable(ty, span)?;
        if let Supply::Queue(queue) = supply
            && let Some(whole) = queue.pop_front_if(|front| front.ty == *ty)
        {
            return Ok(whole);
        }
        if self.leaf_count(ty) > MAX_VALUE_SCALARS {
            return self.fail(
                span,
                format!("this value has more than the limit of {MAX_VALUE_SCALARS} scalars"),
            );
        }
        match ty {
            &Ty::Numeric(
                matrix @ Numeric { shape: Shape::Matrix(rows @ 2.., columns @ 2..), element },
            ) => {
                let row = element.vector(columns);
                let rows: Vec<_> = (0..rows)
                    .map(|_| self.build_vector(row, supply, span))
                    .collect::<Checked<_>>()?;
                Ok(self.matrix_of_rows(&rows, matrix, span))
            }
            Ty::Numeric(vector) => self.build_vector(*vector, supply, span),
            Ty::Array(element, Length::Fixed(length)) if self.link_count(element) == 0 => {
                let elements = (0..*length).map(|_| Ok(self.build(element, supply, span)?.id));
                let elements = elements.collect::<Checked<_>>()?;
                Ok(self.operation(ExprKind::Construct, elements, ty.clone(), span))
            }
            Ty::Struct(id) => self.build_struct(*id, supply, span),
            Ty::Array(..)
                if self.has_data(ty) || matches!(supply, Supply::Queue(it) if !it.is_empty()) =>
            {
                self.refuse("lists for arrays of resources, or of no fixed size,", span)
            }
            _ => match self.next_leaves(supply, 1, span)? {
                Some(leaf) if matches!(supply, Supply::Queue(_)) => self.convert(&leaf, ty),
                _ if self.has_data(ty) => {
                    let null = self.uint(0, span);
                    self.cast(&null, ty, span)
                }
                _ => {
                    let links = self.fresh_links(&ast::Name { text: "query".into(), span }, ty)?;
                    Ok(self.without_data(ty.clone(), links, span))
                }
            },
        }
    }

    fn build_vector(&mut self, vector: Numeric, supply: &mut Supply, span: Span) -> Checked<Value> {
        if let Supply::Repeat(scalar) = supply {
            return self.cast(scalar, &vector.into(), span);
        }
        let mut parts = Vec::new();
        let mut missing = vector.shape.count();
        while missing > 0 {
            let part = match self.next_leaves(supply, missing, span)? {
                Some(part) => part,
                None => self.uint(0, span),
            };
            let count = self.numeric_of(&part)?.shape.count();
            parts.push(self.cast(&part, &vector.element.vector(count).into(), span)?.id);
            missing -= count;
        }
        Ok(match parts[..] {
            [only] => Value::new(only, vector),
            _ => self.operation(ExprKind::Construct, parts, vector, span),
        })
    }

    /// The next scalar, resource or vector of at most `room` components. `None` at the end.
    fn next_leaves(&mut self, supply: &mut Supply, room: u8, span: Span) -> Checked<Option<Value>> {
        let Supply::Queue(queue) = supply else { return Ok(None) };
        while let Some(front) = queue.pop_front() {
            let is_too_large = match &front.ty {
                Ty::Numeric(numeric) => numeric.shape.is_grid() || numeric.shape.count() > room,
                ty => matches!(ty, Ty::Array(..) | Ty::Struct(_)),
            };
            if !is_too_large {
                return Ok(Some(front));
            }
            for part in self.parts(&front, span)?.into_iter().rev() {
                queue.push_front(part);
            }
        }
        Ok(None)
    }

    fn build_struct(&mut self, id: StructId, supply: &mut Supply, span: Span) -> Checked<Value> {
        let mut values = Vec::new();
        for Field { ty, written, .. } in self.fields_of(id).iter() {
            let default = written
                .as_ref()
                .and_then(|(it, index)| it.declarators[*index].initializer.as_ref());
            values.push(match (default, &*supply) {
                (Some(default), Supply::Queue(queue)) if queue.is_empty() => {
                    let frame = self.frame_for(self.types.structs[id].scope);
                    self.in_frame(frame, |it| it.contained(|it| it.initializer(default, ty)))?
                }
                _ => self.build(ty, supply, span)?,
            });
        }
        self.struct_of(id, &values, span)
    }

    /// A structure of a value for each field.
    pub fn struct_of(&mut self, id: StructId, values: &[Value], span: Span) -> Checked<Value> {
        let mut members: Vec<Value> = Vec::new();
        let mut links = Vec::new();
        for (field, value) in self.fields_of(id).iter().zip(values) {
            links.extend(self.frozen(&value.links, span));
            match (field.member, field.bits) {
                (None, _) => self.emit(value.id),
                (Some(_), None) => {
                    members.push(self.as_stored(
                        value,
                        self.is_row_major(field.modifiers),
                        span,
                    )?);
                }
                (Some(_), Some(bits)) => {
                    let unit = match bits.offset {
                        0 => self.number(Self::unit_element(&field.ty), 0, span),
                        _ => members.pop().ok_or(Reported)?,
                    };
                    members.push(self.insert_bits(&unit, value, bits, span)?);
                }
            }
        }
        if members.is_empty() {
            return Ok(self.without_data(Ty::Struct(id), links, span));
        }
        let members = members.iter().map(|member| member.id).collect();
        Ok(Value { links, ..self.operation(ExprKind::Construct, members, Ty::Struct(id), span) })
    }

    /// The fields, elements, rows or components of a value.
    pub fn parts(&mut self, value: &Value, span: Span) -> Checked<Vec<Value>> {
        self.may_go_on(span)?;
        let whole = self.reusable(value);
        let count = match value.ty {
            Ty::Struct(id) => {
                return (0..self.fields_of(id).len())
                    .map(|index| self.field(&whole, id, index, span))
                    .collect();
            }
            Ty::Array(_, Length::Fixed(length)) if u64::from(length) <= MAX_VALUE_SCALARS => length,
            Ty::Numeric(Numeric {
                shape: Shape::Vector(count) | Shape::Matrix(count, _), ..
            }) => count.into(),
            _ => {
                return self
                    .fail(span, format!("a `{}` cannot be taken apart", self.spell(&value.ty)));
            }
        };
        (0..count).map(|index| self.part(&whole, index, span)).collect()
    }

    /// All the numbers in a value, in order.
    pub fn scalars(&mut self, value: &Value, span: Span) -> Checked<Vec<Value>> {
        let mut supply = Supply::Queue([value.clone()].into());
        let mut scalars = Vec::new();
        while let Some(scalar) = self.next_leaves(&mut supply, 1, span)? {
            scalars.push(scalar.retyped(self.numeric_of(&scalar)?.element));
        }
        Ok(scalars)
    }
}
