//! Which pixels a polygon or a line covers.
//!
//! Positions are snapped to a grid of subpixels, and the rest is exact arithmetic on integers. So
//! two triangles that share an edge agree on it, and each pixel along it is drawn once. A pixel
//! centre on an edge belongs to the side with the greater x or y.

use std::ops::Range;

use crate::Quad;

/// Positions are snapped to this fraction of a pixel.
const SUBPIXELS: i64 = 256;
/// Keeps the product of two lengths within 64 bits.
const MAX_SUBPIXEL: f64 = 1e9;

/// The pixels that may be drawn.
#[derive(Clone)]
pub struct Bounds {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

/// One span for each row; shapes are convex.
pub struct Coverage {
    pub first_row: u32,
    pub spans: Vec<Range<u32>>,
}

fn snap(position: [f64; 2]) -> [i64; 2] {
    let snap_one = |value: f64| libm::round(value * SUBPIXELS as f64);
    position.map(|value| snap_one(value).clamp(-MAX_SUBPIXEL, MAX_SUBPIXEL) as i64)
}

/// The first pixel whose centre is at or past `numerator / denominator` subpixels.
fn first_centre(numerator: i64, denominator: i64) -> i64 {
    // Division that rounds down, between two negations, rounds up.
    -(denominator * SUBPIXELS / 2 - numerator).div_euclid(denominator * SUBPIXELS)
}

fn within(pixel: i64, range: &Range<u32>) -> u32 {
    pixel.min(range.end.into()).max(range.start.into()) as u32
}

/// The pixels whose centres lie from `low` up to `high`.
fn centres(low: i64, high: i64, range: &Range<u32>) -> Range<u32> {
    within(first_centre(low, 1), range)..within(first_centre(high, 1), range)
}

fn centre(pixel: u32) -> i64 {
    i64::from(pixel) * SUBPIXELS + SUBPIXELS / 2
}

impl Coverage {
    /// Each span starts inside out, so that the first `widen` sets both its ends.
    fn empty(rows: Range<u32>) -> Self {
        Self { first_row: rows.start, spans: vec![Range { start: u32::MAX, end: 0 }; rows.len()] }
    }

    fn widen(&mut self, row: u32, columns: Range<u32>) {
        let span = &mut self.spans[(row - self.first_row) as usize];
        *span = span.start.min(columns.start)..span.end.max(columns.end);
    }

    /// A row's span runs between the two edges that cross it.
    pub fn of_polygon(corners: &[[f64; 2]], bounds: &Bounds) -> Self {
        let corners: Vec<_> = corners.iter().copied().map(snap).collect();
        let heights = corners.iter().map(|corner| corner[1]);
        let lowest = heights.clone().min().unwrap_or(0);
        let highest = heights.max().unwrap_or(0);
        let mut coverage = Self::empty(centres(lowest, highest, &bounds.rows));
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let ([x0, y0], [x1, y1]) = if from[1] < to[1] { (from, to) } else { (to, from) };
            let height = y1 - y0;
            for row in centres(y0, y1, &bounds.rows) {
                let x_times_height = x0 * height + (centre(row) - y0) * (x1 - x0);
                let crossing = first_centre(x_times_height, height);
                let column = within(crossing, &bounds.columns);
                coverage.widen(row, column..column);
            }
        }
        coverage
    }

    pub fn of_point([x, y]: [f64; 2], size: f64, bounds: &Bounds) -> Self {
        let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
        Self::of_polygon(&corners.map(|[dx, dy]| [x + dx * size, y + dy * size]), bounds)
    }

