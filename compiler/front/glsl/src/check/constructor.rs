//! Constructors, and initialisers in braces.

use core_source::Span;
use hir::{Contents, ExprId, ExprKind, Image, ImageKind, Length, Numeric, Scalar, Type};
use preprocess::{Reported, count};

use super::{Checked, Checker, check_all};
use crate::extension::Extension::EXT_null_initializer;
use crate::gate::{PACK_420, since, with};
use crate::syntax::ast;
use crate::type_names::spell;

/// `declared`, with the sizes that it leaves open taken from `value`.
fn complete_sizes(declared: &Type, value: &Type) -> Type {
    let (Type::Array(element, length), Type::Array(value_element, value_length)) =
        (declared, value)
    else {
        return declared.clone();
    };
    let length = if *length == Length::Unsized { value_length } else { length };
    complete_sizes(element, value_element).array(*length)
}

/// Whether a buffer reference converts to it and from it.
fn is_address(ty: &Type) -> bool {
    matches!(ty, Type::Reference(..))
        || *ty == Scalar::Uint64.into()
        || *ty == Type::vector(Scalar::Uint, 2)
}

/// Whether `sampler` is `texture` with a sampler added.
fn combines(sampler: Image, texture: Image) -> bool {
    sampler.kind == ImageKind::Combined
        && texture == Image { kind: ImageKind::Texture, shadow: false, ..sampler }
}

impl Checker<'_> {
    pub(super) fn construct(
        &mut self,
        ty: Type,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let types: Vec<Type> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        match (&ty, &types[..]) {
            (Type::Error, _) => Err(Reported),
            (&Type::CooperativeMatrix(matrix), _) => {
                self.construct_matrix(matrix, &arguments, span)
            }
            (Type::Reference(..), [from]) | (_, [from @ Type::Reference(..)])
                if is_address(from) && is_address(&ty) =>
            {
                Ok(self.node(ExprKind::Convert, arguments, ty, span))
            }
            (Type::AccelerationStructure, [from @ Type::Numeric(_)]) if is_address(from) => {
                Ok(self.node(ExprKind::Convert, arguments, ty, span))
            }
            (Type::Numeric(numeric), _) => self.construct_numeric(*numeric, arguments, span),
            (Type::Image(sampler), [Type::Image(texture), Type::Sampler])
                if combines(*sampler, *texture) =>
            {
                Ok(self.node(ExprKind::Construct, arguments, ty, span))
            }
            (Type::Image(_), _) if self.language.is_vulkan() => {
                let ty = spell(&ty);
                self.fail(
                    span,
                    format!("a `{ty}` is made from a texture of its kind and a sampler"),
                )
            }
            (Type::Array(..) | Type::Struct(_), _) if !ty.contains(Contents::OPAQUE) => {
                self.aggregate(&ty, arguments, span)
            }
            _ => self.fail(span, format!("a `{}` cannot be constructed from this", spell(&ty))),
        }
    }

    fn construct_numeric(
        &mut self,
        result: Numeric,
        mut arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let ty = Type::from(result);
        let mut shapes = Vec::new();
        for &argument in &arguments {
            self.whole_value(argument)?;
            let Some(shape) = self.program[argument].ty.numeric() else {
                let from = self.spell_type_of(argument);
                let message = format!("a `{}` cannot be made from a `{from}`", spell(&ty));
                return self.fail(self.program[argument].span, message);
            };
            shapes.push(shape);
        }
        self.check_components(result, &shapes, span)?;
        for (argument, shape) in arguments.iter_mut().zip(shapes) {
            // There are no matrices of integers, so a matrix is converted only as it is taken
            // apart.
            if !shape.is_matrix() {
                *argument = self.with_scalar(*argument, result.scalar);
            }
        }
        Ok(self.node(ExprKind::Construct, arguments, ty, span))
    }

    /// The arguments must give enough components. Only the last may have some left over.
    fn check_components(&mut self, result: Numeric, shapes: &[Numeric], span: Span) -> Checked<()> {
        let given: usize = shapes.iter().map(|shape| shape.count()).sum();
        let problem = match *shapes {
            [only] if only.is_scalar() => return Ok(()),
            [only] if only.is_matrix() && result.is_matrix() => {
                self.require(since(120, 100), span, "making a matrix from a matrix");
                return Ok(());
            }
            _ if result.is_matrix() && shapes.iter().any(|shape| shape.is_matrix()) => {
                let message = "when a matrix is made from a matrix, there can be no other argument";
                return self.fail(span, message);
            }
            [.., last] if given - last.count() >= result.count() => "too many arguments",
            _ if given < result.count() => "too few arguments",
            _ => return Ok(()),
        };
        let ty = spell(&result.into());
        let components = count(result.count(), "component");
        self.fail(span, format!("{problem}: a `{ty}` has {components}, and these give {given}"))
    }

    fn check_part_count(&mut self, ty: &Type, given: usize, span: Span) -> Checked<()> {
        let wanted = ty.part_count().unwrap_or(0) as usize;
        if given == wanted {
            return Ok(());
        }
        let values = count(wanted, "value");
        self.fail(span, format!("a `{}` is made from {values}, not {given}", spell(ty)))
    }

    /// A value with one of `parts` for each member, element, column or component.
    fn aggregate(&mut self, ty: &Type, parts: Vec<ExprId>, span: Span) -> Checked<ExprId> {
        let Some(&first) = parts.first() else {
            return self.fail(span, format!("a `{}` cannot be made from nothing", spell(ty)));
        };
        let given = self.type_of(first).array(Length::Fixed(parts.len() as u32));
        let ty = complete_sizes(ty, &given);
        self.check_part_count(&ty, parts.len(), span)?;
        if matches!(ty, Type::Array(_, Length::Specialised(..))) {
            let message =
                "an array that is sized by a specialisation constant cannot be constructed";
            return self.fail(span, message);
        }
        let parts =
            check_all((0..).zip(parts).map(|(index, part)| self.coerce(part, &ty.part(index))))?;
        let ty = self.within_limits(ty, span);
        if ty.is_error() {
            return Err(Reported);
        }
        let value = self.node(ExprKind::Construct, parts, ty, span);
        self.whole_value(value)?;
        Ok(value)
    }

    /// The value that initialises a variable of type `ty`, which may leave array sizes to it.
    pub(super) fn initializer(&mut self, written: &ast::Expr, ty: &Type) -> Checked<ExprId> {
        let span = written.span;
        let ast::ExprKind::List(items) = &written.kind else {
            let value = self.expression(written)?;
            return self.coerce(value, &complete_sizes(ty, &self.program[value].ty));
        };
        self.require(PACK_420, span, "an initialiser in braces");
        if ty.is_error() {
            return Err(Reported);
        }
        if items.is_empty() {
            return self.empty_initializer(ty, span);
        }
        if ty.part_count().is_some() {
            self.check_part_count(ty, items.len(), span)?;
        } else if !ty.is_array() {
            return self.fail(span, format!("a `{}` is initialised without braces", spell(ty)));
        }
        let parts = (0..).zip(items).map(|(index, item)| self.initializer(item, &ty.part(index)));
        let parts = check_all(parts)?;
        self.aggregate(ty, parts, span)
    }

    /// `{}`, which is all zeros.
    fn empty_initializer(&mut self, ty: &Type, span: Span) -> Checked<ExprId> {
        self.require(with(&[EXT_null_initializer]), span, "an empty initialiser");
        match self.zero_value(ty, span) {
            Some(zero) => Ok(zero),
            None => self.fail(span, format!("a `{}` cannot be initialised with `{{}}`", spell(ty))),
        }
    }
}
