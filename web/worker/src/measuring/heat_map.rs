//! Lays the cycles of pixels or workgroups out on a grid that is small enough to send and draw.

use run_data::{Heat, Picture};
use serde::Serialize;

const MOST_CELLS_ACROSS: usize = 512;
/// A dispatch along x alone is folded into rows of at least this many workgroups.
const LEAST_FOLDED_WIDTH: usize = 16;

#[derive(Serialize)]
pub struct HeatMap {
    is_of_workgroups: bool,
    /// Of the picture or the dispatch.
    size: [u32; 3],
    /// How many pixels or workgroups make a row, and how many along a side make a cell.
    row_length: usize,
    cell_side: usize,
    columns: usize,
    /// For each cell, row by row, those of its costliest member.
    cycles: Vec<u32>,
    /// For each cell, the picture's brightness. Empty if there is no picture of that size.
    brightness: Vec<u8>,
}

pub fn lay_out(heat: &Heat, picture: Option<&Picture>) -> HeatMap {
    let count = heat.cycles.len();
    let width = (heat.size[0] as usize).max(1);
    let is_folded = heat.is_of_workgroups && width == count;
    let folded_width = count.isqrt().next_power_of_two().max(LEAST_FOLDED_WIDTH);
    let row_length = if is_folded { width.min(folded_width) } else { width };
    let rows = count.div_ceil(row_length);
    let cell_side = row_length.max(rows).div_ceil(MOST_CELLS_ACROSS);
    let columns = row_length.div_ceil(cell_side);
    let cell_of = |index| index / row_length / cell_side * columns + index % row_length / cell_side;

    let mut cycles = vec![0; columns * rows.div_ceil(cell_side)];
    for (index, own) in heat.cycles.iter().enumerate() {
        let most = &mut cycles[cell_of(index)];
        *most = (own.round() as u32).max(*most);
    }

    let fits = |it: &&Picture| !heat.is_of_workgroups && [it.width, it.height, 1] == heat.size;
    let mut brightness = Vec::new();
    if let Some(picture) = picture.filter(fits) {
        brightness.resize(cycles.len(), 0);
        for (index, &[red, green, blue, _]) in picture.rgba.as_chunks().0.iter().enumerate() {
            // The eye is most sensitive to green.
            brightness[cell_of(index)] = red / 4 + green / 2 + blue / 4;
        }
    }
    let Heat { is_of_workgroups, size, .. } = *heat;
    HeatMap { is_of_workgroups, size, row_length, cell_side, columns, cycles, brightness }
}
