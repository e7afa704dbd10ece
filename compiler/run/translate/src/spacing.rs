//! Where the parts of a value lie in a buffer.

use std::rc::Rc;

use core_pipeline::DataType;
use rspirv::spirv::{Decoration, Op, Word};

use crate::editor::{Editor, Subject};

pub const WORD_BYTES: u32 = 4;

#[derive(Clone)]
pub enum Spacing {
    Scalar,
    /// The components of a vector, the columns of a matrix or the elements of an array, with the
    /// bytes from one to the next.
    Repeated(u32, Rc<Spacing>),
    /// Each member with its offset.
    Members(Rc<[(u32, Spacing)]>),
}

impl Spacing {
    fn vector(stride: u32) -> Self {
        Self::Repeated(stride, Rc::new(Self::Scalar))
    }

    fn matrix(stride: u32, is_row_major: bool) -> Self {
        if is_row_major {
            Self::Repeated(WORD_BYTES, Rc::new(Self::vector(stride)))
        } else {
            Self::Repeated(stride, Rc::new(Self::vector(WORD_BYTES)))
        }
    }

    /// As a block's decorations say. Those of a matrix are on the `member` that holds it.
    pub fn of_decorated(editor: &Editor, ty: Word, member: Subject) -> Self {
        let number = |subject, kind| editor.decorated_number(subject, kind).unwrap_or(0);
        match editor.kind(ty) {
            Op::TypeVector => Self::vector(WORD_BYTES),
            Op::TypeMatrix => {
                let is_row_major = editor.decoration(member, Decoration::RowMajor).is_some();
                Self::matrix(number(member, Decoration::MatrixStride), is_row_major)
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let element = Self::of_decorated(editor, editor.parameter(ty, 0), member);
                Self::Repeated(number((ty, None), Decoration::ArrayStride), Rc::new(element))
            }
            Op::TypeStruct => {
                let place = |(index, child)| {
                    let member = (ty, Some(index));
                    (number(member, Decoration::Offset), Self::of_decorated(editor, child, member))
                };
                Self::Members((0..).zip(editor.children(ty)).map(place).collect())
            }
            _ => Self::Scalar,
        }
    }

    /// As the compiler has laid out a loose uniform, which has no decorations.
    pub fn of_loose(ty: &DataType) -> Self {
        match ty {
            DataType::Value(value) if value.columns > 1 => {
                Self::matrix(value.matrix_stride, value.row_major)
            }
            DataType::Value(value) if value.rows > 1 => Self::vector(WORD_BYTES),
            DataType::Value(_) => Self::Scalar,
            DataType::Array { stride, element, .. } => {
                Self::Repeated(*stride, Rc::new(Self::of_loose(element)))
            }
            DataType::Struct(fields) => {
                Self::Members(fields.iter().map(|it| (it.offset, Self::of_loose(&it.ty))).collect())
            }
        }
    }

    /// The offset of a part, and its own spacing.
    pub fn part(&self, index: u32) -> (u32, Self) {
        match self {
            Self::Scalar => (0, Self::Scalar),
            Self::Repeated(stride, element) => (index.wrapping_mul(*stride), Self::clone(element)),
            Self::Members(members) => members[index as usize].clone(),
        }
    }
}