    /// One pixel for each step along the longer axis, from the first end up to but not including
    /// the second.
    pub fn of_line(from: [f64; 2], to: [f64; 2], bounds: &Bounds) -> Self {
        let [from, to] = [from, to].map(snap);
        let is_steep = (to[1] - from[1]).abs() > (to[0] - from[0]).abs();
        let major = usize::from(is_steep);
        let minor = 1 - major;
        let ranges = [&bounds.columns, &bounds.rows];
        // The walk always goes up the major axis. If the line goes down it, a shift of one subpixel
        // leaves out the low end in place of the high one.
        let is_reversed = from[major] >= to[major];
        let [low, high] = if is_reversed { [to, from] } else { [from, to] };
        let shift = i64::from(is_reversed);

        let lowest = from[1].min(to[1]) - SUBPIXELS;
        let highest = from[1].max(to[1]) + SUBPIXELS;
        let mut coverage = Self::empty(centres(lowest, highest, &bounds.rows));
        let length = high[major] - low[major];
        for along in centres(low[major] + shift, high[major] + shift, ranges[major]) {
            // On the minor axis, times `length`. The pixel is the one whose centre is nearest.
            let position =
                low[minor] * length + (centre(along) - low[major]) * (high[minor] - low[minor]);
            let across = first_centre(position - length * SUBPIXELS / 2, length);
            if let Ok(across) = u32::try_from(across)
                && ranges[minor].contains(&across)
            {
                let [x, y] = if major == 0 { [along, across] } else { [across, along] };
                coverage.widen(y, x..x + 1);
            }
        }
        coverage
    }

    /// Each row that has pixels, with its span.
    pub fn rows(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        (self.first_row..).zip(self.spans.iter().cloned()).filter(|(_, span)| !span.is_empty())
    }

    pub fn area(&self) -> usize {
        self.rows().map(|(_, span)| span.len()).sum()
    }

    /// The quads with some covered pixel, row by row. Their `primitive` is 0.
    pub fn quads(&self) -> impl Iterator<Item = Quad> {
        // Quads start at even rows and columns.
        let end = self.first_row + self.spans.len() as u32;
        let pairs_of_rows = (self.first_row & !1..end).step_by(2);
        pairs_of_rows.flat_map(|y| quads_in(y, [self.span(y), self.span(y + 1)]))
    }

    /// Empty for a row outside the shape.
    fn span(&self, row: u32) -> Range<u32> {
        self.spans.get(row.wrapping_sub(self.first_row) as usize).cloned().unwrap_or(0..0)
    }
}

/// The quads over the spans of row `y` and the next.
fn quads_in(y: u32, spans: [Range<u32>; 2]) -> impl Iterator<Item = Quad> {
    let filled = || spans.iter().filter(|span| !span.is_empty());
    let start = filled().map(|span| span.start).min().unwrap_or(0);
    let end = filled().map(|span| span.end).max().unwrap_or(0);
    (start & !1..end).step_by(2).filter_map(move |x| {
        let bits = |span: &Range<u32>| {
            u8::from(span.contains(&x)) | u8::from(span.contains(&(x + 1))) << 1
        };
        let coverage = bits(&spans[0]) | bits(&spans[1]) << 2;
        (coverage != 0).then_some(Quad { x, y, coverage, primitive: 0 })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOUNDS: Bounds = Bounds { columns: 0..8, rows: 0..8 };

    #[test]
    fn triangles_that_share_an_edge_cover_each_pixel_once() {
        let [a, b, c, d] = [[0.5, 0.5], [6.5, 0.5], [6.5, 6.5], [0.5, 6.5]];
        let mut hits = [[0; 8]; 8];
        for corners in [[a, b, c], [a, d, c]] {
            for quad in Coverage::of_polygon(&corners, &BOUNDS).quads() {
                for lane in quad.lanes() {
                    let [x, y] = quad.pixel(lane);
                    hits[y as usize][x as usize] += 1;
                }
            }
        }
        assert_eq!(
            hits,
            std::array::from_fn(|y| std::array::from_fn(|x| u8::from(x < 6 && y < 6)))
        );
    }

    #[test]
    fn a_line_leaves_out_its_last_pixel() {
        let rows = |from, to| Coverage::of_line(from, to, &BOUNDS).rows().collect::<Vec<_>>();
        assert_eq!(rows([1.5, 2.5], [4.5, 2.5]), [(2, 1..4)]);
        assert_eq!(rows([4.5, 2.5], [1.5, 2.5]), [(2, 2..5)]);
        assert_eq!(rows([0.5, 0.5], [1.5, 3.5]), [(0, 0..1), (1, 0..1), (2, 1..2)]);
    }
}
