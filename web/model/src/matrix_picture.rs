//! The picture of a matrix instruction's operands: for each element, who holds it.

use core_listing::Line;
use core_pipeline::chips::gcn::{LaneLayout, MatrixCell, MatrixRole};

/// One matrix of 16 by 16.
pub struct MatrixPicture {
    pub title: String,
    /// What is worth knowing about its layout.
    pub caption: String,
    /// The names of its registers.
    pub registers: Vec<String>,
    /// Row after row.
    pub elements: Vec<Element>,
}

pub struct Element {
    /// The first lane that holds it.
    pub lane: u8,
    /// An index into [`MatrixPicture::registers`].
    pub register: u8,
    /// Such as `A[3][5]: lanes 3, 19; v10, bits 16 to 31`.
    pub description: String,
}

/// A, B and the result, if the line is a matrix instruction.
pub fn of(line: &Line) -> Option<[MatrixPicture; 3]> {
    let product = line.matrix?;
    // The result comes first, and C lies as it does.
    let [result, a, b, ..] = &line.registers[..] else { return None };
    let operands = [
        ("A", MatrixRole::A, a),
        ("B", MatrixRole::B, b),
        ("Result", MatrixRole::Accumulator, result),
    ];
    Some(
        operands
            .map(|(name, role, operand)| draw(name, product.layout(role), operand.registers.first)),
    )
}

fn draw(name: &str, layout: LaneLayout, first_register: u32) -> MatrixPicture {
    let numbers = first_register..first_register + u32::from(layout.registers());
    let registers: Vec<String> = numbers.map(|number| format!("v{number}")).collect();
    let mut cells: Vec<MatrixCell> = layout.cells().collect();
    cells.sort_by_key(|cell| (cell.row, cell.column));
    let copies = usize::from(layout.wave_size / layout.distinct_lanes());
    let element = |holders: &[MatrixCell]| {
        let MatrixCell { row, column, lane, register, first_bit } = holders[0];
        let lanes: Vec<String> = holders.iter().map(|cell| cell.lane.to_string()).collect();
        let noun = if copies == 1 { "lane" } else { "lanes" };
        let place = &registers[usize::from(register)];
        let mut description =
            format!("{name}[{row}][{column}]: {noun} {}; {place}", lanes.join(", "));
        if layout.bits < 32 {
            description += &format!(", bits {first_bit} to {}", first_bit + layout.bits - 1);
        }
        Element { lane, register, description }
    };
    let elements = cells.chunks(copies).map(element).collect();

    let mut caption = format!("{} elements in each lane", layout.length());
    if layout.per_register > 1 {
        caption += &format!(", {} to a register", layout.per_register);
    }
    if copies > 1 {
        caption += &format!("; every {} lanes repeat it", layout.distinct_lanes());
    }
    MatrixPicture { title: name.to_owned(), caption, registers, elements }
}

#[cfg(test)]
mod tests {
    use core_pipeline::chips::gcn::MatrixUnit;

    use super::*;

    #[test]
    fn an_element_names_every_lane_that_holds_it() {
        let picture = draw("A", MatrixUnit::Repeating.layout(MatrixRole::A, 16, 32), 8);
        assert_eq!(picture.elements.len(), 256);
        let description = &picture.elements[3 * 16 + 5].description;
        assert_eq!(description, "A[3][5]: lanes 3, 19; v10, bits 16 to 31");
    }
}
