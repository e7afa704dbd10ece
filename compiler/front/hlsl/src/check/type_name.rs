//! Finds the type that a name in the source stands for.

use std::rc::Rc;

use core_source::Span;
use hir::{Class, Length, Packing, Scalar};
use preprocess::check_all;

use super::scope::Symbol;
use super::{Checked, Checker, Value};
use crate::builtin::type_names::{self, missing_feature};
use crate::limits::MAX_TYPE_SCALARS;
use crate::syntax::ast::{
    self, Dimension, Modifiers, Name, Path, Segment, TemplateArgument, TypeBase, TypeName,
};
use crate::types::{Argument, Element, Flavour, Given, Numeric, Resource, ResourceKind, Shape, Ty};

/// The HLSL for a type name of GLSL's.
fn from_glsl(name: &str) -> Option<String> {
    let families = [("vec", "float"), ("ivec", "int"), ("uvec", "uint"), ("bvec", "bool")];
    let (stem, size) = name.split_at_checked(name.len().checked_sub(1)?)?;
    match (stem, size) {
        ("mat", "2" | "3" | "4") => Some(format!("float{size}x{size}")),
        (_, "2" | "3" | "4") => {
            families.iter().find(|(glsl, _)| *glsl == stem).map(|(_, hlsl)| format!("{hlsl}{size}"))
        }
        _ => None,
    }
}

/// The layout that the last argument of one of Slang's buffer types names, if it does.
fn data_layout(argument: &TemplateArgument) -> Option<Packing> {
    let TemplateArgument::Type(TypeName { base: TypeBase::Named(path), .. }) = argument else {
        return None;
    };
    match &*path.bare()?.text {
        "ScalarDataLayout" => Some(Packing::Scalar),
        "Std140DataLayout" => Some(Packing::Std140),
        "Std430DataLayout" => Some(Packing::Std430),
        _ => None,
    }
}

