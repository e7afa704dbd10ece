//! GLSL's types.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use core_source::Span;
use rspirv::spirv::{Dim, ImageFormat};
use rustc_hash::FxHashMap;

use crate::hir::ExprId;
use crate::qualifiers::Qualifiers;
use crate::scalar::Scalar;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of what has already been reported as wrong. It causes no further errors.
    Error,
    Void,
    Numeric(Numeric),
    Array(Rc<Type>, Length),
    Struct(Rc<Struct>),
    Image(Image),
    /// Vulkan's `sampler` and `samplerShadow`.
    Sampler,
    AtomicCounter,
    /// The address of a `buffer_reference` block: its index in the program, and its name.
    Reference(usize, Rc<str>),
}

/// A scalar (1 by 1), a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub rows: u8,
    pub columns: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u32),
    /// Given by a specialisation constant: the default length, and the expression.
    Specialised(u32, ExprId),
    /// Left to the linker, or at the end of a buffer to the run.
    Unsized,
}

/// A structure or an interface block. Those declared alike in several units share one `id`.
#[derive(Debug)]
pub struct Struct {
    pub id: usize,
    pub name: Rc<str>,
    pub members: Vec<Member>,
    pub is_block: bool,
    pub summary: Summary,
    indices: FxHashMap<Rc<str>, usize>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Rc<str>,
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    /// `sampler2D`: a texture with its sampler.
    Combined,
    /// `texture2D`
    Texture,
    /// `image2D`
    Storage,
    /// `subpassInput`
    Subpass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub kind: ImageKind,
    pub texel: Scalar,
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    pub shadow: bool,
    /// `samplerExternalOES`: a camera's or a video's frame, which is read as a plain 2D texture.
    pub external: bool,
    pub format: ImageFormat,
}

bitflags::bitflags! {
    /// What a type has somewhere inside it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u16 {
        const BOOL = 1;
        const INTEGER = 1 << 1;
        const DOUBLE = 1 << 2;
        const OPAQUE = 1 << 3;
        const ARRAY = 1 << 4;
        const UNSIZED = 1 << 5;
        const STRUCT = 1 << 6;
        const MATRIX = 1 << 7;
        const BITS_8 = 1 << 8;
        const BITS_16 = 1 << 9;
        const REFERENCE = 1 << 10;
        const SPECIALISED = 1 << 11;
    }
}

/// Facts about a whole type, kept with each structure so that asking for them never walks a big tree.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub contents: Contents,
    pub scalars: u64,
    /// Locations that it takes as an input or output.
    pub locations: u32,
    pub depth: u32,
    /// Members, with those of nested structures, but each array counted once.
    pub fields: u64,
}

impl Summary {
    pub fn of_members(members: &[Member]) -> Summary {
        let empty = Summary { contents: Contents::STRUCT, ..Summary::default() };
        members.iter().map(|member| member.ty.summary()).fold(empty, |total, member| Summary {
            contents: total.contents | member.contents,
            scalars: total.scalars.saturating_add(member.scalars),
            locations: total.locations.saturating_add(member.locations),
            depth: total.depth.max(member.depth + 1),
            fields: total.fields.saturating_add(member.fields + 1),
        })
    }
}

impl Struct {
    pub fn new(id: usize, name: Rc<str>, members: Vec<Member>, is_block: bool) -> Struct {
        let indices = members
            .iter()
            .enumerate()
            .rev()
            .map(|(index, member)| (member.name.clone(), index))
            .collect();
        Struct { id, name, summary: Summary::of_members(&members), members, is_block, indices }
    }

    pub fn member_named(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Struct) -> bool {
        self.id == other.id
    }
}

impl Eq for Struct {}

impl Hash for Struct {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Length {
    pub fn known(self) -> Option<u32> {
        match self {
            Length::Fixed(length) | Length::Specialised(length, _) => Some(length),
            Length::Unsized => None,
        }
    }
}

impl Numeric {
    pub const fn vector(scalar: Scalar, rows: u8) -> Numeric {
        Numeric { scalar, rows, columns: 1 }
    }

    pub fn count(self) -> usize {
        usize::from(self.rows * self.columns)
    }

