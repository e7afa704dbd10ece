//! The built-in functions that take more than a row of the table can say.

use core_source::Span;
use hir::{BinaryOp, Class, ExprKind, Intrinsic, Packing, Scalar};
use rspirv::spirv::{GlslStd450Op as Ext, Op};

use super::atomic::ATOMICS;
use super::{Checked, Checker, Value};
use crate::builtin::functions::LEGACY_LOOKUPS;
use crate::builtin::type_names;
use crate::syntax::ast::{self, Segment};
use crate::types::{Argument, Element, Numeric, Shape, Ty};

const BIT_CASTS: [(&str, Scalar); 6] = [
    ("asfloat", Scalar::Float),
    ("asint", Scalar::Int),
    ("asuint", Scalar::Uint),
    ("asfloat16", Scalar::Half),
    ("asint16", Scalar::Int16),
    ("asuint16", Scalar::Uint16),
];

/// Each name with its usual number of arguments.
pub fn special_names() -> impl Iterator<Item = (&'static str, usize)> {
    let unary = "any all abs sign transpose determinant reversebits f16tof32 f32tof16 WaveActiveAllEqual \
                 NonUniformResourceIndex EvaluateAttributeCentroid printf";
    let binary = "mul dot EvaluateAttributeAtSample EvaluateAttributeSnapped GetAttributeAtVertex";
    let unary = unary.split(' ').chain(BIT_CASTS.map(|(name, _)| name)).map(|name| (name, 1));
    let binary = binary.split(' ').chain(ATOMICS.map(|(name, _)| name)).map(|name| (name, 2));
    unary.chain(binary).chain([("SetMeshOutputCounts", 2), ("DispatchMesh", 4)])
}

