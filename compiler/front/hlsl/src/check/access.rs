//! Selecting from a value: `[i]`, `.field`, `.xyz`, `._m01` and `*pointer`.

use std::rc::Rc;

use core_source::Span;
use hir::{BinaryOp, Class, ExprKind, ImageKind, Length, Scalar, Type};
use preprocess::Reported;

use super::cooperative::element_of;
use super::scope::{ScopeId, Symbol};
use super::structure::Bits;
use super::{Checked, Checker, Field, Place, Value};
use crate::syntax::ast::{self, ExprKind as Written, Modifiers, Name, Segment};
use crate::types::{Element, Numeric, ResourceKind, Shape, StructId, Ty};

/// The rows and columns that `_m00_m11` or `_11_22` names.
fn parse_cells(text: &str) -> Option<Vec<(u32, u32)>> {
    let cell = |text: &str| match *text.as_bytes() {
        [b'm', row @ b'0'..=b'3', column @ b'0'..=b'3'] => Some((row - b'0', column - b'0')),
        [row @ b'1'..=b'4', column @ b'1'..=b'4'] => Some((row - b'1', column - b'1')),
        _ => None,
    };
    let cells = text
        .strip_prefix('_')?
        .split('_')
        .map(|text| cell(text).map(|(a, b)| (a.into(), b.into())));
    cells.collect::<Option<Vec<_>>>().filter(|cells| cells.len() <= 4)
}

/// How a part of `whole` is assigned to.
fn place_within(whole: &Value) -> Place {
    match whole.place {
        Place::Texel(..) | Place::Part(_) | Place::Cells(_) => Place::Part(Rc::new(whole.clone())),
        _ => whole.place.clone(),
    }
}

