//! The types of variables. SSA values have only a [`Shape`]; what their bits mean is up to each
//! instruction.

use std::sync::Arc;

use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::Shape;

/// How the bits of a scalar are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum BaseType {
    #[default]
    Float,
    Int,
    Uint,
    Bool,
}

/// A scalar type. Booleans have one bit; a buffer address is a 64-bit `Uint`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScalarType {
    pub base: BaseType,
    pub bits: u8,
}

impl ScalarType {
    pub const FLOAT: Self = Self::new(BaseType::Float, 32);
    pub const DOUBLE: Self = Self::new(BaseType::Float, 64);
    pub const INT: Self = Self::new(BaseType::Int, 32);
    pub const UINT: Self = Self::new(BaseType::Uint, 32);
    pub const BOOL: Self = Self::new(BaseType::Bool, 1);

    pub const fn new(base: BaseType, bits: u8) -> Self {
        Self { base, bits }
    }

    /// The size of a type from the table of ALU opcodes, in an instruction whose unsized types have
    /// `unsized_bits`.
    pub(crate) fn bits_or(self, unsized_bits: u8) -> u8 {
        if self.bits == 0 { unsized_bits } else { self.bits }
    }

    /// The size in memory, where a boolean takes a whole dword.
    pub fn bytes(self) -> u32 {
        if self.base == BaseType::Bool { 4 } else { u32::from(self.bits) / 8 }
    }
}

/// The dimensionality of an image.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, EnumString, VariantArray,
)]
pub enum Dim {
    #[strum(serialize = "1D")]
    D1,
    #[default]
    #[strum(serialize = "2D")]
    D2,
    #[strum(serialize = "3D")]
    D3,
    Cube,
    /// 2D, with coordinates in texels.
    Rect,
    Buffer,
    /// 2D with several samples per texel.
    Ms,
    /// An input attachment; coordinates are relative to the fragment.
    Subpass,
    SubpassMs,
}

impl Dim {
    /// The number of coordinates, not counting the array layer.
    pub fn coordinates(self) -> u8 {
        match self {
            Dim::D1 | Dim::Buffer => 1,
            Dim::D3 | Dim::Cube => 3,
            _ => 2,
        }
    }
}

/// How a shader may use an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ImageUse {
    /// Together with its own sampler, like `sampler2D`.
    Combined,
    /// With a separate sampler, like `texture2D`.
    Sampled,
    /// Loads, stores and atomics, like `image2D`; also input attachments.
    Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    pub usage: ImageUse,
    pub dim: Dim,
    pub arrayed: bool,
    pub shadow: bool,
    pub texel: BaseType,
}

/// Where the columns (or rows) of a matrix lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixLayout {
    pub stride: u32,
    pub row_major: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    /// Zero for an array whose length is known only at run time.
    pub length: u32,
    pub stride: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub offset: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub name: String,
    pub fields: Vec<Field>,
}

/// The type of a variable. Cloning is cheap. Types in buffers carry their explicit layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A vector of one to four components; a scalar is a vector of one.
    Vector(ScalarType, u8),
    Matrix {
        scalar: ScalarType,
        columns: u8,
        rows: u8,
        layout: Option<MatrixLayout>,
    },
    Array(Arc<ArrayType>),
    Struct(Arc<StructType>),
    Image(ImageType),
    Sampler,
    AtomicUint,
    /// A descriptor. Loading it gives the structure's 64-bit address.
    AccelerationStructure,
    /// The state of one ray's search, until `lower_ray_queries` spells it out.
    RayQuery,
}

impl Type {
    pub fn scalar(scalar: ScalarType) -> Type {
        Type::Vector(scalar, 1)
    }

    pub fn array(element: Type, length: u32, stride: Option<u32>) -> Type {
        Type::Array(Arc::new(ArrayType { element, length, stride }))
    }

    pub fn structure(name: impl Into<String>, fields: Vec<Field>) -> Type {
        Type::Struct(Arc::new(StructType { name: name.into(), fields }))
    }

    /// The shape of the value that loading this type gives, if it can be loaded whole.
    pub fn shape(&self) -> Option<Shape> {
        match *self {
            Type::Vector(scalar, components) => Some(Shape::new(components, scalar.bits)),
            Type::AtomicUint => Some(Shape::new(1, 32)),
            Type::AccelerationStructure => Some(Shape::new(1, 64)),
            _ => None,
        }
    }

