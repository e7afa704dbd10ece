//! Types. They have no names here but those that the user gave: each language spells its own.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use core_source::Span;
use rspirv::spirv::{Dim, ImageFormat};
use rustc_hash::FxHashMap;

use crate::cooperative::CooperativeMatrix;
use crate::ids::{ExprId, ReferenceId};
use crate::qualifiers::Qualifiers;
use crate::scalar::Scalar;

/// One location of an input or output holds four 32-bit components.
const BITS_IN_LOCATION: u32 = 128;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of what has already been reported as wrong. It causes no further errors.
    Error,
    Void,
    Numeric(Numeric),
    Array(Rc<Type>, Length),
    Struct(Rc<Struct>),
    Image(Image),
    /// A sampler without a texture.
    Sampler,
    AtomicCounter,
    /// What rays are traced against.
    AccelerationStructure,
    /// The state of one ray's search.
    RayQuery,
    /// The address of a block in memory, with the block's name. The block itself is in the
    /// program, since it may contain references to its own type.
    Reference(ReferenceId, Rc<str>),
    CooperativeMatrix(CooperativeMatrix),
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

/// A structure or an interface block. Two are the same type only if they have the same `id`.
#[derive(Debug)]
pub struct Struct {
    id: usize,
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
    /// A texture with its sampler.
    Combined,
    /// A texture that needs a sampler to be filtered.
    Texture,
    /// An image that the shader may write.
    Storage,
    /// An attachment of the render pass, read at the fragment's own position.
    Subpass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub kind: ImageKind,
    pub texel: Scalar,
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    /// A lookup compares the texel with a depth.
    pub shadow: bool,
    /// A camera's or a video's frame, which is read as a plain 2D texture.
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
        /// An image, a sampler or an atomic counter: a handle, which has no value to copy.
        const OPAQUE = 1 << 3;
        const ARRAY = 1 << 4;
        const UNSIZED = 1 << 5;
        const STRUCT = 1 << 6;
        const MATRIX = 1 << 7;
        const BITS_8 = 1 << 8;
        const BITS_16 = 1 << 9;
        const REFERENCE = 1 << 10;
        /// An array that a specialisation constant sizes.
        const SPECIALISED = 1 << 11;
        /// It is opaque too, but the invocation's own rather than a uniform.
        const RAY_QUERY = 1 << 15;
        const COOPERATIVE = 1 << 12;
    }
}

/// Facts about a whole type. Each structure keeps its own, so that asking never walks a big tree.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub contents: Contents,
    pub scalars: u64,
    /// Locations that it takes as an input or output.
    pub locations: u32,
    /// How deeply its arrays and structures nest.
    pub depth: u32,
    /// Members, with those of nested structures, but each array counted once.
    pub fields: u64,
}

impl Summary {
    fn of_leaf(contents: Contents) -> Summary {
        Summary { contents, scalars: 1, locations: 1, ..Summary::default() }
    }

    fn of_numeric(numeric: Numeric) -> Summary {
        let scalar = numeric.scalar;
        let mut contents = Contents::empty();
        contents.set(Contents::BOOL, scalar == Scalar::Bool);
        contents.set(Contents::INTEGER, scalar.is_integer());
        contents.set(Contents::DOUBLE, scalar == Scalar::Double);
        contents.set(Contents::MATRIX, numeric.is_matrix());
        contents.set(Contents::BITS_8, scalar.bits() == 8);
        contents.set(Contents::BITS_16, scalar.bits() == 16);
        let column_bits = u32::from(numeric.rows) * scalar.bits();
        let locations = u32::from(numeric.columns) * column_bits.div_ceil(BITS_IN_LOCATION);
        Summary { contents, scalars: numeric.count() as u64, locations, ..Summary::default() }
    }

    fn of_array(element: Summary, length: Length) -> Summary {
        let sizing = match length {
            Length::Fixed(_) => Contents::empty(),
            Length::Specialised(..) => Contents::SPECIALISED,
            Length::Unsized => Contents::UNSIZED,
        };
        let count = length.known().unwrap_or(1);
        Summary {
            contents: element.contents | Contents::ARRAY | sizing,
            scalars: element.scalars.saturating_mul(count.into()),
            locations: element.locations.saturating_mul(count),
            depth: element.depth + 1,
            fields: element.fields,
        }
    }

    fn of_members(members: &[Member]) -> Summary {
        let mut total = Summary { contents: Contents::STRUCT, ..Summary::default() };
        for member in members {
            let member = member.ty.summary();
            total.contents |= member.contents;
            total.scalars = total.scalars.saturating_add(member.scalars);
            total.locations = total.locations.saturating_add(member.locations);
            total.depth = total.depth.max(member.depth + 1);
            total.fields = total.fields.saturating_add(member.fields + 1);
        }
        total
    }
}

