//! The methods of structured, append, consume and byte-address buffers.

use std::rc::Rc;

use core_source::Span;
use hir::{BinaryOp, Class, ExprId, ExprKind, Intrinsic, Length, Packing, Rules, Scalar, Type};
use preprocess::Reported;
use rspirv::spirv::Op;

use super::descriptor::View;
use super::{Checked, Checker, Handle, Place, Value};
use crate::limits::MAX_VALUE_SCALARS;
use crate::syntax::ast::{Name, Segment};
use crate::types::{Argument, Element, Resource, ResourceKind, Ty};

const WORD_BYTES: u32 = 4;
const METHODS: [&str; 15] = [
    "Load",
    "Load2",
    "Load3",
    "Load4",
    "Store",
    "Store2",
    "Store3",
    "Store4",
    "GetDimensions",
    "Append",
    "Consume",
    "IncrementCounter",
    "DecrementCounter",
    "RestartStrip",
    "InterlockedAdd",
];

impl Checker<'_> {
    pub(super) fn resource_method(
        &mut self,
        object: &Value,
        resource: &Rc<Resource>,
        method: &Segment,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        use ResourceKind::{Bytes, Image, Queue, Stream, Structured};
        let name = &method.name;
        match (resource.kind, &*name.text, arguments) {
            (Image(image), ..) => self.image_method(object, image, name, arguments, span),
            (ResourceKind::RayQuery { flags }, ..) => {
                self.ray_query_method(object, flags, name, arguments, span)
            }
            (Stream(_), "Append", [vertex]) => {
                let handle = self.handle_of(object)?;
                let vertex = self.convert(vertex, &resource.element)?;
                self.emit_vertex(handle.descriptor, Some(&vertex), span)
            }
            (Stream(_), "RestartStrip", []) => {
                let handle = self.handle_of(object)?;
                self.emit_vertex(handle.descriptor, None, span)
            }
            (Structured { .. }, "Load", [index, status @ ..]) if status.len() < 2 => {
                self.always_resident(status, span)?;
                self.buffer_element(object, index, span)
            }
            (Structured { is_writable: true }, "IncrementCounter", []) => {
                self.count(object, 1, span)
            }
            (Structured { is_writable: true }, "DecrementCounter", []) => {
                self.count(object, -1, span)
            }
            (Queue, "Append", [value]) => {
                let index = self.count(object, 1, span)?;
                let element = self.buffer_element(object, &index, span)?;
                self.store_now(&element, value, span)?;
                Ok(self.void(span))
            }
            (Queue, "Consume", []) => {
                let index = self.count(object, -1, span)?;
                let element = self.buffer_element(object, &index, span)?;
                Ok(self.snapshot(&element))
            }
            (Structured { .. } | Queue, "GetDimensions", [count, stride]) => {
                let length = self.buffer_length(object, View::Own, span)?;
                self.store_now(count, &length, span)?;
                let packing = resource.packing.unwrap_or(self.storage_packing());
                let handle = self.handle_of(object)?;
                let elements = self.buffer_data(handle, View::Own, span)?;
                // The tree's matrix is the transpose of HLSL's.
                let rules = Rules { packing, row_major: !self.is_member_row_major(elements) };
                let bytes = rules.extent(&self.program[elements].ty.part(0)).stride();
                let bytes = self.uint(bytes as u32, span);
                self.store_now(stride, &bytes, span)?;
                Ok(self.void(span))
            }
            (Bytes { .. }, "GetDimensions", [size]) => {
                let words = self.buffer_length(object, View::Of(Scalar::Uint), span)?;
                let bytes = self.formula("x * 4", &[words], span)?;
                self.store_now(size, &bytes, span)?;
                Ok(self.void(span))
            }
            (Bytes { is_writable }, _, [address, rest @ ..]) => {
                self.byte_method(object, is_writable, method, address, rest, span)
            }
            _ => self.no_method(object, name, arguments, &METHODS),
        }
    }

    pub(super) fn no_method<T>(
        &mut self,
        object: &Value,
        name: &Name,
        arguments: &[Value],
        known: &[&str],
    ) -> Checked<T> {
        if known.contains(&&*name.text) {
            let types: Vec<_> = arguments.iter().map(|argument| self.spell(&argument.ty)).collect();
            return self.fail(
                name.span,
                format!(
                    "a `{}` has no method `{}({})`",
                    self.spell(&object.ty),
                    name.text,
                    types.join(", ")
                ),
            );
        }
        let message = format!("a `{}` has no method `{}`", self.spell(&object.ty), name.text);
        self.report.unknown(name.span, message, &name.text, known.iter().copied());
        Err(Reported)
    }

    /// Vulkan does not say whether a buffer's memory is mapped, so the status is that of success.
    fn always_resident(&mut self, status: &[Value], span: Span) -> Checked<()> {
        let success = self.uint(0, span);
        status.iter().try_for_each(|status| self.store_now(status, &success, span))
    }

    pub(super) fn buffer_element(
        &mut self,
        buffer: &Value,
        index: &Value,
        span: Span,
    ) -> Checked<Value> {
        let (ty, is_writable) = buffer
            .ty
            .resource()
            .map_or((Ty::Error, false), |it| (it.element.clone(), it.kind.is_writable()));
        let handle = self.handle_of(buffer)?;
        let elements = self.buffer_data(handle, View::Own, span)?;
        let index = self.checked_index(index, Length::Unsized)?;
        let place = if is_writable {
            Place::Direct
        } else {
            Place::ReadOnly("its buffer is not an `RW` one")
        };
        let stored = self.program[elements].ty.part(0);
        let id = self.node(ExprKind::Index, vec![elements, index.id], stored, span);
        let element = Value { place, ..Value::new(id, ty) };
        self.read_member(element, self.is_member_row_major(elements), span)
    }

    fn buffer_length(&mut self, buffer: &Value, view: View, span: Span) -> Checked<Value> {
        let handle = self.handle_of(buffer)?;
        let elements = self.buffer_data(handle, view, span)?;
        let length = self.operation(ExprKind::Length, vec![elements], Element::INT, span);
        self.cast(&length, &Element::UINT.into(), span)
    }

    /// Moves a buffer's counter. Gives the lower of its old and its new value.
    fn count(&mut self, buffer: &Value, step: i128, span: Span) -> Checked<Value> {
        let handle = self.handle_of(buffer)?;
        let counter = self.buffer_data(handle, View::Counter, span)?;
        let amount = self.number(Element::UINT, step, span);
        let old = self.intrinsic(
            Intrinsic::Atomic(Op::AtomicIAdd),
            vec![counter, amount.id],
            Element::UINT,
            span,
        );
        if step > 0 { Ok(old) } else { self.binary(BinaryOp::Add, &old, &amount, span) }
    }

    fn byte_method(
        &mut self,
        buffer: &Value,
        is_writable: bool,
        method: &Segment,
        address: &Value,
        rest: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let name = &method.name;
        let stem = name.text.trim_end_matches(['2', '3', '4']);
        let words = name.text[stem.len()..].parse().ok().filter(|&count| count <= 4).unwrap_or(1);
        let given = match self.template_arguments(method)?.pop() {
            Some((Argument::Type(ty), _)) => Some(ty),
            _ => None,
        };
        let handle = self.handle_of(buffer)?;
        let start = self.convert(address, &Element::UINT.into())?;
        let start = self.reusable(&start);
        let is_row_major = self.settings.options.row_major;
        match (stem, rest) {
            ("Load", [] | [_]) => {
                self.always_resident(rest, span)?;
                let ty = given.unwrap_or(Element::UINT.vector(words).into());
                let stored = self.stored_type(&ty, is_row_major).unwrap_or(ty.clone());
                let mut scalars = Vec::new();
                for (offset, scalar) in self.byte_layout(&stored, span)? {
                    scalars.push(self.load_scalar(handle, &start, offset, scalar, span)?);
                }
                let lowered = self.lowered(&stored);
                let id = self.assemble(&lowered, &mut scalars.into_iter(), span)?;
                self.read_member(Value::new(id, ty), is_row_major, span)
            }
            ("Store", [value]) if is_writable => {
                let own = if words == 1 {
                    value.ty.concrete()
                } else {
                    Element::UINT.vector(words).into()
                };
                let value = self.convert(value, &given.unwrap_or(own))?;
                let value = self.as_stored(&value, is_row_major, span)?;
                let value = self.snapshot(&value);
                let layout = self.byte_layout(&value.ty, span)?;
                let mut scalars = Vec::new();
                self.take_apart(value.id, &mut scalars, span);
                for ((offset, _), scalar) in layout.into_iter().zip(scalars) {
                    self.store_scalar(handle, &start, offset, &scalar, span)?;
                }
                Ok(self.void(span))
            }
            _ if is_writable && name.text.starts_with("Interlocked") && !rest.is_empty() => {
                let is_signed = self.numeric_of(&rest[0])?.element == Element::INT;
                // Slang also has `InterlockedAddI64` and `InterlockedMaxU64`.
                let wide = name.text.strip_suffix("64").map(|it| it.trim_end_matches(['I', 'U']));
                let (operation, scalar) = match wide {
                    Some(operation)
                        if self.numeric_of(&rest[0])?.element.scalar == Scalar::Int64 =>
                    {
                        (operation, Scalar::Int64)
                    }
                    Some(operation) => (operation, Scalar::Uint64),
                    None if name.text.ends_with("F32") => {
                        (name.text.trim_end_matches("F32"), Scalar::Float)
                    }
                    None if name.text.ends_with("FloatBitwise") => (&*name.text, Scalar::Uint),
                    None if name.text.contains("Float") => (&*name.text, Scalar::Float),
                    None if is_signed && name.text.starts_with("InterlockedM") => {
                        (&*name.text, Scalar::Int)
                    }
                    None => (&*name.text, Scalar::Uint),
                };
                let target = self.cell(handle, &start, 0, scalar, span)?;
                self.atomic(&Name { text: operation.into(), ..*name }, &target, rest, span)
            }
            _ => self.no_method(
                buffer,
                name,
                &[std::slice::from_ref(address), rest].concat(),
                &METHODS,
            ),
        }
    }

    /// The offset and the type of each number in `ty`, as a byte-address buffer holds it.
    fn byte_layout(&mut self, ty: &Ty, span: Span) -> Checked<Vec<(u32, Scalar)>> {
        let lowered = self.lowered(ty);
        let is_plain = self.has_data(ty)
            && !lowered.contains(hir::Contents::REFERENCE)
            && self.link_count(ty) == 0;
        if !is_plain || self.leaf_count(ty) > MAX_VALUE_SCALARS {
            return self.fail(
                span,
                format!("a `{}` cannot be kept in a byte-address buffer here", self.spell(ty)),
            );
        }
        let mut layout = Vec::new();
        // The tree's matrix is the transpose of HLSL's.
        let rules = Rules { packing: Packing::Scalar, row_major: !self.settings.options.row_major };
        lay_out(&lowered, 0, rules, &mut layout);
        Ok(layout)
    }

    /// Builds a value of the numbers that are stored for it. Several bit fields are one of those.
    fn assemble(
        &mut self,
        ty: &Type,
        scalars: &mut impl Iterator<Item = Value>,
        span: Span,
    ) -> Checked<ExprId> {
        if let Some(scalar) = ty.as_scalar() {
            let value = scalars.next().ok_or(Reported)?;
            return Ok(self.cast(&value, &Element::from(scalar).into(), span)?.id);
        }
        let mut parts = Vec::new();
        for index in 0..ty.part_count().unwrap_or(0) {
            parts.push(self.assemble(&ty.part(index), scalars, span)?);
        }
        Ok(self.node(ExprKind::Construct, parts, ty.clone(), span))
    }

    /// The reverse of [`Self::assemble`].
    fn take_apart(&mut self, whole: ExprId, scalars: &mut Vec<Value>, span: Span) {
        let ty = self.program[whole].ty.clone();
        if let Some(scalar) = ty.as_scalar() {
            scalars.push(Value::new(whole, Element::from(scalar)));
            return;
        }
        for index in 0..ty.part_count().unwrap_or(0) {
            let (kind, operands) = match ty {
                Type::Struct(_) => (ExprKind::Member(index), vec![whole]),
                _ => (ExprKind::Index, vec![whole, self.uint(index, span).id]),
            };
            let part = self.node(kind, operands, ty.part(index), span);
            self.take_apart(part, scalars, span);
        }
    }

    /// The number at `start + offset`, in the buffer seen as an array of its type.
    fn cell(
        &mut self,
        handle: Handle,
        start: &Value,
        offset: u32,
        scalar: Scalar,
        span: Span,
    ) -> Checked<Value> {
        let cells = self.buffer_data(handle, View::Of(scalar), span)?;
        let shift = self.uint(scalar.bytes().ilog2(), span);
        let further = self.uint(offset / scalar.bytes(), span);
        let first = self.binary(BinaryOp::Shr, start, &shift, span)?;
        let index =
            if offset == 0 { first } else { self.binary(BinaryOp::Add, &first, &further, span)? };
        let cell =
            self.operation(ExprKind::Index, vec![cells, index.id], Element::from(scalar), span);
        Ok(Value { place: Place::Direct, ..cell })
    }

    fn load_scalar(
        &mut self,
        handle: Handle,
        start: &Value,
        offset: u32,
        scalar: Scalar,
        span: Span,
    ) -> Checked<Value> {
        let mut words = Vec::new();
        for word in 0..scalar.bytes().div_ceil(WORD_BYTES) {
            words.push(self.cell(
                handle,
                start,
                offset + word * WORD_BYTES,
                word_of(scalar),
                span,
            )?);
        }
        let bits = self.compose(
            words.clone(),
            &Element::from(word_of(scalar)).vector(words.len() as u8).into(),
            span,
        )?;
        if scalar == Scalar::Bool {
            Ok(bits)
        } else {
            self.reinterpret(&bits, Element::from(scalar).into(), span)
        }
    }

    fn store_scalar(
        &mut self,
        handle: Handle,
        start: &Value,
        offset: u32,
        value: &Value,
        span: Span,
    ) -> Checked<()> {
        let scalar = self.numeric_of(value)?.element.scalar;
        let words =
            Element::from(word_of(scalar)).vector(scalar.bytes().div_ceil(WORD_BYTES) as u8);
        let bits = if scalar == Scalar::Bool {
            value.clone()
        } else {
            self.reinterpret(value, words, span)?
        };
        for (index, word) in (0..).zip(self.scalars(&bits, span)?) {
            let cell =
                self.cell(handle, start, offset + index * WORD_BYTES, word_of(scalar), span)?;
            self.store_now(&cell, &word, span)?;
        }
        Ok(())
    }
}

/// The unsigned integer that a number's bits are loaded and stored as. 64 bits take two.
fn word_of(scalar: Scalar) -> Scalar {
    if scalar.bytes() < WORD_BYTES { scalar.with_class(Class::Unsigned) } else { Scalar::Uint }
}

fn lay_out(ty: &Type, offset: u64, rules: Rules, layout: &mut Vec<(u32, Scalar)>) {
    match ty {
        Type::Numeric(hir::Numeric { scalar, rows, columns }) => {
            for column in 0..*columns {
                for row in 0..*rows {
                    let cell =
                        if rules.row_major { row * columns + column } else { column * rows + row };
                    layout.push((offset as u32 + u32::from(cell) * scalar.bytes(), *scalar));
                }
            }
        }
        Type::Struct(structure) => {
            for (member, own) in structure.members.iter().zip(rules.member_offsets(structure)) {
                lay_out(&member.ty, offset + own, rules.for_member(member), layout);
            }
        }
        _ => {
            let element = ty.part(0);
            let stride = rules.extent(&element).stride();
            for index in 0..ty.part_count().unwrap_or(0) {
                lay_out(&element, offset + u64::from(index) * stride, rules, layout);
            }
        }
    }
}