    pub fn is_scalar(self) -> bool {
        self.count() == 1
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn column(self) -> Numeric {
        Numeric { columns: 1, ..self }
    }

    pub fn with_scalar(self, scalar: Scalar) -> Numeric {
        Numeric { scalar, ..self }
    }

    fn summary(self) -> Summary {
        let mut contents = Contents::empty();
        contents.set(Contents::BOOL, self.scalar == Scalar::Bool);
        contents.set(Contents::INTEGER, self.scalar.is_integer());
        contents.set(Contents::DOUBLE, self.scalar == Scalar::Double);
        contents.set(Contents::MATRIX, self.is_matrix());
        contents.set(Contents::BITS_8, self.scalar.bits() == 8);
        contents.set(Contents::BITS_16, self.scalar.bits() == 16);
        let locations =
            u32::from(self.columns) * (u32::from(self.rows) * self.scalar.bits()).div_ceil(128);
        Summary { contents, scalars: self.count() as u64, locations, ..Summary::default() }
    }
}

impl Image {
    /// Coordinates within one layer.
    pub fn dimensions(self) -> u8 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        }
    }

    /// Components of its size.
    pub fn size_components(self) -> u8 {
        (if self.dim == Dim::DimCube { 2 } else { self.dimensions() }) + u8::from(self.arrayed)
    }

    pub fn has_mipmaps(self) -> bool {
        !self.multisampled
            && !matches!(self.dim, Dim::DimRect | Dim::DimBuffer)
            && self.kind != ImageKind::Storage
    }
}

impl From<Numeric> for Type {
    fn from(numeric: Numeric) -> Type {
        Type::Numeric(numeric)
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Type {
        Type::vector(scalar, 1)
    }
}

impl Type {
    pub const BOOL: Type = Type::vector(Scalar::Bool, 1);
    pub const INT: Type = Type::vector(Scalar::Int, 1);
    pub const UINT: Type = Type::vector(Scalar::Uint, 1);
    pub const FLOAT: Type = Type::vector(Scalar::Float, 1);

    pub const fn vector(scalar: Scalar, rows: u8) -> Type {
        Type::Numeric(Numeric::vector(scalar, rows))
    }

    pub fn array(self, length: Length) -> Type {
        if self.is_error() { self } else { Type::Array(Rc::new(self), length) }
    }

    pub fn is_error(&self) -> bool {
        *self == Type::Error
    }

    /// Whether it is Vulkan's texture without a sampler, or sampler without a texture.
    pub fn is_separate(&self) -> bool {
        matches!(self, Type::Sampler | Type::Image(Image { kind: ImageKind::Texture, .. }))
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Type::Array(..))
    }

    pub fn is_unsized_array(&self) -> bool {
        matches!(self, Type::Array(_, Length::Unsized))
    }

    pub fn numeric(&self) -> Option<Numeric> {
        if let Type::Numeric(numeric) = self { Some(*numeric) } else { None }
    }

    /// The kind of a lone scalar.
    pub fn as_scalar(&self) -> Option<Scalar> {
        self.numeric().filter(|numeric| numeric.is_scalar()).map(|numeric| numeric.scalar)
    }

    pub fn as_struct(&self) -> Option<&Rc<Struct>> {
        if let Type::Struct(structure) = self { Some(structure) } else { None }
    }

    pub fn without_arrays(&self) -> &Type {
        if let Type::Array(element, _) = self { element.without_arrays() } else { self }
    }

    /// The same arrays, if any, of another type.
    pub fn with_element(&self, element: Type) -> Type {
        if let Type::Array(inner, length) = self {
            inner.with_element(element).array(*length)
        } else {
            element
        }
    }

    /// The interface block that this is, or is an array of.
    pub fn block(&self) -> Option<&Rc<Struct>> {
        self.without_arrays().as_struct().filter(|structure| structure.is_block)
    }

    /// How many members, elements, columns or components it has.
    pub fn part_count(&self) -> Option<u32> {
        match self {
            Type::Numeric(numeric) if numeric.is_matrix() => Some(numeric.columns.into()),
            Type::Numeric(numeric) if !numeric.is_scalar() => Some(numeric.rows.into()),
            Type::Array(_, length) => length.known(),
            Type::Struct(structure) => Some(structure.members.len() as u32),
            _ => None,
        }
    }

