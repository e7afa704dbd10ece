//! HLSL's types, which tell apart more than those of the typed tree do.
//!
//! - A `float3x4` has three rows. Each row is a column of the tree's matrix, so `m[i]` means the
//!   same in both, and products swap their operands. SPIR-V has matrices of floats only, so any
//!   other is an array of its rows. One with a single row or column is a vector.
//! - A resource is not data. What a value holds of resources is known while compiling (see
//!   `check::handle`), and its type in the tree leaves them out.

use std::rc::Rc;

use core_source::Span;
use cranelift_entity::entity_impl;
use hir::{Class, Length, Packing, Scalar};
use rspirv::spirv::ExecutionMode;

use crate::syntax::ast::Modifiers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructId(u32);
entity_impl!(StructId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EnumId(u32);
entity_impl!(EnumId);

/// What tells apart types that have the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flavour {
    Plain,
    /// A number without a suffix, which takes the type of what it is combined with.
    Literal,
    /// These three promise less precision. Without 16-bit types they still have 32 bits.
    Half,
    Min16,
    /// `min10float` and `min12int`.
    Least,
    Enum(EnumId),
}

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub scalar: Scalar,
    pub flavour: Flavour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(u8),
    /// Rows, and columns.
    Matrix(u8, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub element: Element,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// The type of what has already been reported as wrong. It causes no further errors.
    Error,
    Void,
    String,
    /// That of `nullptr`.
    Null,
    Numeric(Numeric),
    Array(Rc<Ty>, Length),
    Struct(StructId),
    Resource(Rc<Resource>),
    Pointer(Rc<Ty>, Packing),
    CooperativeMatrix(hir::CooperativeMatrix),
    /// A type of the named feature, which we lack. It is an error only where it is used.
    Unsupported(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    pub name: &'static str,
    pub kind: ResourceKind,
    /// What it holds: a texel, an element, the constants or a vertex.
    pub element: Ty,
    /// The layout that Slang's `StructuredBuffer<T, ScalarDataLayout>` asks for.
    pub packing: Option<hir::Packing>,
    /// The order that `StructuredBuffer<row_major float4x4>` asks for.
    pub order: Modifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResourceKind {
    /// A texture, a typed buffer or a subpass input.
    Image(hir::Image),
    Sampler,
    Structured {
        is_writable: bool,
    },
    /// An append or a consume buffer.
    Queue,
    Bytes {
        is_writable: bool,
    },
    Constants,
    /// Constants that are read as a buffer of a shader resource view is.
    TextureConstants,
    /// Slang's constants and resources with a descriptor set of their own.
    ParameterBlock,
    /// A geometry shader's output.
    Stream(ExecutionMode),
    AccelerationStructure,
    /// With the flags that each of its rays has.
    RayQuery {
        flags: u32,
    },
    /// An element of a descriptor heap, which becomes whichever resource it is assigned to.
    Heap,
}

/// The argument of a template.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Ty),
    Integer(i128),
}

/// An argument, and where it was written.
pub type Given = (Argument, Span);

impl From<Scalar> for Element {
    fn from(scalar: Scalar) -> Element {
        Element::plain(scalar)
    }
}

impl Element {
    pub const BOOL: Element = Element::plain(Scalar::Bool);
    pub const INT: Element = Element::plain(Scalar::Int);
    pub const UINT: Element = Element::plain(Scalar::Uint);
    pub const FLOAT: Element = Element::plain(Scalar::Float);
    pub const LITERAL_FLOAT: Element = Element { scalar: Scalar::Float, flavour: Flavour::Literal };

    pub const fn plain(scalar: Scalar) -> Element {
        Element { scalar, flavour: Flavour::Plain }
    }

    /// The first of `int`, `uint` and the 64-bit integers that can hold the value.
    pub fn of_integer_literal(value: i128) -> Element {
        let holds = |scalar: &Scalar| scalar.integer(scalar.encode_integer(value)) == value;
        let scalar = [Scalar::Int, Scalar::Uint, Scalar::Int64].into_iter().find(holds);
        Element { scalar: scalar.unwrap_or(Scalar::Uint64), flavour: Flavour::Literal }
    }

    pub fn is_literal(self) -> bool {
        self.flavour == Flavour::Literal
    }

    /// What a literal is where nothing gives it a type.
    pub fn concrete(self) -> Element {
        if self.is_literal() { self.scalar.into() } else { self }
    }

    /// What it is in arithmetic, where a boolean and an enumeration count as integers.
    pub fn promoted(self) -> Element {
        match self {
            Element::BOOL => Element::INT,
            Element { scalar, flavour: Flavour::Enum(_) } => scalar.into(),
            _ => self,
        }
    }

    /// Of two operands, the one with the lower rank is converted.
    pub fn rank(self) -> (bool, bool, u32, u8, bool) {
        let class = self.scalar.class();
        let precision = match self.flavour {
            Flavour::Least => 0,
            Flavour::Min16 => 1,
            Flavour::Half => 2,
            _ => 3,
        };
        let is_number = class != Class::Bool;
        (is_number, class == Class::Float, self.scalar.bits(), precision, class == Class::Unsigned)
    }

    /// C's "usual arithmetic conversions", except that narrow integers stay narrow.
    pub fn common(self, other: Element) -> Element {
        if self == other {
            return self;
        }
        let [low, high] = {
            let mut both = [self.promoted(), other.promoted()];
            both.sort_by_key(|element| element.rank());
            both
        };
        // A literal yields to a narrower type of its own kind, unless it is too large for an `int`.
        let is_small = matches!(high.scalar, Scalar::Int | Scalar::Float);
        let is_same_kind = low.scalar.is_float() == high.scalar.is_float();
        match (low.is_literal(), high.is_literal()) {
            (false, true) if is_small && is_same_kind => low,
            (false, true) if !high.scalar.is_float() => high.concrete(),
            _ => high,
        }
    }

    pub fn shaped(self, shape: Shape) -> Numeric {
        Numeric { element: self, shape }
    }

    /// A scalar if there is one component.
    pub fn vector(self, components: u8) -> Numeric {
        self.shaped(if components == 1 { Shape::Scalar } else { Shape::Vector(components) })
    }
}

impl Shape {
    pub fn count(self) -> u8 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector(components) => components,
            Shape::Matrix(rows, columns) => rows * columns,
        }
    }

    /// Whether it has several rows and several columns, and so is no vector in the tree.
    pub fn is_grid(self) -> bool {
        matches!(self, Shape::Matrix(2.., 2..))
    }

    /// The shape that two operands both take: a scalar spreads, and the larger is cut down.
    pub fn common(self, other: Shape) -> Option<Shape> {
        match (self, other) {
            (shape, Shape::Scalar) | (Shape::Scalar, shape) => Some(shape),
            (shape, single) | (single, shape) if single.count() == 1 => Some(shape),
            (Shape::Matrix(a, b), Shape::Matrix(c, d)) => Some(Shape::Matrix(a.min(c), b.min(d))),
            _ if !self.is_grid() && !other.is_grid() => {
                Some(Shape::Vector(self.count().min(other.count())))
            }
            _ => (self.count() == other.count()).then_some(self),
        }
    }

    /// Whether a value of this shape may be converted to `other`.
    pub fn converts_to(self, other: Shape) -> bool {
        match (self, other) {
            _ if self.count() == 1 || other.count() == 1 => true,
            (Shape::Matrix(a, b), Shape::Matrix(c, d)) => a >= c && b >= d,
            _ if self.is_grid() || other.is_grid() => self.count() == other.count(),
            _ => self.count() >= other.count(),
        }
    }
}

