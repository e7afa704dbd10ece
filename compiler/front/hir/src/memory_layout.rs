//! Sizes, alignments and offsets in buffers.
//!
//! | Packing | A vector is aligned to | An array or a structure is aligned to |
//! |---|---|---|
//! | scalar | its component | its most aligned part |
//! | std430 | its size, three components counting as four | its most aligned part |
//! | std140 | as in std430 | as in std430, but at least 16 bytes |
//!
//! The relaxed forms of the last two let a member that is a vector start at any multiple of its
//! component, unless it would straddle a multiple of 16 bytes. Direct3D's packing is the relaxed
//! std140 without padding at the end of an array, a matrix or a structure.
//!
//! A matrix lies like an array of its columns, or of its rows if it is row-major.

use crate::layout::{Key, Layout, Packing, Value};
use crate::types::{Member, Numeric, Struct, Type};

const STD140_AGGREGATE_ALIGN: u64 = 16;
/// The bytes of a register of four floats, which a vector must not straddle.
const REGISTER_BYTES: u64 = 16;
/// The size and the alignment of a buffer reference.
pub(crate) const ADDRESS_BYTES: u32 = 8;

/// How the types in one place of a buffer are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    pub packing: Packing,
    pub row_major: bool,
}

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub size: u64,
    pub align: u64,
}

impl Extent {
    /// The distance from one to the next in an array.
    pub fn stride(self) -> u64 {
        self.size.next_multiple_of(self.align)
    }

    fn repeated(self, count: u32) -> Extent {
        Extent { size: self.stride() * u64::from(count), align: self.align }
    }
}

impl Rules {
    /// A block's own matrix order is not read here: a front end hands it down to the members.
    pub fn of_block(layout: &Layout) -> Rules {
        Rules { packing: layout.packing().unwrap_or(Packing::Std140), row_major: false }
    }

    pub fn for_member(self, member: &Member) -> Rules {
        match member.qualifiers.layout.get(Key::MatrixOrder) {
            Some(Value::RowMajor(row_major)) => Rules { row_major, ..self },
            _ => self,
        }
    }

    pub fn extent(self, ty: &Type) -> Extent {
        match ty {
            Type::Numeric(matrix) if matrix.is_matrix() => {
                let vectors = if self.row_major { matrix.rows } else { matrix.columns };
                self.repeat(self.matrix_vector(*matrix), vectors.into())
            }
            Type::Numeric(vector) => {
                let bytes = u64::from(vector.scalar.bytes());
                let components = u64::from(vector.rows);
                let align = match self.packing {
                    Packing::Scalar => bytes,
                    _ => bytes * components.next_power_of_two(),
                };
                Extent { size: bytes * components, align }
            }
            Type::Array(element, length) => {
                self.repeat(self.element(element), length.known().unwrap_or(1))
            }
            Type::Struct(structure) => self.place_members(structure).1,
            _ => Extent { size: ADDRESS_BYTES.into(), align: ADDRESS_BYTES.into() },
        }
    }

    fn repeat(self, element: Extent, count: u32) -> Extent {
        let mut whole = element.repeated(count);
        if self.packing == Packing::Direct3d {
            whole.size = whole.size.saturating_sub(element.stride() - element.size);
        }
        whole
    }

    /// The first offset from `end` on at which a member of this type and extent may lie.
    fn next_offset(self, end: u64, ty: &Type, extent: Extent) -> u64 {
        use Packing::{Direct3d, RelaxedStd140, RelaxedStd430};
        let is_relaxed = matches!(self.packing, RelaxedStd140 | RelaxedStd430 | Direct3d);
        if !is_relaxed || ty.as_scalar_or_vector().is_none() {
            return end.next_multiple_of(extent.align);
        }
        let offset = end.next_multiple_of(scalar_bytes(ty).into());
        let straddles = offset % REGISTER_BYTES + extent.size > REGISTER_BYTES;
        if straddles { offset.next_multiple_of(REGISTER_BYTES) } else { offset }
    }

    /// The extent of a type as the element of an array.
    pub(crate) fn element(self, element: &Type) -> Extent {
        let Extent { size, align } = self.extent(element);
        Extent { size, align: self.aggregate_align(align) }
    }

    /// One column of a matrix, or one row if it is row-major.
    pub(crate) fn matrix_vector(self, matrix: Numeric) -> Extent {
        let components = if self.row_major { matrix.columns } else { matrix.rows };
        self.element(&Type::vector(matrix.scalar, components))
    }

    pub fn member_offsets(self, structure: &Struct) -> Vec<u64> {
        self.place_members(structure).0
    }

    /// Each member's offset, and the extent of the whole.
    fn place_members(self, structure: &Struct) -> (Vec<u64>, Extent) {
        let mut offsets = Vec::with_capacity(structure.members.len());
        let mut whole = Extent { size: 0, align: self.aggregate_align(1) };
        for member in &structure.members {
            let extent = self.for_member(member).extent(&member.ty);
            let layout = &member.qualifiers.layout;
            let given_offset = layout.number(Key::Offset).map(u64::from);
            let offset = match layout.number(Key::Align) {
                // A given alignment rounds up even a given offset.
                Some(align) => {
                    let align = extent.align.max(align.into());
                    given_offset.unwrap_or(whole.size).next_multiple_of(align)
                }
                None => given_offset.unwrap_or(self.next_offset(whole.size, &member.ty, extent)),
            };
            offsets.push(offset);
            whole.size = whole.size.max(offset + extent.size);
            whole.align = whole.align.max(extent.align);
        }
        // Only these let the next member start in a structure's padding.
        if !matches!(self.packing, Packing::Scalar | Packing::Direct3d) {
            whole.size = whole.stride();
        }
        (offsets, whole)
    }

    /// The alignment of an array or a structure whose contents need `align`.
    fn aggregate_align(self, align: u64) -> u64 {
        match self.packing {
            Packing::Std430 | Packing::RelaxedStd430 | Packing::Scalar => align,
            Packing::Std140 | Packing::RelaxedStd140 | Packing::Direct3d | Packing::Unspecified => {
                align.max(STD140_AGGREGATE_ALIGN)
            }
        }
    }
}

/// A type's extent in a transform feedback buffer, where each scalar is aligned to its own size.
pub fn captured_extent(ty: &Type) -> Extent {
    match ty {
        Type::Array(element, length) => {
            captured_extent(element).repeated(length.known().unwrap_or(1))
        }
        Type::Struct(structure) => {
            let mut whole = Extent { size: 0, align: 1 };
            for member in &structure.members {
                let Extent { size, align } = captured_extent(&member.ty);
                whole.size = whole.size.next_multiple_of(align) + size;
                whole.align = whole.align.max(align);
            }
            Extent { size: whole.stride(), align: whole.align }
        }
        _ => {
            let bytes = u64::from(scalar_bytes(ty));
            Extent { size: bytes * ty.summary().scalars, align: bytes }
        }
    }
}

/// The size of one component of a numeric type, or else that of a buffer reference.
pub(crate) fn scalar_bytes(ty: &Type) -> u32 {
    ty.numeric().map_or(ADDRESS_BYTES, |numeric| numeric.scalar.bytes())
}
