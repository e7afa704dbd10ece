//! Resolves written types: names, structures, array sizes and precision.

use core_source::Span;
use rustc_hash::FxHashMap;

use super::Checker;
use super::qualifier::Kinds;
use super::scope::Symbol;
use crate::builtin::variables::state_struct;
use crate::hir::Traits;
use crate::language::{ARRAYS_OF_ARRAYS, BUFFER_REFERENCE, V120};
use crate::limits::{MAX_FIELDS, MAX_TYPE_NESTING, MAX_TYPE_SCALARS};
use crate::qualifiers::{Precision, Qualifiers};
use crate::scalar::Scalar;
use crate::syntax::ast::{Dimension, Name, TypeName, TypeSpecifier, Variables};
use crate::syntax::keywords::gate_of;
use crate::types::{Contents, Length, Member, Type};

const COMMON_TYPES: &str = "void bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 \
    mat2 mat3 mat4 sampler2D sampler3D samplerCube sampler2DArray sampler2DShadow image2D";

/// The GLSL for a type name of HLSL's.
pub fn from_hlsl(name: &str) -> Option<String> {
    let families = [("float", ""), ("half", ""), ("int", "i"), ("uint", "u"), ("bool", "b")];
    families.iter().find_map(|(hlsl, prefix)| match name.strip_prefix(hlsl)? {
        size @ ("2" | "3" | "4") => Some(format!("{prefix}vec{size}")),
        size @ ("2x2" | "3x3" | "4x4") => Some(format!("mat{}", &size[..1])),
        _ => None,
    })
}