    /// The type of one member, element, column or component.
    pub fn part(&self, index: u32) -> Type {
        match self {
            Type::Numeric(numeric) if numeric.is_matrix() => numeric.column().into(),
            Type::Numeric(numeric) => numeric.scalar.into(),
            Type::Array(element, _) => (**element).clone(),
            Type::Struct(structure) => {
                structure.members.get(index as usize).map_or(Type::Error, |it| it.ty.clone())
            }
            _ => Type::Error,
        }
    }

    pub fn summary(&self) -> Summary {
        let leaf = |contents| Summary { contents, scalars: 1, locations: 1, ..Summary::default() };
        match self {
            Type::Error | Type::Void => leaf(Contents::empty()),
            Type::Numeric(numeric) => numeric.summary(),
            Type::Image(_) | Type::Sampler | Type::AtomicCounter => leaf(Contents::OPAQUE),
            Type::Reference(..) => leaf(Contents::REFERENCE),
            Type::Struct(structure) => structure.summary,
            Type::Array(element, length) => {
                let (element, count) = (element.summary(), length.known().unwrap_or(1));
                let mut contents = element.contents | Contents::ARRAY;
                match length {
                    Length::Unsized => contents |= Contents::UNSIZED,
                    Length::Specialised(..) => contents |= Contents::SPECIALISED,
                    Length::Fixed(_) => {}
                }
                let (scalars, locations) = (
                    element.scalars.saturating_mul(count.into()),
                    element.locations.saturating_mul(count),
                );
                Summary { contents, scalars, locations, depth: element.depth + 1, ..element }
            }
        }
    }

    /// Its size and alignment in a transform feedback buffer, where each scalar is aligned to its own size.
    pub fn captured_extent(&self) -> (u64, u64) {
        match self {
            Type::Array(element, length) => {
                let (size, align) = element.captured_extent();
                (size * u64::from(length.known().unwrap_or(1)), align)
            }
            Type::Struct(structure) => {
                let mut end: u64 = 0;
                let mut widest = 1;
                for (size, align) in
                    structure.members.iter().map(|member| member.ty.captured_extent())
                {
                    end = end.next_multiple_of(align) + size;
                    widest = align.max(widest);
                }
                (end.next_multiple_of(widest), widest)
            }
            _ => {
                let bytes =
                    self.numeric().map_or(8, |numeric| u64::from(numeric.scalar.bits() / 8));
                (bytes * self.summary().scalars, bytes)
            }
        }
    }

    pub fn contains(&self, contents: Contents) -> bool {
        self.summary().contents.intersects(contents)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Error => write!(out, "?"),
            Type::Void => write!(out, "void"),
            Type::Numeric(Numeric { scalar, rows, columns }) => {
                match (scalar.info(), columns, rows) {
                    (info, 1, 1) => write!(out, "{}", info.name),
                    (info, 1, _) => write!(out, "{}vec{rows}", info.prefix),
                    (info, ..) if columns == rows => write!(out, "{}mat{rows}", info.prefix),
                    (info, ..) => write!(out, "{}mat{columns}x{rows}", info.prefix),
                }
            }
            Type::Array(..) => {
                write!(out, "{}", self.without_arrays())?;
                let mut ty = self;
                while let Type::Array(element, length) = ty {
                    write!(
                        out,
                        "[{}]",
                        length.known().map(|length| length.to_string()).unwrap_or_default()
                    )?;
                    ty = element;
                }
                Ok(())
            }
            Type::Struct(structure) if structure.name.is_empty() => write!(out, "struct {{ ... }}"),
            Type::Struct(structure) => write!(out, "{}", structure.name),
            Type::Image(image) => write!(out, "{}", crate::syntax::keywords::image_name(*image)),
            Type::Sampler => write!(out, "sampler"),
            Type::AtomicCounter => write!(out, "atomic_uint"),
            Type::Reference(_, name) => write!(out, "{name}"),
        }
    }
}