impl Numeric {
    pub fn with_element(self, element: Element) -> Numeric {
        Numeric { element, ..self }
    }

    pub fn lowered(self) -> hir::Type {
        let scalar = self.element.scalar;
        match self.shape {
            Shape::Matrix(rows @ 2.., columns @ 2..) if scalar.is_float() => {
                hir::Numeric { scalar, rows: columns, columns: rows }.into()
            }
            Shape::Matrix(rows @ 2.., columns @ 2..) => {
                hir::Type::vector(scalar, columns).array(Length::Fixed(rows.into()))
            }
            shape => hir::Type::vector(scalar, shape.count()),
        }
    }
}

impl From<Element> for Numeric {
    fn from(element: Element) -> Numeric {
        element.shaped(Shape::Scalar)
    }
}

impl From<Numeric> for Ty {
    fn from(numeric: Numeric) -> Ty {
        Ty::Numeric(numeric)
    }
}

impl From<Element> for Ty {
    fn from(element: Element) -> Ty {
        Ty::Numeric(element.into())
    }
}

impl Ty {
    pub fn numeric(&self) -> Option<Numeric> {
        let Ty::Numeric(numeric) = self else { return None };
        Some(*numeric)
    }

    pub fn cooperative_matrix(&self) -> Option<hir::CooperativeMatrix> {
        let Ty::CooperativeMatrix(matrix) = self else { return None };
        Some(*matrix)
    }

    pub fn resource(&self) -> Option<&Rc<Resource>> {
        let Ty::Resource(resource) = self else { return None };
        Some(resource)
    }

    pub fn resource_kind(&self) -> Option<ResourceKind> {
        self.resource().map(|resource| resource.kind)
    }

    pub fn array(self, length: Length) -> Ty {
        if self == Ty::Error { self } else { Ty::Array(Rc::new(self), length) }
    }

    /// The innermost element of an array, or else the type itself.
    pub fn without_arrays(&self) -> &Ty {
        match self {
            Ty::Array(element, _) => element.without_arrays(),
            _ => self,
        }
    }

    /// Whether it is a matrix, or an array of them.
    pub fn has_matrices(&self) -> bool {
        self.without_arrays().numeric().is_some_and(|it| matches!(it.shape, Shape::Matrix(..)))
    }

    /// The same, but a literal has settled on a type.
    pub fn concrete(&self) -> Ty {
        match self {
            Ty::Numeric(numeric) => numeric.with_element(numeric.element.concrete()).into(),
            _ => self.clone(),
        }
    }
}

impl Resource {
    /// One that takes no arguments, and holds nothing.
    pub fn plain(name: &'static str, kind: ResourceKind) -> Ty {
        let order = Modifiers::empty();
        Ty::Resource(Rc::new(Resource { name, kind, element: Ty::Void, packing: None, order }))
    }
}

impl ResourceKind {
    /// Whether the resource stands for the value that it holds.
    pub fn is_constants(self) -> bool {
        matches!(self, Self::Constants | Self::TextureConstants | Self::ParameterBlock)
    }

    pub fn is_writable(self) -> bool {
        match self {
            Self::Image(image) => image.kind == hir::ImageKind::Storage,
            Self::Structured { is_writable } | Self::Bytes { is_writable } => is_writable,
            _ => self == Self::Queue,
        }
    }
}
