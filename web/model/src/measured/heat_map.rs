//! The cycles of pixels or workgroups, as a picture that is small enough to send and draw.

use run_data::{Heat, Picture};
use serde::{Deserialize, Serialize};

use super::whole;

const MOST_CELLS_ACROSS: usize = 512;
/// A dispatch along x alone is folded into rows of at least this many workgroups.
const LEAST_FOLDED_WIDTH: usize = 16;
/// From cheap to costly, and ever brighter. `.ramp` in measuring.css has the same colours.
const RAMP: [[f32; 3]; 4] =
    [[24.0, 20.0, 80.0], [136.0, 34.0, 116.0], [230.0, 92.0, 48.0], [252.0, 232.0, 120.0]];
/// How much of the run's picture shows through the heat.
const PICTURE_SHARE: f32 = 0.3;

#[derive(Serialize, Deserialize)]
pub struct HeatMap {
    pub is_of_workgroups: bool,
    /// Of the picture or the dispatch.
    size: [u32; 3],
    /// How many pixels or workgroups make a row, and how many along a side make a cell.
    row_length: usize,
    cell_side: usize,
    /// For each cell, row by row, those of its costliest member.
    cycles: Vec<u32>,
    /// The cycles at both ends of the ramp. Cells where nothing ran are black.
    pub range: [u32; 2],
    /// A pixel for each cell.
    pub alone: Picture,
    pub over_picture: Option<Picture>,
}

impl HeatMap {
    pub(super) fn new(heat: &Heat, picture: Option<&Picture>) -> Option<Self> {
        let count = heat.cycles.len();
        let width = heat.size[0] as usize;
        if count == 0 {
            return None;
        }
        let is_folded = heat.is_of_workgroups && width == count;
        let folded_width = count.isqrt().next_power_of_two().max(LEAST_FOLDED_WIDTH);
        let row_length = if is_folded { width.min(folded_width) } else { width };
        let cell_side = row_length.max(count.div_ceil(row_length)).div_ceil(MOST_CELLS_ACROSS);
        let columns = row_length.div_ceil(cell_side);
        let rows = count.div_ceil(row_length).div_ceil(cell_side);
        let cell_of = |at| at / row_length / cell_side * columns + at % row_length / cell_side;

        let mut cycles = vec![0; columns * rows];
        for (index, own) in heat.cycles.iter().enumerate() {
            let most = &mut cycles[cell_of(index)];
            *most = (own.round() as u32).max(*most);
        }
        let ran = || cycles.iter().copied().filter(|&cycles| cycles > 0);
        let range = [ran().min()?, ran().max()?];
        let rgba = cycles.iter().flat_map(|&cycles| colour(cycles, range)).collect();
        let alone = Picture { width: columns as u32, height: rows as u32, rgba };

        let fits = |it: &&Picture| !heat.is_of_workgroups && [it.width, it.height, 1] == heat.size;
        let over_picture = picture.filter(fits).map(|picture| overlay(&alone, picture, cell_side));
        let Heat { is_of_workgroups, size, .. } = *heat;
        Some(Self {
            is_of_workgroups,
            size,
            row_length,
            cell_side,
            cycles,
            range,
            alone,
            over_picture,
        })
    }

    /// Such as `256 × 256 pixels`.
    pub fn extent(&self) -> String {
        let [x, y, z] = self.size;
        if self.is_of_workgroups {
            format!("{x} × {y} × {z} workgroups")
        } else {
            format!("{x} × {y} pixels")
        }
    }

    pub fn describe_cell(&self, [column, row]: [u32; 2]) -> String {
        let cell = (row * self.alone.width + column) as usize;
        let Some(&cycles) = self.cycles.get(cell).filter(|&&cycles| cycles > 0) else {
            return "Nothing ran here.".to_owned();
        };
        let index = ((row as usize * self.row_length + column as usize) * self.cell_side) as u32;
        let [width, height, _] = self.size;
        let [x, y, z] = [index % width, index / width % height, index / width / height];
        let name = if self.is_of_workgroups {
            format!("Workgroup ({x}, {y}, {z})")
        } else {
            format!("Pixel ({x}, {y})")
        };
        let link = if self.cell_side > 1 { " and its neighbours: up to" } else { ":" };
        format!("{name}{link} {} estimated cycles.", whole(cycles.into()))
    }
}

fn colour(cycles: u32, [least, most]: [u32; 2]) -> [u8; 4] {
    if cycles == 0 {
        return [0, 0, 0, u8::MAX];
    }
    let heat = if most > least { (cycles - least) as f32 / (most - least) as f32 } else { 0.5 };
    let place = heat * (RAMP.len() - 1) as f32;
    let below = RAMP[place.floor() as usize];
    let above = RAMP[place.ceil() as usize];
    let [red, green, blue] = [0, 1, 2].map(|it| mix(below[it], above[it], place.fract()));
    [red, green, blue, u8::MAX]
}

fn mix(from: f32, to: f32, share: f32) -> u8 {
    (from + (to - from) * share) as u8
}

/// The picture goes in as grey, so that hue still means cost.
fn overlay(heat: &Picture, picture: &Picture, cell_side: usize) -> Picture {
    let pixels = picture.rgba.as_chunks::<4>().0;
    let columns = heat.width as usize;
    let mut mixed = heat.clone();
    for (cell, colour) in mixed.rgba.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let corner = (cell / columns * picture.width as usize + cell % columns) * cell_side;
        let [red, green, blue, _] = pixels[corner];
        // The eye is most sensitive to green.
        let grey = red / 4 + green / 2 + blue / 4;
        for channel in &mut colour[..3] {
            *channel = mix((*channel).into(), grey.into(), PICTURE_SHARE);
        }
    }
    mixed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_one_hot(size: [u32; 3], hot: usize, is_of_workgroups: bool) -> HeatMap {
        let mut cycles = vec![1.0; size.iter().product::<u32>() as usize];
        cycles[hot] = 9.0;
        HeatMap::new(&Heat { is_of_workgroups, size, cycles }, None).unwrap()
    }

    #[test]
    fn a_long_dispatch_is_folded_and_its_workgroups_keep_their_names() {
        let map = with_one_hot([100, 1, 1], 35, true);
        assert_eq!(map.describe_cell([3, 2]), "Workgroup (35, 0, 0): 9 estimated cycles.");
        assert_eq!(map.describe_cell([4, 6]), "Nothing ran here.");
    }

    #[test]
    fn one_costly_pixel_of_a_large_picture_still_shows() {
        let map = with_one_hot([601, 10, 1], 601 * 3 + 5, false);
        let expected = "Pixel (4, 2) and its neighbours: up to 9 estimated cycles.";
        assert_eq!(map.describe_cell([2, 1]), expected);
    }
}
