//! Sizes, alignments and offsets in buffers, by the std140, std430 and scalar rules.

use crate::qualifiers::{Key, Layout, Packing, Value};
use crate::types::{Member, Numeric, Struct, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    pub packing: Packing,
    pub row_major: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub size: u64,
    pub align: u64,
}

impl Extent {
    pub fn stride(self) -> u64 {
        self.size.next_multiple_of(self.align)
    }
}

impl Rules {
    pub fn of_block(layout: &Layout) -> Rules {
        Rules { packing: layout.packing().unwrap_or(Packing::Std140), row_major: false }
    }

    pub fn for_member(self, member: &Member) -> Rules {
        match member.qualifiers.layout.get(Key::MatrixOrder) {
            Some(Value::RowMajor(row_major)) => Rules { row_major, ..self },
            _ => self,
        }
    }

    /// The alignment of an array or a structure whose contents need `align`.
    fn aggregate_align(self, align: u64) -> u64 {
        if matches!(self.packing, Packing::Std140 | Packing::Unspecified) {
            align.max(16)
        } else {
            align
        }
    }

    pub fn element(self, element: &Type) -> Extent {
        let extent = self.extent(element);
        Extent { align: self.aggregate_align(extent.align), ..extent }
    }

    /// One column of a matrix, or one row if it is row-major, and how many there are.
    pub fn matrix_vector(self, matrix: Numeric) -> (Extent, u64) {
        let (length, count) = if self.row_major {
            (matrix.columns, matrix.rows)
        } else {
            (matrix.rows, matrix.columns)
        };
        (self.element(&Type::vector(matrix.scalar, length)), count.into())
    }

    pub fn extent(self, ty: &Type) -> Extent {
        let repeat =
            |(element, count): (Extent, u64)| Extent { size: element.stride() * count, ..element };
        match ty {
            Type::Numeric(matrix) if matrix.is_matrix() => repeat(self.matrix_vector(*matrix)),
            Type::Numeric(vector) => {
                let (bytes, rows) = (u64::from(vector.scalar.bits() / 8), u64::from(vector.rows));
                let align = if self.packing == Packing::Scalar {
                    bytes
                } else {
                    bytes * rows.next_power_of_two()
                };
                Extent { size: bytes * rows, align }
            }
            Type::Array(element, length) => {
                repeat((self.element(element), length.known().unwrap_or(1).into()))
            }
            Type::Struct(structure) => self.place_members(structure).1,
            _ => Extent { size: 8, align: 8 },
        }
    }

    /// Each member's offset, and the extent of the whole.
    pub fn place_members(self, structure: &Struct) -> (Vec<u64>, Extent) {
        let mut whole = Extent { size: 0, align: self.aggregate_align(1) };
        let place = |member: &Member| {
            let (extent, layout) =
                (self.for_member(member).extent(&member.ty), &member.qualifiers.layout);
            let align = extent.align.max(layout.number(Key::Align).unwrap_or(1).into());
            let offset = match layout.number(Key::Offset) {
                Some(offset) if !layout.has(Key::Align) => offset.into(),
                offset => offset.map_or(whole.size, u64::from).next_multiple_of(align),
            };
            whole = Extent {
                size: whole.size.max(offset + extent.size),
                align: whole.align.max(extent.align),
            };
            offset
        };
        let offsets = structure.members.iter().map(place).collect();
        (
            offsets,
            if self.packing == Packing::Scalar {
                whole
            } else {
                Extent { size: whole.stride(), ..whole }
            },
        )
    }
}
