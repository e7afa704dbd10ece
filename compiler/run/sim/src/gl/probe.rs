//! The `probe` commands: each gives `None`, or what was wrong.

use std::fmt::Display;

use core_source::Diagnostic;
use itertools::Itertools;
use shader_test::{Area, Compare, Probe, Scalar};

use super::Runner;
use crate::reflection::little_endian;
use crate::{Attachment, Format, Result, Texel};

const DEPTH_TOLERANCE: f32 = 0.01;

fn list(values: &[impl Display]) -> String {
    values.iter().join(" ")
}

fn mismatch([x, y]: [u32; 2], expected: &str, found: &str) -> String {
    format!("pixel ({x}, {y}) is {found}, not {expected}")
}

/// The number that `bits` stand for, if it fails the comparison with that of `expected`.
fn compare_bits(scalar: Scalar, compare: Compare, bits: u64, expected: u64) -> Option<String> {
    fn check<T: PartialOrd + Copy + Display>(
        compare: Compare,
        [found, expected]: [T; 2],
    ) -> Option<String> {
        (!compare.holds(found, expected))
            .then(|| format!("holds {found}, against the probe's {expected}"))
    }
    let both = [bits, expected];
    match scalar {
        Scalar::Float => check(compare, both.map(|bits| f32::from_bits(bits as u32))),
        Scalar::Double => check(compare, both.map(f64::from_bits)),
        Scalar::Int => check(compare, both.map(|bits| bits as i32)),
        Scalar::Int64 => check(compare, both.map(|bits| bits as i64)),
        Scalar::Uint | Scalar::Uint64 => check(compare, both),
    }
}

/// How far apart two floats are. Integers are never near each other.
fn distance(scalar: Scalar, both: [u64; 2]) -> f64 {
    let [first, second] = match scalar {
        Scalar::Float => both.map(|bits| f32::from_bits(bits as u32).into()),
        Scalar::Double => both.map(f64::from_bits),
        _ => return f64::INFINITY,
    };
    (first - second).abs()
}

impl Runner<'_> {
    pub(super) fn probe(&mut self, probe: &Probe) -> Result<Option<String>> {
        match *probe {
            Probe::Color { area, channels, expected } => {
                self.probe_color(area, &expected[..channels])
            }
            Probe::Integer { area, expected } => {
                let wrong =
                    self.find_wrong(self.read.colors[0], area, |texel| texel == expected)?;
                Ok(wrong.map(|(at, found)| mismatch(at, &list(&expected), &list(&found))))
            }
            Probe::Depth { x, y, expected } => {
                self.probe_depth(Area::Pixel([x as f32, y as f32]), expected)
            }
            Probe::Captured { buffer, offset, scalar, bits } => {
                let found = little_endian(self.buffer_bytes(buffer, offset, scalar.bytes())?);
                let is_near = distance(scalar, [found, bits]) <= self.state.tolerance[0].into();
                let failure =
                    compare_bits(scalar, Compare::Equal, found, bits).filter(|_| !is_near);
                Ok(failure.map(|failure| format!("byte {offset} {failure}")))
            }
            Probe::Count { what, expected } => {
                let found = self.count(what)?;
                Ok((found != expected).then(|| format!("GL_{what} is {found}, not {expected}")))
            }
            Probe::Buffer { buffer, offset, scalar, compare, bits } => {
                let found = little_endian(self.buffer_bytes(buffer, offset, scalar.bytes())?);
                let failure = compare_bits(scalar, compare, found, bits);
                Ok(failure.map(|failure| format!("byte {offset} {failure}")))
            }
        }
    }

    fn probe_depth(&mut self, area: Area, expected: f32) -> Result<Option<String>> {
        self.ensure_depth();
        let Some(buffer) = self.read.depth else {
            return Err(Diagnostic::error("the framebuffer has no depth"));
        };
        let depth = |texel: Texel| f32::from_bits(texel[0]);
        let is_right = |texel| (depth(texel) - expected).abs() < DEPTH_TOLERANCE;
        let wrong = self.find_wrong(buffer, area, is_right)?;
        Ok(wrong.map(|(at, found)| mismatch(at, &expected.to_string(), &depth(found).to_string())))
    }

    fn probe_color(&self, area: Area, expected: &[f32]) -> Result<Option<String>> {
        let target = self.read.colors[0];
        // piglit reads rectangles of an 8-bit framebuffer as bytes, and rounds the tolerance up to
        // whole steps.
        let as_bytes = target.format(&self.context.resources) == Format::RGBA8
            && !matches!(area, Area::Pixel(_) | Area::RelativePixel(_));
        let is_near = |found: f32, expected: f32, tolerance: f32| {
            let steps = libm::roundf(found * 255.0) - libm::truncf(expected * 255.0);
            (found - expected).abs() <= tolerance
                || (as_bytes && steps.abs() <= libm::ceilf(tolerance * 255.0))
        };
        let is_right = |texel: Texel| {
            (0..expected.len()).all(|at| {
                is_near(f32::from_bits(texel[at]), expected[at], self.state.tolerance[at])
            })
        };
        let Some((at, found)) = self.find_wrong(target, area, is_right)? else { return Ok(None) };
        let rounded = found.map(|bits| libm::roundf(f32::from_bits(bits) * 1000.0) / 1000.0);
        Ok(Some(mismatch(at, &list(expected), &list(&rounded[..expected.len()]))))
    }

    /// x, y, width and height.
    fn pixels(&self, area: Area) -> [i64; 4] {
        let [width, height] = self.read.size.map(|extent| extent as f32);
        let rect = match area {
            Area::All => [0.0, 0.0, width, height],
            Area::Pixel([x, y]) => [x, y, 1.0, 1.0],
            Area::Rect(rect) => rect,
            Area::RelativePixel([x, y]) => {
                [(x * width).min(width - 1.0), (y * height).min(height - 1.0), 1.0, 1.0]
            }
            Area::RelativeRect([x, y, w, h]) => [x * width, y * height, w * width, h * height],
        };
        rect.map(|value| i64::from(value as i32))
    }

    /// The first pixel that is not right. The part of `area` outside the framebuffer is undefined,
    /// and not checked.
    fn find_wrong(
        &self,
        target: Attachment,
        area: Area,
        is_right: impl Fn(Texel) -> bool,
    ) -> Result<Option<([u32; 2], Texel)>> {
        let [x, y, width, height] = self.pixels(area);
        let cut = |start: i64, length: i64, size: u32| {
            start.clamp(0, size.into()) as u32..(start + length).clamp(0, size.into()) as u32
        };
        let columns = cut(x, width, self.read.size[0]);
        let rows = cut(y, height, self.read.size[1]);
        if columns.is_empty() || rows.is_empty() {
            if width > 0 && height > 0 {
                return Err(Diagnostic::error("the probe is outside the framebuffer"));
            }
            return Ok(None);
        }
        // Most areas are of one colour, which is then judged only once.
        let mut last_right = None;
        for y in rows {
            let texels = &target.row(&self.context.resources, y)[columns.start as usize..];
            for (x, &texel) in columns.clone().zip(texels) {
                if last_right != Some(texel) {
                    if !is_right(texel) {
                        return Ok(Some(([x, y], texel)));
                    }
                    last_right = Some(texel);
                }
            }
        }
        Ok(None)
    }
}
