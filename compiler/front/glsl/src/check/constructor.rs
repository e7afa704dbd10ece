//! Constructors, and initialisers in braces.

use core_source::Span;

use super::variable::complete_sizes;
use super::{Checked, Checker};
use crate::extension::Extension::EXT_null_initializer;
use crate::hir::{ExprId, ExprKind};
use crate::language::{PACK_420, since, with};
use crate::report::{Reported, count};
use crate::scalar::Scalar;
use crate::syntax::ast;
use crate::types::{Contents, Image, ImageKind, Length, Numeric, Type};

impl Checker<'_> {
    /// The value of `{}`.
    fn zeros(&mut self, ty: &Type, span: Span) -> Checked<ExprId> {
        self.require(with(&[EXT_null_initializer]), span, "an empty initialiser");
        match self.zero_value(ty, span) {
            Some(zero) => Ok(zero),
            None => self.fail(span, format!("a `{ty}` cannot be initialised with `{{}}`")),
        }
    }

    pub(super) fn construct(
        &mut self,
        ty: Type,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let types: Vec<Type> =
            arguments.iter().map(|&argument| self.program[argument].ty.clone()).collect();
        let is_address = |ty: &Type| {
            matches!(ty, Type::Reference(..))
                || *ty == Scalar::Uint64.into()
                || *ty == Type::vector(Scalar::Uint, 2)
        };
        match (&ty, &types[..]) {
            (Type::Error, _) => Err(Reported),
            (Type::Reference(..), [from]) | (_, [from @ Type::Reference(..)])
                if is_address(from) && is_address(&ty) =>
            {
                Ok(self.node(ExprKind::Convert, arguments, ty, span))
            }
            (Type::Numeric(numeric), _) => self.construct_numeric(*numeric, arguments, span),
            (Type::Image(image), [Type::Image(texture), Type::Sampler])
                if image.kind == ImageKind::Combined
                    && *texture
                        == (Image { kind: ImageKind::Texture, shadow: false, ..*image }) =>
            {
                Ok(self.node(ExprKind::Construct, arguments, ty, span))
            }
            (Type::Image(_), _) if self.language.is_vulkan() => self
                .fail(span, format!("a `{ty}` is made from a texture of its kind and a sampler")),
            (Type::Array(..) | Type::Struct(_), _) if !ty.contains(Contents::OPAQUE) => {
                self.aggregate(&ty, arguments, span)
            }
            _ => self.fail(span, format!("a `{ty}` cannot be constructed from this")),
        }
    }

    fn construct_numeric(
        &mut self,
        result: Numeric,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let ty = Type::from(result);
        let mut shapes = Vec::new();
        for &argument in &arguments {
            self.whole_value(argument)?;
            let argument = &self.program[argument];
            match argument.ty.numeric() {
                Some(shape) => shapes.push(shape),
                None => {
                    return self.fail(
                        argument.span,
                        format!("a `{ty}` cannot be made from a `{}`", argument.ty),
                    );
                }
            }
        }
        let given: usize = shapes.iter().map(|shape| shape.count()).sum();
        match shapes[..] {
            [only] if only.is_scalar() => {}
            [only] if only.is_matrix() && result.is_matrix() => {
                self.require(since(120, 100), span, "making a matrix from a matrix")
            }
            _ if result.is_matrix() && shapes.iter().any(|shape| shape.is_matrix()) => {
                return self.fail(
                    span,
                    "when a matrix is made from a matrix, there can be no other argument",
                );
            }
            [.., last] if given - last.count() >= result.count() => {
                return self.fail(
                    span,
                    format!(
                        "too many arguments: a `{ty}` has {}, and these give {given}",
                        count(result.count(), "component")
                    ),
                );
            }
            _ if given < result.count() => {
                return self.fail(
                    span,
                    format!(
                        "too few arguments: a `{ty}` has {}, and these give {given}",
                        count(result.count(), "component")
                    ),
                );
            }
            _ => {}
        }
        // There are no matrices of integers, so a matrix is converted only as it is taken apart.
        let convert = |(argument, shape): (ExprId, Numeric)| {
            if shape.is_matrix() { argument } else { self.with_scalar(argument, result.scalar) }
        };
        let arguments = arguments.into_iter().zip(shapes).map(convert).collect();
        Ok(self.node(ExprKind::Construct, arguments, ty, span))
    }

    /// A value with one of `parts` for each member, element, column or component.
    fn aggregate(&mut self, ty: &Type, parts: Vec<ExprId>, span: Span) -> Checked<ExprId> {
        let Some(&first) = parts.first() else {
            return self.fail(span, format!("a `{ty}` cannot be made from nothing"));
        };
        let given = self.program[first].ty.clone().array(Length::Fixed(parts.len() as u32));
        let ty = complete_sizes(ty, &given);
        let wanted = ty.part_count().unwrap_or(0) as usize;
        if parts.len() != wanted {
            return self.fail(
                span,
                format!("a `{ty}` is made from {}, not {}", count(wanted, "value"), parts.len()),
            );
        }
        if matches!(ty, Type::Array(_, Length::Specialised(..))) {
            return self.fail(
                span,
                "an array that is sized by a specialisation constant cannot be constructed",
            );
        }
        let parts: Vec<_> =
            (0..).zip(parts).map(|(index, part)| self.coerce(part, &ty.part(index))).collect();
        let parts = parts.into_iter().collect::<Checked<_>>()?;
        match self.within_limits(ty, span) {
            Type::Error => Err(Reported),
            ty => {
                let value = self.node(ExprKind::Construct, parts, ty, span);
                self.whole_value(value).map(|()| value)
            }
        }
    }

    /// The value that initialises a variable of type `ty`, which may leave array sizes to it.
    pub(super) fn initializer(&mut self, written: &ast::Expr, ty: &Type) -> Checked<ExprId> {
        let ast::ExprKind::List(items) = &written.kind else {
            let value = self.expression(written)?;
            return self.coerce(value, &complete_sizes(ty, &self.program[value].ty));
        };
        self.require(PACK_420, written.span, "an initialiser in braces");
        if items.is_empty() && !ty.is_error() {
            return self.zeros(ty, written.span);
        }
        match ty.part_count() {
            _ if ty.is_error() => return Err(Reported),
            None if !ty.is_array() => {
                return self.fail(written.span, format!("a `{ty}` is initialised without braces"));
            }
            Some(wanted) if wanted as usize != items.len() => {
                return self.fail(
                    written.span,
                    format!(
                        "a `{ty}` is made from {}, not {}",
                        count(wanted as usize, "value"),
                        items.len()
                    ),
                );
            }
            _ => {}
        }
        let parts: Vec<_> =
            (0..).zip(items).map(|(index, item)| self.initializer(item, &ty.part(index))).collect();
        self.aggregate(ty, parts.into_iter().collect::<Checked<_>>()?, written.span)
    }
}
