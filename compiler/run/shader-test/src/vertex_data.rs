//! The `[vertex data]` section: a header of `name/type/count` columns, then one row for each
//! vertex.

use crate::cursor::{Cursor, Parsed};
use crate::parse_command::shape;
use crate::sections::Line;
use crate::{Error, Scalar};

#[derive(Clone, Debug, PartialEq)]
pub struct VertexData {
    pub columns: Vec<Column>,
    pub vertex_count: u32,
}

/// The values of one attribute location.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// The element, where the attribute is an array.
    pub element: u32,
    /// The column, where the attribute is a matrix. Where a column takes two locations, each counts
    /// as one.
    pub matrix_column: u32,
    pub scalar: Scalar,
    pub components: u32,
    /// Each vertex's dwords, padded with (0, 0, 0, 1).
    pub values: Vec<[u32; 4]>,
}

pub(crate) fn parse(lines: &[Line]) -> Result<Option<VertexData>, Error> {
    let mut lines = lines.iter().filter(|line| !line.code().is_empty());
    let Some(header) = lines.next() else { return Ok(None) };
    let mut data = VertexData { columns: Vec::new(), vertex_count: 0 };
    for text in header.code().split_whitespace() {
        let refusal = || header.error(format!("`{text}` is not a column like `vertex/float/3`"));
        data.columns.extend(column(text).ok_or_else(refusal)?);
    }
    for line in lines {
        read_row(&mut data.columns, line.code()).map_err(|message| line.error(message))?;
        data.vertex_count += 1;
    }
    Ok(Some(data))
}

/// Reads `name[element]/type/count/column`, where the element and the column are optional. In place
/// of the count there may be the GLSL type that the values are converted to.
fn column(text: &str) -> Option<Vec<Column>> {
    let mut fields = text.split('/');
    let name = fields.next()?;
    let stored = fields.next()?;
    let declared = fields.next()?;
    let (scalar, components) = match declared.parse() {
        Ok(count @ 1..=4) => (stored.parse().ok()?, count),
        _ => shape(declared).map(|(scalar, _, rows)| (scalar, rows))?,
    };
    let (name, element) = match name.strip_suffix(']').and_then(|name| name.rsplit_once('[')) {
        Some((name, index)) => (name, index.parse().ok()?),
        None => (name, 0),
    };
    let matrix_column = fields.next().map_or(Ok(0), str::parse).ok()?;
    if stored == "half" || (stored == "double") != (scalar == Scalar::Double) {
        return None;
    }
    let name = name.to_owned();
    let whole = Column { name, element, matrix_column, scalar, components, values: Vec::new() };
    if scalar.bytes() == 4 || components <= 2 {
        return Some(vec![whole]);
    }
    // A location has room for only two numbers of 64 bits.
    let part = |part: u32, components| {
        let matrix_column = matrix_column.checked_mul(2)? + part;
        Some(Column { matrix_column, components, ..whole.clone() })
    };
    Some(vec![part(0, 2)?, part(1, components - 2)?])
}

fn read_row(columns: &mut [Column], row: &str) -> Parsed<()> {
    let mut cursor = Cursor::new(row);
    for column in columns {
        let mut value = [0, 0, 0, if column.scalar == Scalar::Float { 1f32.to_bits() } else { 1 }];
        let dwords = column.scalar.bytes() / 4;
        for component in value.chunks_mut(dwords).take(column.components as usize) {
            let bits = cursor.bits(column.scalar)?;
            component.copy_from_slice(&[bits as u32, (bits >> 32) as u32][..dwords]);
        }
        column.values.push(value);
    }
    Ok(())
}