impl Checker<'_> {
    pub(super) fn index_expression(
        &mut self,
        base: &ast::Expr,
        index: &ast::Expr,
        span: Span,
    ) -> Checked<Value> {
        // `texture.mips[level][position]` and `texture.sample[sample][position]`
        let base = match &base.kind {
            Written::Index(inner, level)
                if let Written::Field(object, name) = &inner.kind
                    && matches!(&*name.name.text, "mips" | "sample") =>
            {
                let object = self.expression(object)?;
                let level = self.expression(level)?;
                if matches!(object.ty.resource_kind(), Some(ResourceKind::Image(_))) {
                    let position = self.expression(index)?;
                    return self.texel(&object, &position, Some(&level), span);
                }
                let array = self.member_of(object, &name.name, inner.span)?;
                self.index(&array, &level, base.span)?
            }
            _ => self.expression(base)?,
        };
        let index = self.expression(index)?;
        self.index(&base, &index, span)
    }

    pub fn index(&mut self, base: &Value, index: &Value, span: Span) -> Checked<Value> {
        match &base.ty {
            Ty::Resource(resource) => match resource.kind {
                ResourceKind::Image(_) => return self.texel(base, index, None, span),
                ResourceKind::Structured { .. } => return self.buffer_element(base, index, span),
                _ => {}
            },
            Ty::Struct(_) => return self.overloaded("[]", &[base.clone(), index.clone()], span),
            Ty::Pointer(..) => {
                let pointer = self.binary(BinaryOp::Add, base, index, span)?;
                return self.dereference(&pointer, span);
            }
            _ => {}
        }
        let (part, length) = match &base.ty {
            Ty::Array(element, length) => (Ty::clone(element), *length),
            &Ty::Numeric(Numeric { element, shape: Shape::Vector(count) }) => {
                (element.into(), Length::Fixed(count.into()))
            }
            &Ty::Numeric(Numeric { element, shape: Shape::Matrix(rows, columns) }) => {
                (element.shaped(Shape::Vector(columns)).into(), Length::Fixed(rows.into()))
            }
            // Only the chip knows how many elements an invocation has.
            &Ty::CooperativeMatrix(matrix) => (element_of(matrix), Length::Unsized),
            ty => return self.fail(span, format!("a `{}` cannot be indexed", self.spell(ty))),
        };
        let mut index = self.checked_index(index, length)?;
        if part.resource_kind() == Some(ResourceKind::Heap) {
            return Ok(Value::new(self.cast(&index, &Element::UINT.into(), span)?.id, part));
        }
        let mut links = Vec::new();
        if !base.links.is_empty() {
            index = self.cast(&index, &Element::UINT.into(), span)?;
            index = self.reusable(&index);
            links = self.element_links(&base.links, length, index.id, span);
        }
        if !self.has_data(&part) || (base.ty.numeric().is_some() && length == Length::Fixed(1)) {
            self.emit(index.id);
            return Ok(Value { links, ..base.retyped(part) });
        }
        if let Some(part) = self.stored_part(base, &index, &part, span)? {
            return Ok(part);
        }
        let element = self.operation(ExprKind::Index, vec![base.id, index.id], part, span);
        Ok(Value { links, place: place_within(base), ..element })
    }

    /// An `int` or a `uint`.
    pub(super) fn checked_index(&mut self, index: &Value, length: Length) -> Checked<Value> {
        let is_signed = self.numeric_of(index)?.element.scalar.class() == Class::Signed;
        let index =
            self.convert(index, &if is_signed { Element::INT } else { Element::UINT }.into())?;
        let span = self.span_of(&index);
        let end = if let Length::Fixed(length) = length { length.into() } else { i128::MAX };
        match self.program[index.id].folded_integer() {
            Some(value) if !(0..end).contains(&value) && self.frame.is_dead => {
                Ok(self.uint(0, span))
            }
            Some(value) if value < 0 => self.fail(span, format!("the index {value} is negative")),
            Some(value) if value >= end => {
                self.fail(span, format!("the index {value} is past the last element, {}", end - 1))
            }
            _ => Ok(index),
        }
    }

    pub fn part(&mut self, whole: &Value, index: u32, span: Span) -> Checked<Value> {
        let index = self.uint(index, span);
        self.index(whole, &index, span)
    }

    pub(super) fn pointee_of(&mut self, pointer: &ast::Expr, span: Span) -> Checked<Value> {
        let pointer = self.expression(pointer)?;
        self.dereference(&pointer, span)
    }

    pub(super) fn dereference(&mut self, pointer: &Value, span: Span) -> Checked<Value> {
        let (Ty::Pointer(pointee, _), Type::Reference(id, _)) =
            (&pointer.ty, self.lowered(&pointer.ty))
        else {
            return self.fail(span, format!("a `{}` is not a pointer", self.spell(&pointer.ty)));
        };
        self.require_complete(pointee, span)?;
        if self.link_count(pointee) > 0 {
            return self.fail(span, "a pointer cannot point to resources");
        }
        let block = self.referent(id);
        let stored = block.part(0);
        let block = self.node(ExprKind::Dereference, vec![pointer.id], block, span);
        let id = self.node(ExprKind::Member(0), vec![block], stored, span);
        let value = Value { place: Place::Direct, ..Value::new(id, Ty::clone(pointee)) };
        self.read_member(value, self.is_row_major(Modifiers::empty()), span)
    }

    /// The scope that `base` names in `base.member`. Slang writes a `.` where HLSL has `::`.
    pub(super) fn static_scope(&mut self, base: &ast::Expr) -> Checked<Option<ScopeId>> {
        let (symbol, segment) = match &base.kind {
            Written::Path(path) if self.is_slang() => {
                (self.resolve(path, Symbol::is_any)?, path.last())
            }
            Written::Field(inner, segment) if self.is_slang() => {
                let scope = self.static_scope(inner)?;
                (
                    scope.and_then(|it| self.scopes.member(it, &segment.name.text, usize::MAX)),
                    &**segment,
                )
            }
            _ => return Ok(None),
        };
        symbol.filter(Symbol::has_members).map(|symbol| self.scope_of(symbol, segment)).transpose()
    }

    pub(super) fn field_expression(
        &mut self,
        base: &ast::Expr,
        segment: &Segment,
        span: Span,
    ) -> Checked<Value> {
        let name = &segment.name;
        if let Some(constant) = self.type_constant(base, name, span)? {
            return Ok(constant);
        }
        if let Some(scope) = self.static_scope(base)? {
            return match self.scopes.member(scope, &name.text, usize::MAX) {
                Some(symbol) => self.value_of(symbol, name),
                None => self.no_such_member(scope, "this namespace or type", name),
            };
        }
        let base = self.expression(base)?;
        self.member_of(base, name, span)
    }

    /// A constant buffer and a pointer have the members of what they hold.
    pub(super) fn object_of(&mut self, value: Value, span: Span) -> Checked<Value> {
        match &value.ty {
            Ty::Resource(resource) if resource.kind.is_constants() => {
                self.contents_of(&value, span)
            }
            Ty::Pointer(..) if self.is_slang() => self.dereference(&value, span),
            _ => Ok(value),
        }
    }

    fn member_of(&mut self, base: Value, name: &Name, span: Span) -> Checked<Value> {
        let base = self.object_of(base, span)?;
        match base.ty {
            Ty::Struct(id) => {
                let scope = self.types.structs[id].scope;
                match self.scopes.member(scope, &name.text, usize::MAX) {
                    Some(Symbol::Field(owner, index)) => {
                        let object = self.as_base(base, owner, span)?;
                        self.checked_field(&object, owner, index, span)
                    }
                    Some(symbol) => self.value_of(symbol, name),
                    None => {
                        self.no_such_member(scope, &format!("`{}`", self.spell(&base.ty)), name)
                    }
                }
            }
            Ty::Array(_, Length::Fixed(length)) if &*name.text == "Length" => {
                Ok(self.uint(length, span))
            }
            // FXC has this, though DXC does not.
            Ty::Resource(ref resource)
                if &*name.text == "Length"
                    && matches!(resource.kind, ResourceKind::Image(image) if image.kind != ImageKind::Subpass) =>
            {
                let texture = self.texture(&base, span)?;
                self.image_size(&texture, None, span)
            }
            Ty::Numeric(numeric) => self.components(&base, numeric, name, span),
            _ => self.fail(
                name.span,
                format!("a `{}` has no member `{}`", self.spell(&base.ty), name.text),
            ),
        }
    }

    pub(super) fn checked_field(
        &mut self,
        object: &Value,
        id: StructId,
        index: usize,
        span: Span,
    ) -> Checked<Value> {
        let field = self.field(object, id, index, span)?;
        self.usable(&field.ty, span)?;
        Ok(field)
    }

    pub fn field(
        &mut self,
        object: &Value,
        id: StructId,
        index: usize,
        span: Span,
    ) -> Checked<Value> {
        let fields = self.fields_of(id);
        let Field { ty, modifiers, member, bits, first_link, .. } =
            fields.get(index).ok_or(Reported)?;
        let links =
            object.links.iter().skip(*first_link).take(self.link_count(ty)).copied().collect();
        let place = place_within(object);
        let Some(member) = *member else {
            self.emit(object.id);
            return Ok(Value { place, ..self.without_data(ty.clone(), links, span) });
        };
        let stored = self.lowered(&Ty::Struct(id)).part(member);
        let id = self.node(ExprKind::Member(member), vec![object.id], stored, span);
        let value = Value { id, ty: ty.clone(), links, place };
        match *bits {
            Some(bits) => self.bit_field(value.retyped(Self::unit_element(ty)), ty, bits, span),
            None => self.read_member(value, self.is_row_major(*modifiers), span),
        }
    }

    /// The integer that bit fields of this type are kept in.
    pub(super) fn unit_element(ty: &Ty) -> Element {
        ty.numeric().map_or(Scalar::Uint, |it| it.element.scalar.with_class(Class::Unsigned)).into()
    }

    pub(super) fn bit_field(
        &mut self,
        unit: Value,
        ty: &Ty,
        bits: Bits,
        span: Span,
    ) -> Checked<Value> {
        let unit = self.settled(unit);
        let scalar = self.lowered(ty).as_scalar().unwrap_or(Scalar::Uint);
        let offset = self.uint(bits.offset, span);
        let width = self.uint(bits.width, span);
        let value = if scalar.class() == Class::Signed {
            // Shifting it to the top and down again extends its sign.
            let signed = self.cast(&unit, &Element::from(scalar).into(), span)?;
            let unused = self.uint(scalar.bits() - bits.width, span);
            self.formula("x << (z - y) >> z", &[signed, offset, unused], span)?
        } else {
            let ones = self.number(Self::unit_element(ty), -1, span);
            self.formula(
                "x >> y & w >> (8 * sizeof(w) - z)",
                &[unit.clone(), offset, width, ones],
                span,
            )?
        };
        let place = match unit.place {
            Place::None | Place::ReadOnly(_) => unit.place.clone(),
            _ => Place::Bits(Rc::new(unit), bits),
        };
        Ok(Value { place, ..self.cast(&value, ty, span)? })
    }

    /// `unit` with `value` in place of one bit field.
    pub(super) fn insert_bits(
        &mut self,
        unit: &Value,
        value: &Value,
        bits: Bits,
        span: Span,
    ) -> Checked<Value> {
        let value = self.cast(value, &unit.ty, span)?;
        let offset = self.uint(bits.offset, span);
        let mask =
            self.number(Self::unit_element(&unit.ty), ((1 << bits.width) - 1) << bits.offset, span);
        self.formula("x & ~w | y << z & w", &[unit.clone(), value, offset, mask], span)
    }

    fn components(
        &mut self,
        base: &Value,
        numeric: Numeric,
        name: &Name,
        span: Span,
    ) -> Checked<Value> {
        let no_member = format!("a `{}` has no member `{}`", self.spell(&base.ty), name.text);
        if let Shape::Matrix(..) = numeric.shape {
            let Some(cells) = parse_cells(&name.text) else {
                return self.fail_with_help(
                    name.span,
                    no_member,
                    "a matrix's cells are named as in `_m00` or `_11_22`",
                );
            };
            return self.cells(base, numeric.element, &cells, span);
        }
        let Some(components) = hir::parse_swizzle(&name.text, &["xyzw", "rgba"]) else {
            let help = "a swizzle is up to four letters, all from one of `xyzw` and `rgba`";
            return self.fail_with_help(name.span, no_member, help);
        };
        if let Some((letter, _)) =
            name.text.chars().zip(&components).find(|(_, it)| **it >= numeric.shape.count())
        {
            return self.fail(
                name.span,
                format!("a `{}` has no component `{letter}`", self.spell(&base.ty)),
            );
        }
        self.swizzle(base, components, span)
    }

    pub fn swizzle(&mut self, base: &Value, components: Vec<u8>, span: Span) -> Checked<Value> {
        let ty = self.numeric_of(base)?.element.vector(components.len() as u8);
        if components == [0] && base.ty == ty.into() {
            return Ok(base.clone());
        }
        let repeats =
            (1..components.len()).any(|index| components[..index].contains(&components[index]));
        let place = match base.place {
            Place::None => Place::None,
            _ if repeats => Place::ReadOnly("it names a component twice"),
            Place::Rearranged(_) | Place::Row(..) => {
                let Numeric { element, shape } = self.numeric_of(base)?;
                let vector = base.retyped(element.vector(shape.count()));
                let cells = components.iter().map(|&index| self.part(&vector, index.into(), span));
                let cells = cells.collect::<Checked<_>>()?;
                return Ok(self.vector_of_cells(cells, element, base, span));
            }
            _ => place_within(base),
        };
        Ok(Value {
            place,
            ..self.operation(ExprKind::Swizzle(components), vec![base.id], ty, span)
        })
    }

    fn cells(
        &mut self,
        base: &Value,
        element: Element,
        cells: &[(u32, u32)],
        span: Span,
    ) -> Checked<Value> {
        let matrix = match base.place {
            Place::None if cells.len() > 1 => self.reusable(base),
            _ => self.settled(base.clone()),
        };
        let mut values = Vec::new();
        for &(row, column) in cells {
            let row = self.part(&matrix, row, span)?;
            values.push(self.part(&row, column, span)?);
        }
        Ok(self.vector_of_cells(values, element, base, span))
    }

    fn vector_of_cells(
        &mut self,
        values: Vec<Value>,
        element: Element,
        base: &Value,
        span: Span,
    ) -> Value {
        if let [only] = &values[..] {
            return only.clone();
        }
        let ids = values.iter().map(|cell| cell.id).collect();
        let vector =
            self.operation(ExprKind::Construct, ids, element.vector(values.len() as u8), span);
        let place = if matches!(base.place, Place::None) {
            Place::None
        } else {
            Place::Cells(values.into())
        };
        Value { place, ..vector }
    }
}
