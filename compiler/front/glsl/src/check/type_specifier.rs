//! Resolves written types: names, structures and array sizes. A wrong one is [`Type::Error`].

use core_source::Span;
use hir::{Contents, ExprId, ExprKind, Length, Member, Qualifiers, Traits, Type};
use rustc_hash::FxHashMap;

use super::qualifier::Kinds;
use super::scope::Symbol;
use super::{Checked, Checker};
use crate::builtin::variables::state_struct;
use crate::gate::{ARRAYS_OF_ARRAYS, BUFFER_REFERENCE, V120};
use crate::limits::check_type;
use crate::syntax::ast::{Dimension, Expr, Name, TypeName, TypeSpecifier, Variables};
use crate::syntax::keywords::gate_of;

/// The built-in types that are suggested for a misspelt one.
const COMMON_TYPES: &str = "void bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 \
    uvec4 bvec2 bvec3 bvec4 mat2 mat3 mat4 sampler2D sampler3D samplerCube sampler2DArray \
    sampler2DShadow image2D";

/// The GLSL for a type name of HLSL's.
pub fn from_hlsl(name: &str) -> Option<String> {
    let families = [("float", ""), ("half", ""), ("int", "i"), ("uint", "u"), ("bool", "b")];
    families.iter().find_map(|(hlsl, prefix)| match name.strip_prefix(hlsl)? {
        size @ ("2" | "3" | "4") => Some(format!("{prefix}vec{size}")),
        size @ ("2x2" | "3x3" | "4x4") => Some(format!("mat{}", &size[..1])),
        _ => None,
    })
}

