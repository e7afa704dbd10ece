//! Paints a variable: a picture of the last value that it had in each pixel.

use std::cell::RefCell;
use std::rc::Rc;

use core_pipeline::{Api, Stage};
use core_source::Diagnostic;
use itertools::Itertools;
use nir::ScalarType;
use run_data::{Painted, Painting, Picture, RunRequest, Watch};
use sim::Result;
use sim_nir::{Observer, Register};

use super::compilation::Compilation;
use super::machine::in_rows_of;
use super::source::Unoptimised;
use super::variables::{number, text};
use crate::subject::Subject;
use crate::workload::Workload;

/// Of a dispatch, only so many invocations across and down are painted.
const MAX_EXTENT: u32 = 2048;
/// The scale of a scalar, from its least value to its greatest. It gets steadily lighter.
const SCALE: [[f64; 3]; 4] =
    [[40., 20., 110.], [30., 120., 160.], [70., 190., 110.], [250., 230., 40.]];
const SCALE_WIDTH: u32 = 128;
const NOT_FINITE: [u8; 3] = [255, 0, 255];
/// The two greys of the hatching, and the width of a stripe.
const UNSET: [[u8; 3]; 2] = [[90; 3], [130; 3]];
const STRIPE: u32 = 4;

/// The bits of the components that are painted, of which there are three at most.
type Sample = [u64; 3];

#[derive(Debug, Default)]
struct Canvas {
    size: [u32; 2],
    api: Api,
    components: Vec<usize>,
    /// With the top row first.
    samples: Vec<Option<Sample>>,
}

impl Observer for Canvas {
    fn ends(&mut self, lanes: &[Option<Watch>], painted: &[Register]) {
        let [width, height] = self.size;
        for (lane, invocation) in lanes.iter().enumerate() {
            let [x, y] = match *invocation {
                Some(Watch::Pixel(pixel)) => in_rows_of(pixel, height, self.api),
                Some(Watch::Invocation([x, y, _])) => in_rows_of([x, y], height, self.api),
                _ => continue,
            };
            if x < width && y < height {
                self.samples[(y * width + x) as usize] = self.sample(painted, lane);
            }
        }
    }
}

/// Runs the fragment or compute shader's source on the whole picture or dispatch.
pub fn paint(request: &RunRequest, painted: &Painted) -> Result<Painting> {
    // The values come from the interpreter, so no machine code is needed.
    let subject = Rc::new(Subject::new(&RunRequest { interpret: true, ..request.clone() })?);
    let stage = if subject.is_compute() { Stage::Compute } else { Stage::Fragment };
    let canvas = Rc::new(RefCell::new(Canvas::default()));
    let unoptimised = Unoptimised {
        shaders: Compilation::new(&subject, &subject.options.state, stage)?.shaders,
        subject,
        stage,
        painted: Some(painted.clone()),
        observer: canvas.clone(),
    };
    let Some(row) = unoptimised.outline()?.painted else {
        let message = format!("the {} shader has no `{}`", stage.long_name(), painted.path);
        return Err(Diagnostic::warning(message));
    };

    let mut workload = unoptimised.workload(&request.inputs)?;
    let (size, api) = match &workload {
        Workload::Test(runner) => (runner.framebuffer().size, Api::OpenGl),
        Workload::Scene(scene) => {
            let workgroup = unoptimised.shaders.iter().find_map(|it| it.info.workgroup_size);
            let extent = |size: [u32; 3], axis: usize| {
                size[axis].saturating_mul(request.inputs.workgroups[axis]).clamp(1, MAX_EXTENT)
            };
            let dispatch = workgroup.map(|size| [extent(size, 0), extent(size, 1)]);
            (dispatch.unwrap_or(request.inputs.size), scene.api())
        }
    };
    let components = match painted.component.map(usize::from) {
        Some(component) if component < row.words.len() => vec![component],
        _ => (0..row.words.len().min(3)).collect(),
    };
    canvas.replace(Canvas {
        size,
        api,
        components,
        samples: vec![None; (size[0] * size[1]) as usize],
    });
    workload.finish()?;
    Ok(canvas.take().painting(row.scalar, row.words.len() as u8))
}

impl Canvas {
    fn sample(&self, painted: &[Register], lane: usize) -> Option<Sample> {
        let mut sample = Sample::default();
        for (bits, &component) in sample.iter_mut().zip(&self.components) {
            let low = painted[2 * component].get(lane)?;
            let high = painted[2 * component + 1].get(lane)?;
            *bits = u64::from(low) | u64::from(high) << 32;
        }
        Some(sample)
    }

    fn painting(&self, scalar: ScalarType, components: u8) -> Painting {
        let count = self.components.len();
        let all_bits = self.samples.iter().flatten().flat_map(|sample| &sample[..count]);
        let finite = all_bits.copied().filter(|&bits| number(bits, scalar).is_finite());
        let by_value = |a: &u64, b: &u64| number(*a, scalar).total_cmp(&number(*b, scalar));
        let ends = finite.minmax_by(by_value).into_option().map(<[u64; 2]>::from);
        let [least, greatest] = ends.unwrap_or_default().map(|bits| number(bits, scalar));
        let share =
            |value: f64| if least < greatest { (value - least) / (greatest - least) } else { 0.5 };

        let mut painting = Painting {
            picture: Picture { width: self.size[0], height: self.size[1], rgba: Vec::new() },
            scale: scale(count),
            range: ends.map(|ends| ends.map(|bits| text(bits, scalar))),
            components,
            unset: 0,
            not_finite: 0,
        };
        for (sample, index) in self.samples.iter().zip(0..) {
            let [red, green, blue] = match sample.map(|it| it.map(|bits| number(bits, scalar))) {
                None => {
                    painting.unset += 1;
                    let diagonal = index % self.size[0] + index / self.size[0];
                    UNSET[(diagonal / STRIPE % 2) as usize]
                }
                Some(values) if !values.iter().all(|value| value.is_finite()) => {
                    painting.not_finite += 1;
                    NOT_FINITE
                }
                Some(values) => colour(&values.map(share)[..count]),
            };
            painting.picture.rgba.extend([red, green, blue, u8::MAX]);
        }
        painting
    }
}

/// Takes how far along the range each component is, from 0 to 1.
fn colour(shares: &[f64]) -> [u8; 3] {
    let &[share] = shares else {
        return std::array::from_fn(|at| (255.0 * shares.get(at).unwrap_or(&0.0)).round() as u8);
    };
    let place = share * (SCALE.len() - 1) as f64;
    let below = (place as usize).min(SCALE.len() - 2);
    let [from, to] = [SCALE[below], SCALE[below + 1]];
    let between = place - below as f64;
    std::array::from_fn(|at| (from[at] + (to[at] - from[at]) * between).round() as u8)
}

/// A vector's scale is grey, since it is that of each of its channels.
fn scale(components: usize) -> Picture {
    let channels = if components == 1 { 1 } else { 3 };
    let mut rgba = Vec::new();
    for x in 0..SCALE_WIDTH {
        let share = f64::from(x) / f64::from(SCALE_WIDTH - 1);
        rgba.extend(colour(&[share; 3][..channels]));
        rgba.push(u8::MAX);
    }
    Picture { width: SCALE_WIDTH, height: 1, rgba }
}
