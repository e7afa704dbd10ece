//! Where the numbers in a buffer lie, going by the types of the variables that describe it.
//!
//! A pipeline's reflection cuts long arrays of structures short, so the types themselves are
//! walked.

use nir::{MatrixLayout, ScalarType, Type, Variable};

/// One scalar in a buffer.
#[derive(Clone, Copy)]
pub struct Cell {
    pub offset: u32,
    pub scalar: ScalarType,
    pub role: Role,
}

/// What a number is part of, which says something about the values that make sense in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Single,
    InArray,
    InMatrix { is_on_diagonal: bool },
}

/// A step on the way from a variable to a cell.
pub enum Turn<'a> {
    Field {
        name: &'a str,
        offset: u32,
    },
    Element(u32),
    /// Of a vector or a matrix.
    Component(u32),
}

/// A variable in a buffer. Only OpenGL's loose uniforms and counters start anywhere but at 0.
#[derive(Clone)]
pub struct Part {
    pub var: Variable,
    /// Without any arrays of descriptors.
    ty: Type,
}

impl Part {
    pub fn new(var: &Variable) -> Self {
        let mut ty = &var.ty;
        while let Type::Array(array) = ty
            && array.stride.is_none()
        {
            ty = &array.element;
        }
        Self { var: var.clone(), ty: ty.clone() }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.var.offset == other.var.offset && self.ty == other.ty
    }

    /// Where it ends, if an array without a size has so many elements.
    pub fn end(&self, unsized_length: u32) -> u64 {
        u64::from(self.var.offset) + size_of(&self.ty, unsized_length)
    }

    /// Visits its cells, of which the last may lie past `end`.
    pub fn for_each_cell(&self, end: u32, visit: &mut impl FnMut(Cell)) {
        walk(&self.ty, self.var.offset, Role::Single, end, visit);
    }

    /// The cell that holds this byte. `turn` is told the way there.
    pub fn cell_at(&self, byte: u32, turn: &mut impl FnMut(Turn)) -> Option<Cell> {
        descend(&self.ty, self.var.offset, byte, turn)
    }
}

/// The distances from one column of a matrix to the next, and from one row to the next.
fn matrix_strides(scalar: ScalarType, rows: u8, layout: Option<MatrixLayout>) -> [u32; 2] {
    match layout {
        Some(MatrixLayout { stride, row_major: true }) => [scalar.bytes(), stride],
        Some(MatrixLayout { stride, row_major: false }) => [stride, scalar.bytes()],
        None => [u32::from(rows) * scalar.bytes(), scalar.bytes()],
    }
}

fn stride_of(array: &nir::ArrayType) -> u32 {
    array.stride.unwrap_or_else(|| size_of(&array.element, 0) as u32).max(1)
}

fn size_of(ty: &Type, unsized_length: u32) -> u64 {
    match ty {
        Type::Vector(scalar, count) => (scalar.bytes() * u32::from(*count)).into(),
        &Type::Matrix { scalar, columns, rows, layout } => {
            let [across, down] = matrix_strides(scalar, rows, layout).map(u64::from);
            (u64::from(columns) * across).max(u64::from(rows) * down)
        }
        Type::Array(array) => {
            let length = if array.length == 0 { unsized_length } else { array.length };
            u64::from(length) * u64::from(stride_of(array))
        }
        Type::Struct(structure) => {
            let end = |field: &nir::Field| {
                u64::from(field.offset.unwrap_or(0)) + size_of(&field.ty, unsized_length)
            };
            structure.fields.iter().map(end).max().unwrap_or(0)
        }
        _ => 4,
    }
}

fn walk(ty: &Type, start: u32, role: Role, end: u32, visit: &mut impl FnMut(Cell)) {
    match ty {
        &Type::Vector(scalar, count) => {
            for index in 0..u32::from(count) {
                visit(Cell { offset: start + index * scalar.bytes(), scalar, role });
            }
        }
        &Type::Matrix { scalar, columns, rows, layout } => {
            let [across, down] = matrix_strides(scalar, rows, layout);
            for (column, row) in itertools::iproduct!(0..u32::from(columns), 0..u32::from(rows)) {
                let role = Role::InMatrix { is_on_diagonal: column == row };
                visit(Cell { offset: start + column * across + row * down, scalar, role });
            }
        }
        Type::Array(array) => {
            let length = if array.length == 0 { usize::MAX } else { array.length as usize };
            for element in (start..end).step_by(stride_of(array) as usize).take(length) {
                walk(&array.element, element, Role::InArray, end, visit);
            }
        }
        Type::Struct(structure) => {
            for field in &structure.fields {
                walk(&field.ty, start + field.offset.unwrap_or(0), role, end, visit);
            }
        }
        // An atomic counter.
        _ => visit(Cell { offset: start, scalar: ScalarType::UINT, role }),
    }
}

fn descend(ty: &Type, start: u32, byte: u32, turn: &mut impl FnMut(Turn)) -> Option<Cell> {
    let distance = byte.checked_sub(start)?;
    match ty {
        Type::Array(array) => {
            let index = distance / stride_of(array);
            if array.length != 0 && index >= array.length {
                return None;
            }
            turn(Turn::Element(index));
            descend(&array.element, start + index * stride_of(array), byte, turn)
        }
        Type::Struct(structure) => {
            let placed = structure.fields.iter().map(|field| (field.offset.unwrap_or(0), field));
            let earlier = placed.filter(|&(offset, _)| offset <= distance);
            let (offset, field) = earlier.max_by_key(|&(offset, _)| offset)?;
            turn(Turn::Field { name: &field.name, offset });
            descend(&field.ty, start + offset, byte, turn)
        }
        _ => {
            let mut found = None;
            let mut count = 0;
            walk(ty, start, Role::Single, byte, &mut |cell| {
                if (cell.offset..cell.offset + cell.scalar.bytes()).contains(&byte) {
                    found = Some((count, cell));
                }
                count += 1;
            });
            let (index, cell) = found?;
            match *ty {
                Type::Matrix { rows, .. } => {
                    turn(Turn::Component(index / u32::from(rows)));
                    turn(Turn::Component(index % u32::from(rows)));
                }
                _ if count > 1 => turn(Turn::Component(index)),
                _ => {}
            }
            Some(cell)
        }
    }
}