impl Checker<'_> {
    pub(super) fn resolve_type(&mut self, specifier: &TypeSpecifier) -> Type {
        let base = match &specifier.name {
            TypeName::Builtin(ty) => ty.clone(),
            TypeName::Named(name) => self.named_type(name),
            TypeName::Spirv(arguments) => {
                self.spirv_type(arguments, specifier.span).unwrap_or(Type::Error)
            }
            TypeName::Vector(component, size) => {
                self.vector_type(component, size).unwrap_or(Type::Error)
            }
            TypeName::CooperativeMatrix(parameters) => {
                self.matrix_type(parameters).unwrap_or(Type::Error)
            }
            TypeName::Struct(name, members) => {
                self.structure(name.as_ref(), members, specifier.span)
            }
        };
        if let Some(dimension) = specifier.dimensions.first() {
            self.require(V120, dimension.span, "an array size after a type");
        }
        self.with_dimensions(base, &specifier.dimensions)
    }

    /// `vector<float, 3>`
    fn vector_type(&mut self, component: &TypeSpecifier, size: &Expr) -> Checked<Type> {
        let Some(scalar) = self.resolve_type(component).as_scalar() else {
            return self.fail(component.span, "a vector's components must be scalars");
        };
        match self.size(size, "a vector's size")? {
            Length::Fixed(size @ 2..=4) => Ok(Type::vector(scalar, size as u8)),
            _ => self.fail(size.span, "only vectors of 2, 3 or 4 components are supported"),
        }
    }

    fn named_type(&mut self, name: &Name) -> Type {
        let Name { text, span } = name;
        match self.scopes.symbol(text) {
            Some(Symbol::Type(ty)) => return ty.clone(),
            Some(_) => self.error(*span, format!("`{text}` is not a type")),
            None if self.skipped.contains(text) => {}
            None => match state_struct(text, self.program, *span) {
                Some(ty) => return ty,
                None => self.report_unknown_type(name),
            },
        }
        Type::Error
    }

    fn report_unknown_type(&mut self, Name { text, span }: &Name) {
        if let Some(gate) = gate_of(text) {
            self.error(*span, format!("`{text}` {}", self.language.explain(gate)));
        } else if let Some(glsl) = from_hlsl(text) {
            let help = format!("GLSL calls it `{glsl}`");
            self.report.error_with_help(*span, format!("`{text}` is HLSL"), help);
        } else {
            let own = self.scopes.names(|symbol| matches!(symbol, Symbol::Type(_)));
            let known = own.chain(COMMON_TYPES.split(' '));
            self.report.unknown(*span, format!("there is no type `{text}`"), text, known);
        }
    }

    /// Makes arrays of `ty`. In `float a[2][3]` the last size is that of the innermost.
    pub(super) fn with_dimensions(&mut self, mut ty: Type, dimensions: &[Dimension]) -> Type {
        for dimension in dimensions.iter().rev() {
            if ty.is_array() {
                self.require(ARRAYS_OF_ARRAYS, dimension.span, "an array of arrays");
            } else if ty == Type::Void {
                self.error(dimension.span, "there are no arrays of `void`");
            }
            ty = match self.array_length(dimension) {
                Ok(length) => self.within_limits(ty.array(length), dimension.span),
                Err(_) => Type::Error,
            };
        }
        ty
    }

    fn array_length(&mut self, dimension: &Dimension) -> Checked<Length> {
        let Some(size) = &dimension.size else { return Ok(Length::Unsized) };
        self.size(size, "an array's size")
    }

    /// A constant of at least 1, which `what` names.
    pub(super) fn size(&mut self, size: &Expr, what: &str) -> Checked<Length> {
        let (value, expr) = self.constant_integer(size, what)?;
        let traits = self.program[expr].traits;
        if traits.contains(Traits::HAS_COMMA) && self.language.since(120, 300) {
            self.error(size.span, format!("{what} cannot contain the comma operator"));
        }
        // A default need not make sense, if the application is to give another value.
        if value < 1 && !traits.contains(Traits::SPECIALISED) {
            return self.fail(size.span, format!("{what} must be at least 1, not {value}"));
        }
        // One that is too large is refused with the limits on types.
        let length = u32::try_from(value.max(1)).unwrap_or(u32::MAX);
        if traits.contains(Traits::SPECIALISED) {
            return Ok(Length::Specialised(length, self.shared_size(expr)));
        }
        Ok(Length::Fixed(length))
    }

    /// One expression for all mentions of a constant, so that arrays sized by it have one type.
    fn shared_size(&mut self, size: ExprId) -> ExprId {
        match self.program[size].kind {
            ExprKind::Variable(id) => *self.state.first_reads.entry(id).or_insert(size),
            _ => size,
        }
    }

    /// The type itself, unless it is too large.
    pub(super) fn within_limits(&mut self, ty: Type, span: Span) -> Type {
        let Err(message) = check_type(&ty) else { return ty };
        self.report.error(span, message);
        Type::Error
    }

    fn structure(&mut self, name: Option<&Name>, written: &[Variables], span: Span) -> Type {
        let members = self.members(written, Self::struct_member_qualifiers);
        let mut is_sound = true;
        for Member { ty, span, qualifiers, .. } in &members {
            self.check_memory_qualifiers(qualifiers, ty, *span);
            if ty.contains(Contents::UNSIZED) {
                self.error(*span, "an array in a structure needs a size");
            } else if ty.holds_counters() {
                self.error(*span, "a structure cannot contain an atomic counter");
            }
            is_sound &= !ty.is_error() && !ty.contains(Contents::UNSIZED);
        }
        let text = name.map_or("".into(), |name| name.text.clone());
        let ty = if !is_sound {
            Type::Error
        } else if self.scopes.is_global() {
            Type::Struct(self.program.shared_struct(text, members))
        } else {
            Type::Struct(self.program.new_struct(text, members, false))
        };
        let ty = self.within_limits(ty, span);
        if let Some(name) = name {
            self.declare(name, Symbol::Type(ty.clone()));
        }
        ty
    }

    fn struct_member_qualifiers(&mut self, group: &Variables) -> Qualifiers {
        if matches!(group.ty.name, TypeName::Struct(..)) && self.language.since(120, 100) {
            let message = "a structure cannot be defined inside another; define it first";
            self.error(group.ty.span, message);
        }
        let mut kinds = Kinds::PRECISION;
        kinds.set(Kinds::PRECISE, self.language.since(420, 320));
        kinds.set(Kinds::MEMORY, self.language.has(BUFFER_REFERENCE));
        self.qualifiers(&group.qualifiers, kinds, "a member of a structure")
    }

    /// The members of a structure or a block, with the qualifiers that `qualify` gathers.
    pub(super) fn members(
        &mut self,
        written: &[Variables],
        mut qualify: impl FnMut(&mut Self, &Variables) -> Qualifiers,
    ) -> Vec<Member> {
        let mut members = Vec::new();
        let mut seen = FxHashMap::default();
        for group in written {
            let qualifiers = qualify(self, group);
            let base = self.resolve_type(&group.ty);
            self.check_precision(&qualifiers, &base, group.ty.span);
            if base == Type::Void {
                self.error(group.ty.span, "a member cannot be `void`");
            } else if group.declarators.is_empty() {
                self.error(group.ty.span, "this member needs a name");
            }
            for declarator in &group.declarators {
                let Name { text, span } = declarator.name.clone();
                if declarator.initializer.is_some() {
                    self.error(span, "a member cannot have an initialiser");
                }
                if let Some(earlier) = seen.insert(text.clone(), span) {
                    let message = format!("there is already a member called `{text}`");
                    self.report.conflict(span, message, earlier);
                }
                let ty = self.with_dimensions(base.clone(), &declarator.dimensions);
                members.push(Member { name: text, ty, qualifiers: qualifiers.clone(), span });
            }
        }
        members
    }
}
