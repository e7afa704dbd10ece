//! Precision qualifiers. They are checked, and then have no effect: everything is computed in full.

use core_source::Span;
use hir::{Precision, Qualifiers, Scalar, Type};

use super::Checker;
use crate::syntax::ast::TypeSpecifier;
use crate::type_names::spell;

/// The name under which `ty` gets its default precision, if it has a precision at all.
fn precision_name(ty: &Type) -> Option<String> {
    match ty.without_arrays() {
        Type::Numeric(numeric) => match numeric.scalar {
            Scalar::Float => Some("float".into()),
            Scalar::Int | Scalar::Uint => Some("int".into()),
            _ => None,
        },
        opaque @ (Type::Image(_) | Type::Sampler | Type::AtomicCounter) => Some(spell(opaque)),
        _ => None,
    }
}

impl Checker<'_> {
    /// `precision highp float;`
    pub(super) fn default_precision(&mut self, precision: Precision, specifier: &TypeSpecifier) {
        let ty = self.resolve_type(specifier);
        let name = spell(&ty);
        if precision_name(&ty).as_ref() == Some(&name) {
            self.scopes.set_precision(&name, precision);
        } else if !ty.is_error() {
            let message = "only `float`, `int` and opaque types can have a default precision";
            self.error(specifier.span, message);
        }
    }

    /// Only GLSL ES gives precisions a meaning.
    pub(super) fn precision_by_default(&self, ty: &Type) -> Option<Precision> {
        if self.language.is_es() { self.scopes.precision(&precision_name(ty)?) } else { None }
    }

    pub(super) fn check_precision(&mut self, qualifiers: &Qualifiers, ty: &Type, span: Span) {
        if qualifiers.precision.is_some() {
            if precision_name(ty).is_none() && !ty.is_error() {
                self.error(span, format!("`{}` cannot have a precision", spell(ty)));
            }
            return;
        }
        // As in glslang, Vulkan's separate textures and samplers can do without.
        if self.language.is_es()
            && !ty.without_arrays().is_separate()
            && let Some(name) = precision_name(ty)
            && self.scopes.precision(&name).is_none()
        {
            let message = format!("in GLSL ES, `{}` needs a precision here", spell(ty));
            let help = format!("add `precision highp {name};` near the top");
            self.report.error_with_help(span, message, help);
            // One such error is enough.
            self.scopes.set_precision(&name, Precision::High);
        }
    }
}