    /// Whether a uniform of this type is a descriptor, and not data in a buffer.
    pub(crate) fn is_descriptor(&self) -> bool {
        matches!(self, Type::Image(_) | Type::Sampler | Type::AccelerationStructure)
    }

    /// How many elements, columns, components or fields there are.
    pub fn length(&self) -> u32 {
        match self {
            Type::Vector(_, count) | Type::Matrix { columns: count, .. } => u32::from(*count),
            Type::Array(array) => array.length,
            Type::Struct(structure) => structure.fields.len() as u32,
            _ => 0,
        }
    }

    /// The type of element, column, component or field `index`. Only a struct looks at the index.
    pub fn child(&self, index: u32) -> Option<Type> {
        match self {
            Type::Vector(scalar, _) => Some(Type::scalar(*scalar)),
            Type::Matrix { scalar, rows, .. } => Some(Type::Vector(*scalar, *rows)),
            Type::Array(array) => Some(array.element.clone()),
            Type::Struct(structure) => {
                structure.fields.get(index as usize).map(|field| field.ty.clone())
            }
            _ => None,
        }
    }

    /// Each element, column, component or field, with its index.
    pub(crate) fn children(&self) -> impl Iterator<Item = (u32, Type)> {
        (0..self.length()).filter_map(|index| Some((index, self.child(index)?)))
    }

    /// What `measure` gives for all the elements, columns, components or fields before `index`.
    pub fn child_offset(&self, index: u32, measure: fn(&Type) -> u32) -> u32 {
        match self {
            Type::Struct(structure) => {
                let earlier = &structure.fields[..index as usize];
                earlier.iter().map(|field| measure(&field.ty)).fold(0, u32::saturating_add)
            }
            _ => self.child(0).map_or(0, |child| measure(&child).saturating_mul(index)),
        }
    }

    fn as_array(&self) -> Option<&ArrayType> {
        if let Type::Array(array) = self { Some(array) } else { None }
    }

    /// The lengths of the outer arrays, outermost first.
    pub fn array_lengths(&self) -> impl Iterator<Item = u32> {
        let arrays = std::iter::successors(self.as_array(), |array| array.element.as_array());
        arrays.map(|array| array.length)
    }

    /// The scalar type of a scalar, vector or matrix.
    pub fn scalar_type(&self) -> Option<ScalarType> {
        match *self {
            Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => Some(scalar),
            _ => None,
        }
    }

    /// The type inside all outer arrays.
    pub fn without_arrays(&self) -> &Type {
        match self {
            Type::Array(array) => array.element.without_arrays(),
            other => other,
        }
    }

    pub fn has_unsized_array(&self) -> bool {
        match self {
            Type::Array(array) => array.length == 0 || array.element.has_unsized_array(),
            Type::Struct(structure) => {
                structure.fields.iter().any(|field| field.ty.has_unsized_array())
            }
            _ => false,
        }
    }

    /// Adds up `measure` over the vectors (a matrix is its columns) and opaque objects in this
    /// type.
    fn sum(&self, measure: fn(ScalarType, u8) -> u32) -> u32 {
        match self {
            Type::Vector(scalar, components) => measure(*scalar, *components),
            Type::Matrix { scalar, columns, rows, .. } => {
                measure(*scalar, *rows) * u32::from(*columns)
            }
            Type::Array(array) => array.element.sum(measure).saturating_mul(array.length),
            Type::Struct(structure) => {
                let fields = structure.fields.iter();
                fields.map(|field| field.ty.sum(measure)).fold(0, u32::saturating_add)
            }
            _ => measure(ScalarType::UINT, 1),
        }
    }

    /// The number of scalars, in the order that initialisers list them.
    pub fn scalar_count(&self) -> u32 {
        self.sum(|_, components| u32::from(components))
    }

    /// The number of vectors and matrix columns.
    pub fn vector_count(&self) -> u32 {
        self.sum(|_, _| 1)
    }

    /// The number of 16-byte input or output slots. Only a long vector of 64-bit numbers needs two.
    pub fn slot_count(&self) -> u32 {
        self.sum(|scalar, components| if scalar.bits == 64 && components > 2 { 2 } else { 1 })
    }
}
