//! Reads inputs into values and writes values to outputs, and the built-in functions that reach
//! past a parameter to the input itself.

use core_source::Span;
use hir::{Builtin, ExprId, ExprKind, Interpolation, Intrinsic, Length};
use preprocess::Reported;
use rspirv::spirv::{BuiltIn, ExecutionMode, GlslStd450Op as Ext, Op};

use super::varying::{Leaf, Node, NodeId, Site};
use crate::builtin::semantics::builtin_type;
use crate::check::{Checked, Checker, DescriptorId, Place, Value};
use crate::syntax::ast::Name;
use crate::types::{Element, Ty};

const INPUT_FUNCTIONS: [&str; 4] = [
    "GetAttributeAtVertex",
    "EvaluateAttributeCentroid",
    "EvaluateAttributeAtSample",
    "EvaluateAttributeSnapped",
];

/// The thread that lane `x` of a group of size `y` is, when each four lanes are a square.
const THREAD_IN_QUAD: &str = "uint3(x / 4 % (y.x / 2) * 2 + x % 2, x / (2 * y.x) % (y.y / 2) * 2 + x / 2 % 2, x / (y.x * y.y))";

impl Checker<'_> {
    pub fn builtin_input(&mut self, builtin: BuiltIn, span: Span) -> Value {
        let variable = self.builtin_variable(
            builtin,
            &Site { name: Name { text: "".into(), span }, ..Site::default() },
        );
        Value::new(self.program.add_use(variable, span), builtin_type(builtin, 1))
    }

    /// The leaf's variable, or its element for one vertex.
    pub(super) fn place_of(&mut self, leaf: &Leaf, vertex: Option<&Value>, span: Span) -> Value {
        let mut id = self.program.add_use(leaf.variable, span);
        if self.program[leaf.variable].per_vertex {
            let vertex = vertex.cloned().unwrap_or_else(|| self.uint(0, span));
            id = self.operation(ExprKind::Index, vec![id, vertex.id], leaf.stored.clone(), span).id;
        }
        Value { place: Place::Direct, ..Value::new(id, leaf.stored.clone()) }
    }

    pub(super) fn builtin_of(&self, leaf: &Leaf) -> Option<BuiltIn> {
        let Some(Builtin::SpirV(builtin)) = self.program[leaf.variable].builtin else {
            return None;
        };
        Some(builtin)
    }

    pub(super) fn read(
        &mut self,
        node: NodeId,
        ty: &Ty,
        vertex: Option<&Value>,
        span: Span,
    ) -> Checked<Value> {
        let mut values = Vec::new();
        match (self.interface.nodes[node.0].clone(), ty) {
            (Node::Leaf(leaf), _) => return self.read_leaf(&leaf, ty, vertex),
            (Node::Parts(parts), Ty::Struct(id)) if parts.len() == self.fields_of(*id).len() => {
                for (part, field) in parts.into_iter().zip(self.fields_of(*id).iter()) {
                    values.push(self.read(part, &field.ty, vertex, span)?);
                }
                return self.struct_of(*id, &values, span);
            }
            (Node::Parts(parts), Ty::Array(element, Length::Fixed(length)))
                if parts.len() == *length as usize =>
            {
                for part in parts {
                    values.push(self.read(part, element, vertex, span)?);
                }
            }
            (Node::Vertices(each), Ty::Array(element, Length::Fixed(count @ ..=32))) => {
                for index in 0..*count {
                    let vertex = self.uint(index, span);
                    values.push(self.read(each, element, Some(&vertex), span)?);
                }
            }
            _ => {
                return self.fail(
                    span,
                    "this does not match the patch, which has at most 32 control points",
                );
            }
        }
        if !self.has_data(ty) {
            return Ok(self.without_data(ty.clone(), Vec::new(), span));
        }
        Ok(self.operation(
            ExprKind::Construct,
            values.iter().map(|value| value.id).collect(),
            ty.clone(),
            span,
        ))
    }

    fn read_leaf(&mut self, leaf: &Leaf, ty: &Ty, vertex: Option<&Value>) -> Checked<Value> {
        let span = self.program[leaf.variable].span;
        let mut value = self.place_of(leaf, vertex, span);
        let Some(builtin) = self.builtin_of(leaf) else { return self.cast(&value, ty, span) };
        if let Ty::Array(..) = leaf.stored {
            let numbers = self.scalars(&value, span)?;
            let (start, count) = leaf.range;
            return self.compose(
                numbers.into_iter().skip(start as usize).take(count as usize).collect(),
                ty,
                span,
            );
        }
        match (builtin, &*leaf.semantic.0) {
            // In Slang these count from the start of the draw, as in Direct3D.
            (_, semantic @ ("SV_VERTEXID" | "SV_INSTANCEID")) if self.is_slang() => {
                let base = self.builtin_input(
                    if semantic == "SV_VERTEXID" {
                        BuiltIn::BaseVertex
                    } else {
                        BuiltIn::BaseInstance
                    },
                    span,
                );
                value = self.formula("x - y", &[value, base], span)?;
            }
            (BuiltIn::FragCoord, _) if self.settings.options.reciprocal_position_w => {
                value = self.formula("float4(x.xyz, 1 / x.w)", &[value], span)?;
            }
            (
                BuiltIn::LocalInvocationId
                | BuiltIn::GlobalInvocationId
                | BuiltIn::LocalInvocationIndex,
                _,
            ) => {
                value = self.thread_in_quads(builtin, span)?.unwrap_or(value);
            }
            _ => {}
        }
        self.cast(&value, ty, span)
    }

    /// Outside a compute shader, each thread is a group by itself.
    pub fn workgroup_size(&mut self, span: Span) -> Checked<Value> {
        let sides = self.interface.mode(ExecutionMode::LocalSize).unwrap_or(&[1; 3]).to_vec();
        let sides: Vec<Value> = sides.into_iter().map(|side| self.uint(side, span)).collect();
        self.formula("uint3(x, y, z)", &sides, span)
    }

    /// `None` unless the threads of a two-dimensional group must be dealt out in squares.
    fn thread_in_quads(&mut self, builtin: BuiltIn, span: Span) -> Checked<Option<Value>> {
        let Some(&[x, y, _]) = self.interface.mode(ExecutionMode::LocalSize) else {
            return Ok(None);
        };
        if !self.interface.needs_quads || x % 2 != 0 || y % 2 != 0 {
            return Ok(None);
        }
        let size = self.workgroup_size(span)?;
        let lane = self.builtin_input(BuiltIn::LocalInvocationIndex, span);
        let thread = self.formula(THREAD_IN_QUAD, &[lane, size.clone()], span)?;
        let group = self.builtin_input(BuiltIn::WorkgroupId, span);
        let formula = match builtin {
            BuiltIn::GlobalInvocationId => "z * y + x",
            BuiltIn::LocalInvocationIndex => "(x.z * y.y + x.y) * y.x + x.x",
            _ => "x",
        };
        self.formula(formula, &[thread, size, group], span).map(Some)
    }

    /// `at` is the code that does the writing. Without it, that is the output's declaration.
    pub(super) fn write(
        &mut self,
        node: NodeId,
        value: &Value,
        vertex: Option<&Value>,
        at: Option<Span>,
    ) -> Checked<()> {
        let leaf = match self.interface.nodes[node.0].clone() {
            Node::Leaf(leaf) => leaf,
            Node::Vertices(_) => return Err(Reported),
            Node::Parts(parts) => {
                let values = self.parts(value, self.span_of(value))?;
                return parts
                    .into_iter()
                    .zip(values)
                    .try_for_each(|(part, value)| self.write(part, &value, vertex, at));
            }
        };
        let span = at.unwrap_or(self.program[leaf.variable].span);
        let feeds_rasteriser = self.stage != Some(core_pipeline::Stage::TessControl);
        let target = self.place_of(&leaf, vertex, span);
        match (self.builtin_of(&leaf), &leaf.stored) {
            (Some(_), Ty::Array(..)) => {
                for (index, number) in (leaf.range.0..).zip(self.scalars(value, span)?) {
                    let element = self.part(&target, index, span)?;
                    self.store_now(&element, &number, span)?;
                }
                Ok(())
            }
            (Some(BuiltIn::Position), _) if self.settings.options.invert_y && feeds_rasteriser => {
                let flipped =
                    self.formula("x * float4(1, -1, 1, 1)", std::slice::from_ref(value), span)?;
                self.store_now(&target, &flipped, span)
            }
            _ => self.store_now(&target, value, span),
        }
    }

    /// A stream's `Append`, or without a vertex its `RestartStrip`.
    pub fn emit_vertex(
        &mut self,
        stream: DescriptorId,
        vertex: Option<&Value>,
        span: Span,
    ) -> Checked<Value> {
        let streams = &self.interface.streams;
        let Some(number) = streams.iter().position(|(known, _)| *known == stream) else {
            return Ok(self.void(span));
        };
        let is_only = streams.len() == 1;
        if let Some(vertex) = vertex {
            self.write(streams[number].1, vertex, None, None)?;
        }
        let op = match (vertex.is_some(), is_only) {
            (true, true) => Op::EmitVertex,
            (true, false) => Op::EmitStreamVertex,
            (false, true) => Op::EndPrimitive,
            (false, false) => Op::EndStreamPrimitive,
        };
        let operands = if is_only { Vec::new() } else { vec![self.uint(number as u32, span).id] };
        Ok(self.intrinsic(Intrinsic::Core(op), operands, Ty::Void, span))
    }

    /// Inputs are followed through parameters only if some function needs that.
    pub(super) fn note_input(&mut self, copy: &Value, node: NodeId) -> Checked<()> {
        if INPUT_FUNCTIONS.iter().any(|name| self.tree.called_names.contains(*name)) {
            self.interface.note_copy(self.variable_of(copy)?, Some(node));
        }
        Ok(())
    }

    /// The input that an expression is a copy of.
    pub fn input_of(&self, id: ExprId) -> Option<NodeId> {
        let expr = &self.program[id];
        match expr.kind {
            ExprKind::Variable(variable) => self.interface.copies.get(&variable).copied(),
            ExprKind::Member(index) => {
                match &self.interface.nodes[self.input_of(expr.operands[0])?.0] {
                    Node::Parts(parts) => parts.get(index as usize).copied(),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Applies `read` to the input that `value` is, or is a swizzle of.
    fn with_input(
        &mut self,
        value: &Value,
        span: Span,
        read: impl FnOnce(&mut Self, &Leaf) -> Checked<Value>,
    ) -> Checked<Value> {
        let expr = &self.program[value.id];
        let (whole, swizzle) = match &expr.kind {
            ExprKind::Swizzle(components) => (expr.operands[0], Some(components.clone())),
            _ => (value.id, None),
        };
        let leaf = match self.input_of(whole).map(|node| self.interface.nodes[node.0].clone()) {
            Some(Node::Leaf(leaf)) if self.builtin_of(&leaf).is_none() => leaf,
            _ if self.stage.is_none() => return Ok(value.clone()),
            _ => {
                return self.fail(
                    self.span_of(value),
                    "this must be an input of the pixel shader, as it was passed in",
                );
            }
        };
        let mut result = read(self, &leaf)?;
        if let Some(components) = swizzle {
            result = self.swizzle(&result, components, span)?;
        }
        self.cast(&result, &value.ty, span)
    }

    pub fn interpolate(
        &mut self,
        op: Ext,
        input: &Value,
        position: Option<Value>,
        span: Span,
    ) -> Checked<Value> {
        self.with_input(input, span, |checker, leaf| {
            let variable = checker.place_of(leaf, None, span);
            if !leaf
                .stored
                .numeric()
                .is_some_and(|it| it.element.scalar.is_float() && !it.shape.is_grid())
            {
                return checker
                    .fail(span, "only a float or a vector of floats can be interpolated");
            }
            let operands = [variable.id].into_iter().chain(position.map(|it| it.id)).collect();
            Ok(checker.intrinsic(Intrinsic::Interpolate(op), operands, leaf.stored.clone(), span))
        })
    }

    /// The input becomes an array of its values at the triangle's three vertices.
    pub fn attribute_at_vertex(
        &mut self,
        input: &Value,
        vertex: &Value,
        span: Span,
    ) -> Checked<Value> {
        let vertex = self.convert(vertex, &Element::UINT.into())?;
        self.with_input(input, span, |checker, leaf| {
            let variable = &mut checker.program[leaf.variable];
            if !std::mem::replace(&mut variable.per_vertex, true) {
                variable.ty = variable.ty.clone().array(Length::Fixed(3));
                variable.qualifiers.interpolation = Some(Interpolation::PerVertex);
            }
            Ok(checker.place_of(leaf, Some(&vertex), span))
        })
    }
}