impl Checker<'_> {
    /// `None` if it is no such function, or has no form for this many arguments.
    pub(super) fn special_call(
        &mut self,
        callee: &Segment,
        arguments: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let name = &*callee.name.text;
        let value = match (name, arguments) {
            ("mul", [left, right]) => self.multiply(left, right, span),
            ("dot", [left, right]) => self.dot(left, right, span),
            ("SetMeshOutputCounts", [_, _]) => self.set_mesh_output_counts(arguments, span),
            ("DispatchMesh", [_, _, _, payload]) => {
                self.dispatch_mesh(&arguments[..3], payload, span)
            }
            ("transpose", [matrix]) => self.transpose(matrix, span),
            ("determinant", [matrix]) => self.determinant(matrix, span),
            ("WorkgroupSize", []) if self.is_slang() => self.workgroup_size(span),
            ("GetAttributeAtVertex", [input, vertex]) => {
                self.attribute_at_vertex(input, vertex, span)
            }
            ("EvaluateAttributeCentroid", [input]) => {
                self.interpolate(Ext::InterpolateAtCentroid, input, None, span)
            }
            ("EvaluateAttributeAtSample", [input, sample]) => {
                let sample = self.integers(sample, 1)?;
                self.interpolate(Ext::InterpolateAtSample, input, Some(sample), span)
            }
            ("EvaluateAttributeSnapped", [input, offset]) => {
                // The offset is four signed bits, in sixteenths of a pixel.
                let offset = self.formula(
                    "(int2(x) << 28 >> 28) / 16.0f",
                    std::slice::from_ref(offset),
                    span,
                )?;
                self.interpolate(Ext::InterpolateAtOffset, input, Some(offset), span)
            }
            // Nothing is printed, but the arguments may have effects.
            ("printf", [Value { ty: Ty::String, .. }, values @ ..]) => Ok(self.operation(
                ExprKind::Sequence,
                values.iter().map(|it| it.id).collect(),
                Ty::Void,
                span,
            )),
            (_, [target, rest @ ..]) if ATOMICS.iter().any(|(known, _)| *known == name) => {
                self.atomic(&callee.name, target, rest, span)
            }
            (
                "RawBufferLoad" | "RawBufferStore" | "bit_cast" | "reinterpret" | "static_cast",
                [_, ..],
            ) => self.typed_call(callee, arguments, span),
            (_, [only]) => return self.unary_special(name, only, span),
            _ => match LEGACY_LOOKUPS.iter().find(|it| (it.0, it.1) == (name, arguments.len())) {
                Some((.., formula)) => self.formula(formula, arguments, span),
                None => return Ok(None),
            },
        };
        value.map(Some)
    }

    fn unary_special(&mut self, name: &str, value: &Value, span: Span) -> Checked<Option<Value>> {
        let Some(numeric) = value.ty.numeric() else { return Ok(None) };
        let scalar = numeric.element.scalar;
        let is_unsigned = matches!(scalar.class(), Class::Unsigned | Class::Bool);
        let operand = std::slice::from_ref(value);
        let result = match name {
            "any" | "all" => self.any_or_all(name == "any", value, numeric, span),
            "abs" if is_unsigned => Ok(value.clone()),
            "abs" => self.formula("__abs(x)", operand, span),
            "sign" => {
                let sign =
                    self.formula(if is_unsigned { "x != 0" } else { "__sign(x)" }, operand, span)?;
                self.cast(&sign, &numeric.with_element(Element::INT).into(), span)
            }
            "reversebits" if scalar.bits() == 64 => self.each_scalar(
                "uint64_t(reversebits(uint(x))) << 32 | reversebits(uint(x >> 32))",
                value,
                numeric.element,
                span,
            ),
            "reversebits" => self.formula("__reverse_bits(x)", operand, span),
            "f32tof16" => {
                self.each_scalar("__pack_halves(float2(x, 0))", value, Element::UINT, span)
            }
            "f16tof32" => self.each_scalar("__unpack_halves(x).x", value, Element::FLOAT, span),
            "WaveActiveAllEqual" => self.each_scalar("__all_equal(x)", value, Element::BOOL, span),
            "NonUniformResourceIndex" => {
                Ok(self.operation(ExprKind::NonUniform, vec![value.id], numeric, span))
            }
            _ => {
                let Some(&(_, to)) = BIT_CASTS.iter().find(|(known, _)| *known == name) else {
                    return Ok(None);
                };
                // A number of another width is first converted, within its own class.
                let class = if scalar == Scalar::Bool { Class::Unsigned } else { scalar.class() };
                let sized = self.cast(
                    value,
                    &numeric.with_element(to.with_class(class).into()).into(),
                    span,
                )?;
                self.reinterpret(&sized, numeric.with_element(to.into()), span)
            }
        };
        result.map(Some)
    }

    fn any_or_all(
        &mut self,
        is_any: bool,
        value: &Value,
        numeric: Numeric,
        span: Span,
    ) -> Checked<Value> {
        let booleans = self.cast(value, &numeric.with_element(Element::BOOL).into(), span)?;
        if numeric.shape.is_grid() || numeric.shape.count() == 1 {
            return self.reduce(
                if is_any { BinaryOp::BitOr } else { BinaryOp::BitAnd },
                &booleans,
                span,
            );
        }
        Ok(self.intrinsic(
            Intrinsic::Core(if is_any { Op::Any } else { Op::All }),
            vec![booleans.id],
            Element::BOOL,
            span,
        ))
    }

    fn each_scalar(
        &mut self,
        formula: &str,
        value: &Value,
        result: Element,
        span: Span,
    ) -> Checked<Value> {
        let ty = self.numeric_of(value)?.with_element(result).into();
        let mut results = Vec::new();
        for scalar in self.scalars(value, span)? {
            results.push(self.formula(formula, &[scalar], span)?);
        }
        self.compose(results, &ty, span)
    }

    /// The same bits as another type, which must be as large.
    pub(super) fn reinterpret(&mut self, value: &Value, to: Numeric, span: Span) -> Checked<Value> {
        if self.program[value.id].ty == to.lowered() {
            return Ok(value.retyped(to));
        }
        self.by_rows(std::slice::from_ref(value), to, span, |checker, rows, ty| {
            Ok(checker.intrinsic(Intrinsic::Core(Op::Bitcast), vec![rows[0].id], ty, span))
        })
    }

    /// Slang's `float.getPi()`, `int.maxValue` and their like.
    pub(super) fn type_constant(
        &mut self,
        base: &ast::Expr,
        name: &ast::Name,
        span: Span,
    ) -> Checked<Option<Value>> {
        let ast::ExprKind::Path(path) = &base.kind else { return Ok(None) };
        let numeric = path.bare().and_then(|it| type_names::numeric(&it.text));
        let Some(numeric) = numeric.filter(|it| self.is_slang() && it.shape == Shape::Scalar)
        else {
            return Ok(None);
        };
        let element = self.native(numeric).element;
        let scalar = element.scalar;
        let bits = scalar.bits();
        let (least, greatest) = match scalar.class() {
            Class::Float => {
                // The greatest finite float is the one just below infinity.
                let greatest = scalar.encode_real(f64::INFINITY) - 1;
                (greatest | 1 << (bits - 1), greatest)
            }
            Class::Signed => (1 << (bits - 1), (1 << (bits - 1)) - 1),
            _ => (0, scalar.encode_integer(-1)),
        };
        let value = match &*name.text {
            "getPi" if scalar.is_float() => scalar.encode_real(std::f64::consts::PI),
            "minValue" => least,
            "maxValue" => greatest,
            other => {
                return self.refuse(&format!("the member `{other}` of a built-in type"), name.span);
            }
        };
        Ok(Some(self.literal(element, value, span)))
    }

    /// A function that takes a type in `< >`.
    fn typed_call(&mut self, callee: &Segment, arguments: &[Value], span: Span) -> Checked<Value> {
        let given = match self.template_arguments(callee)?.into_iter().next() {
            Some((Argument::Type(ty), _)) => Some(ty),
            _ => None,
        };
        let mut pointee_at = |ty: Ty| {
            let pointer =
                self.cast(&arguments[0], &Ty::Pointer(ty.into(), Packing::Scalar), span)?;
            self.dereference(&pointer, span)
        };
        match (&*callee.name.text, given, arguments) {
            ("RawBufferLoad", given, [_] | [_, _]) => {
                pointee_at(given.unwrap_or(Element::UINT.into()))
            }
            ("RawBufferStore", given, [_, value] | [_, value, _]) => {
                let target = pointee_at(given.unwrap_or(value.ty.concrete()))?;
                self.store_now(&target, value, span)?;
                Ok(self.void(span))
            }
            ("static_cast", Some(ty), [value]) => self.cast(value, &ty, span),
            (
                "bit_cast" | "reinterpret",
                Some(Ty::Numeric(to)),
                [value @ Value { ty: Ty::Numeric(from), .. }],
            ) if is_bit_vector(*from)
                && is_bit_vector(to)
                && self.natural_size(&value.ty) == self.natural_size(&to.into()) =>
            {
                self.reinterpret(value, to, span)
            }
            _ => self.no_overload(Vec::new(), &callee.name, arguments),
        }
    }
}

fn is_bit_vector(numeric: Numeric) -> bool {
    !matches!(numeric.shape, Shape::Matrix(..)) && numeric.element != Element::BOOL
}