/// The name under which `ty` gets its default precision, if it has a precision at all.
fn precision_name(ty: &Type) -> Option<String> {
    match ty.without_arrays() {
        Type::Numeric(numeric) if numeric.scalar == Scalar::Float => Some("float".into()),
        Type::Numeric(numeric) if matches!(numeric.scalar, Scalar::Int | Scalar::Uint) => {
            Some("int".into())
        }
        opaque @ (Type::Image(_) | Type::Sampler | Type::AtomicCounter) => Some(opaque.to_string()),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn resolve_type(&mut self, specifier: &TypeSpecifier) -> Type {
        let base = match &specifier.name {
            TypeName::Builtin(ty) => ty.clone(),
            TypeName::Named(name) => self.named_type(name),
            TypeName::Struct(name, members) => {
                self.structure(name.as_ref(), members, specifier.span)
            }
        };
        if let Some(dimension) = specifier.dimensions.first() {
            self.require(V120, dimension.span, "an array size after a type");
        }
        self.with_dimensions(base, &specifier.dimensions)
    }

    fn named_type(&mut self, Name { text, span }: &Name) -> Type {
        match self.scopes.find(text).map(|entry| &entry.symbol) {
            Some(Symbol::Type(ty)) => return ty.clone(),
            Some(_) => self.report.error(*span, format!("`{text}` is not a type")),
            None if self.skipped.contains(text) => {}
            None => match (state_struct(text, self.program, *span), gate_of(text), from_hlsl(text))
            {
                (Some(ty), ..) => return ty,
                (_, Some(gate), _) => {
                    self.report.error(*span, format!("`{text}` {}", self.language.explain(gate)))
                }
                (.., Some(glsl)) => self.report.error_with_help(
                    *span,
                    format!("`{text}` is HLSL"),
                    format!("GLSL calls it `{glsl}`"),
                ),
                _ => {
                    let known = self
                        .scopes
                        .names(|symbol| matches!(symbol, Symbol::Type(_)))
                        .chain(COMMON_TYPES.split(' '));
                    self.report.unknown(*span, format!("there is no type `{text}`"), text, known);
                }
            },
        }
        Type::Error
    }

    pub(super) fn with_dimensions(&mut self, element: Type, dimensions: &[Dimension]) -> Type {
        dimensions.iter().rev().fold(element, |element, dimension| {
            if element.is_array() {
                self.require(ARRAYS_OF_ARRAYS, dimension.span, "an array of arrays");
            }
            self.forbid(
                dimension.span,
                &[(element == Type::Void, "there are no arrays of `void`")],
            );
            match self.array_length(dimension) {
                Some(length) => self.within_limits(element.array(length), dimension.span),
                None => Type::Error,
            }
        })
    }

    fn array_length(&mut self, dimension: &Dimension) -> Option<Length> {
        let Some(size) = &dimension.size else { return Some(Length::Unsized) };
        let (value, expr) = self.constant_integer(size, "an array's size").ok()?;
        let traits = self.program[expr].traits;
        let has_comma = traits.contains(Traits::HAS_COMMA) && self.language.since(120, 300);
        self.forbid(size.span, &[(has_comma, "an array's size cannot contain the comma operator")]);
        match u32::try_from(value).unwrap_or(if value < 0 { 0 } else { u32::MAX }) {
            0 => self
                .fail(size.span, format!("an array's size must be at least 1, not {value}"))
                .ok(),
            length if traits.contains(Traits::SPECIALISED) => {
                Some(Length::Specialised(length, self.resolve_constant(expr)))
            }
            length => Some(Length::Fixed(length)),
        }
    }

    pub(super) fn within_limits(&mut self, ty: Type, span: Span) -> Type {
        let summary = ty.summary();
        let problem = if summary.scalars > MAX_TYPE_SCALARS {
            format!("holds more than the limit of {MAX_TYPE_SCALARS} scalars")
        } else if summary.depth > MAX_TYPE_NESTING {
            format!("nests deeper than the limit of {MAX_TYPE_NESTING} levels")
        } else if summary.fields > MAX_FIELDS {
            format!("has more than the limit of {MAX_FIELDS} members")
        } else {
            return ty;
        };
        self.report.error(span, format!("this type {problem}"));
        Type::Error
    }

    fn structure(&mut self, name: Option<&Name>, written: &[Variables], span: Span) -> Type {
        let members = self.members(written, |checker, group| {
            let is_embedded =
                matches!(group.ty.name, TypeName::Struct(..)) && checker.language.since(120, 100);
            checker.forbid(
                group.ty.span,
                &[(is_embedded, "a structure cannot be defined inside another; define it first")],
            );
            let precise =
                if checker.language.since(420, 320) { Kinds::PRECISE } else { Kinds::empty() };
            let memory =
                if checker.language.has(BUFFER_REFERENCE) { Kinds::MEMORY } else { Kinds::empty() };
            checker.qualifiers(
                &group.qualifiers,
                Kinds::PRECISION | precise | memory,
                "a member of a structure",
            )
        });
        for Member { ty, span, qualifiers, .. } in &members {
            self.check_memory_qualifiers(qualifiers, ty, *span);
            self.forbid(
                *span,
                &[
                    (ty.contains(Contents::UNSIZED), "an array in a structure needs a size"),
                    (
                        *ty.without_arrays() == Type::AtomicCounter,
                        "a structure cannot contain an atomic counter",
                    ),
                ],
            );
        }
        let text = name.map_or("".into(), |name| name.text.clone());
        let ty = if members
            .iter()
            .any(|member| member.ty.is_error() || member.ty.contains(Contents::UNSIZED))
        {
            Type::Error
        } else if self.scopes.is_global() {
            Type::Struct(self.program.shared_struct(text, members))
        } else {
            Type::Struct(self.program.new_struct(text, members, false))
        };
        let ty = self.within_limits(ty, span);
        name.into_iter().for_each(|name| self.declare(name, Symbol::Type(ty.clone())));
        ty
    }

    /// The members of a structure or a block, with the qualifiers that `qualify` gathers.
    pub(super) fn members(
        &mut self,
        written: &[Variables],
        mut qualify: impl FnMut(&mut Self, &Variables) -> Qualifiers,
    ) -> Vec<Member> {
        let (mut members, mut seen) = (Vec::new(), FxHashMap::default());
        for group in written {
            let (qualifiers, base) = (qualify(self, group), self.resolve_type(&group.ty));
            self.check_precision(&qualifiers, &base, group.ty.span);
            let rules = [
                (base == Type::Void, "a member cannot be `void`"),
                (group.declarators.is_empty(), "this member needs a name"),
            ];
            self.forbid(group.ty.span, &rules);
            for declarator in &group.declarators {
                let Name { text, span } = declarator.name.clone();
                self.forbid(
                    span,
                    &[(declarator.initializer.is_some(), "a member cannot have an initialiser")],
                );
                if let Some(earlier) = seen.insert(text.clone(), span) {
                    self.report.conflict(
                        span,
                        format!("there is already a member called `{text}`"),
                        earlier,
                    );
                }
                let ty = self.with_dimensions(base.clone(), &declarator.dimensions);
                members.push(Member { name: text, ty, qualifiers: qualifiers.clone(), span });
            }
        }
        members
    }

    pub(super) fn default_precision(&mut self, precision: Precision, specifier: &TypeSpecifier) {
        let ty = self.resolve_type(specifier);
        match precision_name(&ty).filter(|name| *name == ty.to_string()) {
            Some(name) => self.scopes.set_precision(&name, precision),
            None if ty.is_error() => {}
            None => self.report.error(
                specifier.span,
                "only `float`, `int` and opaque types can have a default precision",
            ),
        }
    }

    /// Only GLSL ES gives precisions a meaning.
    pub(super) fn precision_by_default(&self, ty: &Type) -> Option<Precision> {
        if self.language.is_es() { self.scopes.precision(&precision_name(ty)?) } else { None }
    }

    pub(super) fn check_precision(&mut self, qualifiers: &Qualifiers, ty: &Type, span: Span) {
        if ty.is_error() || (qualifiers.precision.is_none() && !self.language.is_es()) {
            return;
        }
        match (qualifiers.precision, precision_name(ty)) {
            (Some(_), None) => self.report.error(span, format!("`{ty}` cannot have a precision")),
            // As in glslang, Vulkan's separate textures and samplers can do without.
            (None, _) if ty.without_arrays().is_separate() => {}
            (None, Some(name)) if self.scopes.precision(&name).is_none() => {
                let help = format!("add `precision highp {name};` near the top");
                self.report.error_with_help(
                    span,
                    format!("in GLSL ES, `{ty}` needs a precision here"),
                    help,
                );
                self.scopes.set_precision(&name, Precision::Highp);
            }
            _ => {}
        }
    }
}