impl Checker<'_> {
    /// The type, with its own modifiers and those that a `typedef` gave it.
    pub(super) fn modified_type(&mut self, written: &TypeName) -> Checked<(Ty, Modifiers)> {
        let mut modifiers = written.modifiers;
        let mut ty = match &written.base {
            TypeBase::Named(path) => match self.resolve(path, Symbol::is_type)? {
                Some(Symbol::Type(ty, more)) if path.last().arguments.is_none() => {
                    modifiers |= more;
                    ty
                }
                Some(symbol) => self.named_type(symbol, path.last())?,
                None => match self.builtin_type(path.last())? {
                    Some(ty) => ty,
                    None => return self.unknown_type(&path.last().name),
                },
            },
            TypeBase::Struct(structure) => self.struct_definition(structure)?,
            TypeBase::Enum(enumeration) => self.enum_definition(enumeration)?,
            TypeBase::Inferred => {
                return self.fail(written.span, "this needs a type, or a value to take it from");
            }
        };
        if modifiers.contains(Modifiers::UNSIGNED)
            && let Ty::Numeric(Numeric { element, .. }) = &mut ty
        {
            element.scalar = element.scalar.with_class(Class::Unsigned);
        }
        for _ in 0..written.pointers {
            ty = Ty::Pointer(Rc::new(ty), Packing::Scalar);
        }
        Ok((self.with_dimensions(ty, &written.dimensions, written.span)?, modifiers))
    }

    pub(super) fn type_of(&mut self, written: &TypeName) -> Checked<Ty> {
        self.nested(written.span, |checker| Ok(checker.modified_type(written)?.0))
    }

    pub(super) fn unknown_type<T>(&mut self, name: &Name) -> Checked<T> {
        if let Some(hlsl) = from_glsl(&name.text) {
            let help = format!("in HLSL, write `{hlsl}`");
            return self.fail_with_help(name.span, format!("`{}` is GLSL", name.text), help);
        }
        if self.find(name, Symbol::is_any).is_some() {
            return self.fail(name.span, format!("`{}` is not a type", name.text));
        }
        self.not_declared(name, type_names::common_names())
    }

    /// The type that one of the user's names stands for, with the arguments after it.
    pub(super) fn named_type(&mut self, symbol: Symbol, segment: &Segment) -> Checked<Ty> {
        let Name { text, span } = &segment.name;
        let template = match (symbol, &segment.arguments) {
            (Symbol::Type(ty, _), None) => return Ok(ty),
            (Symbol::Template(template), _) => template,
            // Within a template, its name stands for the instance unless it has arguments.
            (Symbol::Type(Ty::Struct(id), _), _) => match &self.types.structs[id].instance_of {
                Some((template, _)) => *template,
                None => return self.fail(*span, format!("`{text}` is not a template")),
            },
            _ => return self.fail(*span, format!("`{text}` is not a type, or not a template")),
        };
        let given = self.template_arguments(segment)?;
        self.instantiate_type(template, &given, *span)
    }

    /// `float a[2][3]` is an array of two arrays.
    pub(super) fn with_dimensions(
        &mut self,
        mut ty: Ty,
        dimensions: &[Dimension],
        span: Span,
    ) -> Checked<Ty> {
        for dimension in dimensions.iter().rev() {
            if ty == Ty::Void || matches!(ty, Ty::Array(_, Length::Unsized)) {
                return self.fail(span, format!("there are no arrays of `{}`", self.spell(&ty)));
            }
            let length = match dimension {
                Some(size) => self.array_length(size)?,
                None => Length::Unsized,
            };
            ty = self.within_limits(ty.array(length), span)?;
        }
        Ok(ty)
    }

    fn array_length(&mut self, written: &ast::Expr) -> Checked<Length> {
        let size = self.contained(|checker| checker.expression(written))?;
        let size = self.convert(&size, &Element::INT.into())?;
        let Some(length) = self.program[size.id].integer() else {
            let help = "a global variable is a constant only if it is `static const`";
            return self.fail_with_help(written.span, "an array's size must be a constant", help);
        };
        let length = self.checked_length(length, written.span)?;
        Ok(if self.is_constant(&size) {
            Length::Fixed(length)
        } else {
            Length::Specialised(length, size.id)
        })
    }

    fn checked_length(&mut self, length: i128, span: Span) -> Checked<u32> {
        if length < 1 {
            return self.fail(span, format!("an array's size must be at least 1, not {length}"));
        }
        if length > MAX_TYPE_SCALARS.into() {
            return self.fail(span, format!("this size is past the limit of {MAX_TYPE_SCALARS}"));
        }
        Ok(length as u32)
    }

    /// The value of something that must be a constant integer. `what` names it.
    pub fn constant_integer(&mut self, written: &ast::Expr, what: &str) -> Checked<i128> {
        let value = self.contained(|checker| checker.expression(written))?;
        self.integer_of(&value, what)
    }

    pub(super) fn integer_of(&mut self, value: &Value, what: &str) -> Checked<i128> {
        let expr = &self.program[value.id];
        match (value.ty.numeric().and(expr.ty.as_scalar()), expr.folded()) {
            (Some(scalar), Some(bits)) if scalar.is_float() => Ok(scalar.real(bits[0]) as i128),
            (Some(scalar), Some(bits)) => Ok(scalar.integer(bits[0])),
            _ => self.fail(expr.span, format!("{what} must be a constant integer")),
        }
    }

    pub(super) fn template_arguments(&mut self, segment: &Segment) -> Checked<Vec<Given>> {
        check_all(segment.arguments.iter().flatten().map(|it| self.template_argument(it)))
    }

    pub(super) fn template_argument(&mut self, written: &TemplateArgument) -> Checked<Given> {
        let what = "this argument of a template";
        match written {
            TemplateArgument::Value(value) => {
                Ok((Argument::Integer(self.constant_integer(value, what)?), value.span))
            }
            TemplateArgument::Type(ty) => match self.value_in_place_of(ty)? {
                Some(value) => Ok((Argument::Integer(self.integer_of(&value, what)?), ty.span)),
                None => Ok((Argument::Type(self.type_of(ty)?), ty.span)),
            },
        }
    }

    /// The parser takes a bare name for a type wherever either could stand.
    pub(super) fn value_in_place_of(&mut self, written: &TypeName) -> Checked<Option<Value>> {
        let TypeBase::Named(path) = &written.base else { return Ok(None) };
        let symbol = self.nested(written.span, |checker| checker.resolve(path, Symbol::is_any))?;
        match symbol {
            Some(symbol @ (Symbol::Variable(_) | Symbol::Field(..))) => {
                self.value_of(symbol, &path.last().name).map(Some)
            }
            None => Ok(self.ray_constant(&path.last().name)),
            _ => Ok(None),
        }
    }

    /// The type that a path names, if it names one and is not just any name.
    pub(super) fn type_if_named(
        &mut self,
        path: &Path,
        symbol: Option<Symbol>,
    ) -> Checked<Option<Ty>> {
        match symbol {
            Some(symbol) if symbol.is_type() => self.named_type(symbol, path.last()).map(Some),
            Some(_) => Ok(None),
            None => self.builtin_type(path.last()),
        }
    }

    /// With 16-bit types, those that only promise less precision really have it.
    pub(super) fn native(&self, mut numeric: Numeric) -> Numeric {
        let Element { scalar, flavour } = numeric.element;
        let is_narrow = matches!(flavour, Flavour::Half | Flavour::Min16 | Flavour::Least);
        if is_narrow && self.settings.has_16_bits {
            numeric.element = Scalar::Int16.with_class(scalar.class()).into();
        }
        numeric
    }

    pub(super) fn builtin_type(&mut self, segment: &Segment) -> Checked<Option<Ty>> {
        let Name { text, span } = &segment.name;
        if let Some(numeric) = type_names::numeric(text) {
            return Ok(Some(self.native(numeric).into()));
        }
        let ty = match &**text {
            "void" => Ty::Void,
            "string" => Ty::String,
            _ if type_names::is_template(text) => {
                let mut written = segment.arguments.as_deref().unwrap_or_default();
                let packing = written.last().and_then(data_layout).filter(|_| self.is_slang());
                if packing.is_some() {
                    written.split_off_last();
                }
                let given = check_all(written.iter().map(|it| self.template_argument(it)))?;
                let arguments: Vec<Argument> = given.into_iter().map(|(it, _)| it).collect();
                let mut ty = self.builtin_instance(text, &arguments, *span)?;
                match (&mut ty, packing) {
                    (Ty::Resource(resource), Some(_)) => Rc::make_mut(resource).packing = packing,
                    (Ty::Pointer(_, own), Some(packing)) => *own = packing,
                    _ => {}
                }
                if let Ty::Resource(resource) = &mut ty
                    && resource.element.has_matrices()
                    && let Some(TemplateArgument::Type(element)) = written.first()
                {
                    let (_, modifiers) = self.modified_type(element)?;
                    Rc::make_mut(resource).order = modifiers & Modifiers::ORDER;
                }
                self.within_limits(ty, *span)?
            }
            _ => return Ok(missing_feature(text).map(Ty::Unsupported)),
        };
        Ok(Some(ty))
    }

    fn builtin_instance(&mut self, name: &str, arguments: &[Argument], span: Span) -> Checked<Ty> {
        use Argument::{Integer, Type};
        let size = |index: usize| match arguments.get(index) {
            None => Some(4),
            Some(&Integer(size @ 1..=4)) => Some(size as u8),
            Some(_) => None,
        };
        let element = match arguments.first() {
            None => Some(Element::FLOAT),
            Some(Type(Ty::Numeric(Numeric { element, shape: Shape::Scalar }))) => Some(*element),
            Some(_) => None,
        };
        let ty = match (name, arguments) {
            (_, [Type(Ty::Error), ..]) => Some(Ty::Error),
            ("vector", _) => element.zip(size(1)).map(|(it, n)| it.shaped(Shape::Vector(n)).into()),
            ("matrix", _) => {
                let shape =
                    size(1).zip(size(2)).map(|(rows, columns)| Shape::Matrix(rows, columns));
                element.zip(shape).map(|(element, shape)| element.shaped(shape).into())
            }
            (
                "InputPatch" | "OutputPatch" | "Array" | "OutputVertices" | "OutputIndices"
                | "OutputPrimitives",
                [Type(element), Integer(length)],
            ) => Some(element.clone().array(Length::Fixed(self.checked_length(*length, span)?))),
            (type_names::MATRIX_TYPE, _) => self.matrix_type(arguments),
            ("Ptr", [Type(pointee), ..]) => {
                Some(Ty::Pointer(pointee.clone().into(), Packing::Scalar))
            }
            ("BufferPointer", [Type(pointee), ..]) => {
                Some(Ty::Pointer(pointee.clone().into(), self.storage_packing()))
            }
            _ => self.resource_type(name, arguments, span)?,
        };
        match ty {
            Some(ty) => Ok(ty),
            None => {
                self.fail(span, format!("these are not the arguments that `{name}<...>` takes"))
            }
        }
    }

    fn resource_type(
        &mut self,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Option<Ty>> {
        let name = match name {
            "sampler" if self.settings.is_legacy => "sampler2D",
            "sampler" => "SamplerState",
            _ => name,
        };
        let Some((name, mut kind)) = type_names::resource(name) else { return Ok(None) };
        if let ResourceKind::RayQuery { .. } = kind {
            let flags = match *arguments {
                [] => 0,
                [Argument::Integer(flags)] | [Argument::Integer(flags), Argument::Integer(0)] => {
                    flags
                }
                [Argument::Integer(_), Argument::Integer(_)] => {
                    return self.refuse(type_names::MICROMAPS, span);
                }
                [Argument::Type(Ty::Unsupported(feature)), ..]
                | [_, Argument::Type(Ty::Unsupported(feature))] => {
                    return self.refuse(feature, span);
                }
                _ => return Ok(None),
            };
            return Ok(Some(Resource::plain(name, ResourceKind::RayQuery { flags: flags as u32 })));
        }
        let given = match arguments.first() {
            Some(Argument::Type(ty)) => Some(ty.clone()),
            Some(Argument::Integer(_)) => return Ok(None),
            None => None,
        };
        let element = match &mut kind {
            ResourceKind::Sampler
            | ResourceKind::Bytes { .. }
            | ResourceKind::AccelerationStructure => given.is_none().then_some(Ty::Void),
            ResourceKind::Image(image) => {
                let texel = given.unwrap_or(Element::FLOAT.vector(4).into());
                let Some(numeric) = self.texel_numeric(&texel) else {
                    let message = format!(
                        "a texel is up to four numbers of one type, which a `{}` is not",
                        self.spell(&texel)
                    );
                    return self.fail(span, message);
                };
                let scalar = numeric.element.scalar;
                let has_format = scalar.is_integer()
                    && numeric.shape.count() == 1
                    && image.kind == hir::ImageKind::Storage;
                if scalar.bits() == 64 && !has_format {
                    let what = "textures of 64-bit numbers, but for `RW` ones of one integer";
                    return Ok(Some(Ty::Unsupported(what)));
                }
                // The hardware converts any other texel to 32 bits, whatever the shader then does with it.
                image.texel = match scalar.class() {
                    _ if scalar.bits() == 64 => scalar,
                    Class::Bool => Scalar::Uint,
                    class => Scalar::Int.with_class(class),
                };
                Some(texel)
            }
            _ => given.filter(|element| *element != Ty::Void),
        };
        let Some(element) = element else { return Ok(None) };
        let resource = Resource { name, kind, element, packing: None, order: Modifiers::empty() };
        Ok(Some(Ty::Resource(Rc::new(resource))))
    }

    /// The vector that a texel is read as. A structure of a few like numbers can be a texel too.
    pub(super) fn texel_numeric(&self, texel: &Ty) -> Option<Numeric> {
        let count = u8::try_from(self.leaf_count(texel)).ok().filter(|it| (1..=4).contains(it))?;
        match texel {
            Ty::Numeric(numeric) => Some(numeric.element.vector(count)),
            Ty::Struct(id) => {
                let first = self.types.structs[*id].fields.first()?.ty.numeric()?;
                Some(first.element.vector(count))
            }
            _ => None,
        }
    }
}
