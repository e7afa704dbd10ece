//! `RayQuery` and `RaytracingAccelerationStructure`.
//!
//! A `RayQuery` variable only refers to a query: a copy of it goes on with the same ray. So the
//! checker follows queries as it does resources (see `handle`). Each declaration makes a new one,
//! which is a private variable rather than a descriptor.

use std::rc::Rc;

use core_source::Span;
use hir::{BinaryOp, ExprId, ExprKind, Intrinsic, Length, Scalar, Storage, Type, UnaryOp};
use rspirv::spirv::Op;

use super::descriptor::View;
use super::{Checked, Checker, Link, Value};
use crate::builtin::rays::{self, Answer, Method};
use crate::syntax::ast::Name;
use crate::types::{Element, Resource, ResourceKind, Shape, Ty};

impl Checker<'_> {
    /// `RAY_FLAG_NONE` and its like, which any declaration of the user's hides.
    pub(super) fn ray_constant(&mut self, name: &Name) -> Option<Value> {
        Some(self.uint(rays::constant(&name.text)?, name.span))
    }

    /// Whether a value of this type can refer to a variable of the shader's own.
    pub(super) fn has_ray_objects(&self, ty: &Ty) -> bool {
        match ty.without_arrays() {
            Ty::Struct(id) if self.link_count(ty) > 0 => {
                self.fields_of(*id).iter().any(|field| self.has_ray_objects(&field.ty))
            }
            element => matches!(
                element.resource_kind(),
                Some(ResourceKind::RayQuery { .. } | ResourceKind::AccelerationStructure)
            ),
        }
    }

    /// The links of a value that has been given nothing: each query is new, and each resource is
    /// empty.
    pub(super) fn fresh_links(&mut self, name: &Name, ty: &Ty) -> Checked<Vec<Link>> {
        let mut links = Vec::new();
        self.add_fresh_links(name, ty, None, &mut links)?;
        Ok(links)
    }

    /// `count` is that of the elements in the arrays around it, if there are any.
    fn add_fresh_links(
        &mut self,
        name: &Name,
        ty: &Ty,
        count: Option<u32>,
        links: &mut Vec<Link>,
    ) -> Checked<()> {
        match ty {
            Ty::Array(element, length) if self.has_ray_objects(ty) => {
                let total = count.unwrap_or(1).saturating_mul(length.known().unwrap_or(1));
                self.add_fresh_links(name, element, Some(total), links)?;
            }
            Ty::Struct(id) if self.has_ray_objects(ty) => {
                for field in self.fields_of(*id).iter() {
                    self.add_fresh_links(name, &field.ty, count, links)?;
                }
            }
            Ty::Resource(resource) if matches!(resource.kind, ResourceKind::RayQuery { .. }) => {
                let ty = count.map_or(Type::RayQuery, |it| Type::RayQuery.array(Length::Fixed(it)));
                let variable = self.new_variable(&name.text, ty, Storage::Global, name.span);
                links.push(self.private_resource(name, resource, variable)?);
            }
            _ => links.extend(vec![Link::Empty; self.link_count(ty)]),
        }
        Ok(())
    }

    /// Slang's `RaytracingAccelerationStructure(address)`, which a variable keeps.
    pub(super) fn structure_at(
        &mut self,
        address: &Value,
        resource: &Rc<Resource>,
        span: Span,
    ) -> Checked<Value> {
        let address = self.convert(address, &Element::from(Scalar::Uint64).into())?;
        let name = Name { text: "structure_address".into(), span };
        let variable = self.new_variable(&name.text, Scalar::Uint64.into(), Storage::Global, span);
        let target = self.program.add_use(variable, span);
        let assignment = self.assign_node(target, address.id, span);
        self.emit(assignment);
        let link = self.private_resource(&name, resource, variable)?;
        Ok(self.without_data(Ty::Resource(resource.clone()), vec![link], span))
    }

    /// `flags` are those in the query's type.
    pub(super) fn ray_query_method(
        &mut self,
        object: &Value,
        flags: u32,
        name: &Name,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let handle = self.handle_of(object)?;
        let mut operands = vec![self.view(handle, View::Own, span)?];
        let op = match (&*name.text, arguments, rays::method(&name.text, self.is_slang())) {
            (_, [], Some(method)) => return self.ask_query(operands, method, span),
            ("TraceRayInline", [structure, more_flags, mask, ray], _) => {
                operands.push(self.structure_operand(structure)?);
                operands.push(self.flags_operand(flags, more_flags, span)?);
                // The ray's fields are read one by one, so what comes before them is computed now.
                let mask = self.convert(mask, &Element::UINT.into())?;
                operands.push(self.computed_now(mask.id));
                operands.extend(self.ray_operands(ray)?);
                Op::RayQueryInitializeKHR
            }
            ("CommitProceduralPrimitiveHit", [t], _) => {
                operands.push(self.convert(t, &Element::FLOAT.into())?.id);
                Op::RayQueryGenerateIntersectionKHR
            }
            (text, ..) => {
                let count = preprocess::count(arguments.len(), "argument");
                let message = format!("a `RayQuery` has no method `{text}` that takes {count}");
                return self.fail(name.span, message);
            }
        };
        Ok(self.intrinsic(Intrinsic::RayQuery(op), operands, Ty::Void, span))
    }

    fn structure_operand(&mut self, structure: &Value) -> Checked<ExprId> {
        let span = self.span_of(structure);
        let kind = ResourceKind::AccelerationStructure;
        let ty = Resource::plain("RaytracingAccelerationStructure", kind);
        let structure = self.convert(structure, &ty)?;
        let handle = self.handle_of(&structure)?;
        let view = self.view(handle, View::Own, span)?;
        if self.program[view].ty == Type::AccelerationStructure {
            return Ok(view);
        }
        Ok(self.node(ExprKind::Convert, vec![view], Type::AccelerationStructure, span))
    }

    /// A ray has the flags of its query's type, and those of its call.
    fn flags_operand(&mut self, of_type: u32, of_call: &Value, span: Span) -> Checked<ExprId> {
        let of_type = self.uint(of_type, span);
        let of_call = self.convert(of_call, &Element::UINT.into())?;
        let both = self.binary(BinaryOp::BitOr, &of_type, &of_call, span)?;
        Ok(self.computed_now(both.id))
    }

    fn ray_operands(&mut self, ray: &Value) -> Checked<Vec<ExprId>> {
        let span = self.span_of(ray);
        let ray = self.object_of(ray.clone(), span)?;
        let wanted = [3, 1, 3, 1].map(|components| Ty::from(Element::FLOAT.vector(components)));
        let id = match ray.ty {
            Ty::Struct(id) if self.fields_of(id).iter().map(|it| &it.ty).eq(&wanted) => id,
            _ => {
                let found = self.spell(&ray.ty);
                return self.fail(span, format!("this must be a `RayDesc`, not a `{found}`"));
            }
        };
        let ray = self.reusable(&ray);
        (0..wanted.len()).map(|index| Ok(self.field(&ray, id, index, span)?.id)).collect()
    }

    fn ask_query(
        &mut self,
        mut operands: Vec<ExprId>,
        method: Method,
        span: Span,
    ) -> Checked<Value> {
        if let Some(is_committed) = method.is_committed {
            operands.push(self.number(Element::BOOL, is_committed.into(), span).id);
        }
        let ty = match method.answer {
            Answer::Nothing => Ty::Void,
            Answer::Plain(numeric) => numeric.into(),
            Answer::Transposed => Element::FLOAT.shaped(Shape::Matrix(4, 3)).into(),
            Answer::Vertices => Ty::from(Element::FLOAT.vector(3)).array(Length::Fixed(3)),
            Answer::Negated => Element::BOOL.into(),
        };
        let value = self.intrinsic(Intrinsic::RayQuery(method.op), operands, ty.clone(), span);
        match method.answer {
            Answer::Transposed => self.transpose(&value, span),
            Answer::Negated => {
                Ok(self.operation(ExprKind::Unary(UnaryOp::Not), vec![value.id], ty, span))
            }
            _ => Ok(value),
        }
    }
}