impl Struct {
    pub(crate) fn new(id: usize, name: Rc<str>, members: Vec<Member>, is_block: bool) -> Struct {
        let mut indices = FxHashMap::default();
        for (index, member) in members.iter().enumerate() {
            // A repeated name is an error, after which it means the first member.
            indices.entry(member.name.clone()).or_insert(index);
        }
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

    /// Its number of scalars.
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

    /// Whether `self * right` is the product of linear algebra, rather than one by components.
    pub(crate) fn has_matrix_product_with(self, right: Numeric) -> bool {
        (self.is_matrix() || right.is_matrix()) && !self.is_scalar() && !right.is_scalar()
    }
}

impl Image {
    /// Coordinates within one layer. A cube's are a direction.
    pub fn dimensions(self) -> u8 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        }
    }

    /// Coordinates, with one for the layer of an array.
    pub fn coordinates(self) -> u8 {
        self.dimensions() + u8::from(self.arrayed)
    }

    /// Components of its size. A cube's is that of one face.
    pub fn size_components(self) -> u8 {
        self.coordinates() - u8::from(self.dim == Dim::DimCube)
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
        matches!(self, Type::Error)
    }

    /// Whether it is a texture without a sampler, or a sampler without a texture.
    pub fn is_separate(&self) -> bool {
        matches!(self, Type::Sampler | Type::Image(Image { kind: ImageKind::Texture, .. }))
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Type::Array(..))
    }

    pub fn is_unsized_array(&self) -> bool {
        matches!(self, Type::Array(_, Length::Unsized))
    }

    /// Whether it is an atomic counter, or an array of them.
    pub fn holds_counters(&self) -> bool {
        matches!(self.without_arrays(), Type::AtomicCounter)
    }

    /// Whether it is a buffer reference, or an array of them.
    pub fn holds_references(&self) -> bool {
        matches!(self.without_arrays(), Type::Reference(..))
    }

    pub fn numeric(&self) -> Option<Numeric> {
        let Type::Numeric(numeric) = self else { return None };
        Some(*numeric)
    }

    pub fn as_scalar_or_vector(&self) -> Option<Numeric> {
        self.numeric().filter(|numeric| !numeric.is_matrix())
    }

    /// The kind of a lone scalar.
    pub fn as_scalar(&self) -> Option<Scalar> {
        self.numeric().filter(|numeric| numeric.is_scalar()).map(|numeric| numeric.scalar)
    }

    pub fn as_struct(&self) -> Option<&Rc<Struct>> {
        let Type::Struct(structure) = self else { return None };
        Some(structure)
    }

    /// The innermost element of an array, or else the type itself.
    pub fn without_arrays(&self) -> &Type {
        match self {
            Type::Array(element, _) => element.without_arrays(),
            _ => self,
        }
    }

    /// The same arrays, if any, of another type.
    pub fn with_element(&self, element: Type) -> Type {
        match self {
            Type::Array(inner, length) => inner.with_element(element).array(*length),
            _ => element,
        }
    }

    /// The interface block that this is, or is an array of.
    pub fn block(&self) -> Option<&Rc<Struct>> {
        self.without_arrays().as_struct().filter(|structure| structure.is_block)
    }

    /// How many parts it has: members, elements, columns or components.
    pub fn part_count(&self) -> Option<u32> {
        match self {
            Type::Numeric(numeric) if numeric.is_matrix() => Some(numeric.columns.into()),
            Type::Numeric(numeric) if !numeric.is_scalar() => Some(numeric.rows.into()),
            Type::Array(_, length) => length.known(),
            Type::Struct(structure) => Some(structure.members.len() as u32),
            _ => None,
        }
    }

    /// The type of one part. Only for a structure does the index matter.
    pub fn part(&self, index: u32) -> Type {
        match self {
            Type::Numeric(numeric) if numeric.is_matrix() => numeric.column().into(),
            Type::Numeric(numeric) => numeric.scalar.into(),
            Type::CooperativeMatrix(matrix) => matrix.element.into(),
            Type::Array(element, _) => Type::clone(element),
            Type::Struct(structure) => match structure.members.get(index as usize) {
                Some(member) => member.ty.clone(),
                None => Type::Error,
            },
            _ => Type::Error,
        }
    }

    /// Where one part lies among the scalars of a constant of this type.
    pub(crate) fn part_range(&self, index: u32) -> Range<usize> {
        let size = |index| self.part(index).summary().scalars as usize;
        let start = match self {
            Type::Struct(_) => (0..index).map(size).sum(),
            _ => size(0).saturating_mul(index as usize),
        };
        start..start.saturating_add(size(index))
    }

    pub fn summary(&self) -> Summary {
        match self {
            Type::Error | Type::Void => Summary::of_leaf(Contents::empty()),
            Type::Numeric(numeric) => Summary::of_numeric(*numeric),
            Type::Array(element, length) => Summary::of_array(element.summary(), *length),
            Type::Struct(structure) => structure.summary,
            Type::RayQuery => Summary::of_leaf(Contents::OPAQUE | Contents::RAY_QUERY),
            Type::Image(_) | Type::Sampler | Type::AtomicCounter | Type::AccelerationStructure => {
                Summary::of_leaf(Contents::OPAQUE)
            }
            Type::Reference(..) => Summary::of_leaf(Contents::REFERENCE),
            Type::CooperativeMatrix(_) => Summary::of_leaf(Contents::COOPERATIVE),
        }
    }

    /// Whether it has any of `contents` somewhere inside it.
    pub fn contains(&self, contents: Contents) -> bool {
        self.summary().contents.intersects(contents)
    }
}
