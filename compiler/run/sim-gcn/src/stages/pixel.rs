//! Packs quads into pixel waves, and turns their exports into colours and depths.
//!
//! A *quad* is 2 × 2 pixels in four neighbouring lanes. Those of its pixels that the primitive does
//! not cover run too, as *helpers*, so that the others can take derivatives.

use core_pipeline::Slot;
use core_pipeline::executable::gcn::{
    Arg, Barycentric, ColorExport, ColorFormat, HwStage, PsInput, PsInputMode,
};
use gcn_isa::Chip;
use gcn_isa::immediate::export_target;
use half::f16;
use sim::{FragmentBatch, Primitive, Quad, QuadOutput, Result, Shape, Watch};

use crate::core::{Attributes, PRIM_MASK};
use crate::launch::{Gpu, Launch, one};
use crate::program::Program;
use crate::wave::{ExportKind, Exported, Wave};

/// The mask of a quad's four lanes.
const WHOLE_QUAD: u8 = 0xf;

/// An attribute, and which of the vertices' parameters feeds it.
type Input = (PsInput, Option<usize>);

/// The rasteriser may call any corner of a triangle its first. Ours does so whenever the program
/// could tell.
#[derive(Clone, Copy)]
struct Rotation {
    is_on: bool,
    /// The chip puts per-vertex inputs back in the API's order by itself.
    spares_per_vertex_inputs: bool,
}

impl Rotation {
    fn of(program: &Program) -> Self {
        let reads_vertices =
            program.config.ps_inputs.iter().any(|input| input.mode == PsInputMode::PerVertex);
        let is_on = reads_vertices || program.config.find(Arg::ProvokingVertex).is_some();
        Self { is_on, spares_per_vertex_inputs: program.chip.reports_provoking_vertex }
    }

    /// Which of the hardware's vertices is the provoking one.
    fn provoking_vertex(self, primitive: &Primitive) -> u32 {
        if self.is_on && primitive.shape == Shape::Triangles {
            (primitive.id % 3 + 1) % 3
        } else {
            0
        }
    }

    /// From a value for each of the API's vertices to one for each of the hardware's.
    fn rotate<T>(self, primitive: &Primitive, mut values: [T; 3]) -> [T; 3] {
        values.rotate_right(self.provoking_vertex(primitive) as usize);
        values
    }
}

pub fn run_pixels(mut gpu: Gpu, batch: &FragmentBatch, outputs: &mut [QuadOutput]) -> Result<()> {
    let Some(program) = gpu.find(HwStage::Pixel) else {
        for output in outputs {
            output.live = WHOLE_QUAD;
        }
        return Ok(());
    };
    let producer = gpu.find(HwStage::Ngg).or(gpu.find(HwStage::Vertex));
    let params = producer.map_or(&[][..], |producer| &producer.config.params);
    let link = |input: &PsInput| (*input, params.iter().position(|param| param.slot == input.slot));
    let inputs: Vec<Input> = program.config.ps_inputs.iter().map(link).collect();
    let epilog_colors = gpu.epilog_of(program).map(|epilog| &epilog.config.colors);
    let colors =
        epilog_colors.filter(|colors| !colors.is_empty()).unwrap_or(&program.config.colors);
    let rotation = Rotation::of(program);
    let quads_per_wave = program.wave_size / 4;
    let waves = batch.quads.chunks(quads_per_wave).zip(outputs.chunks_mut(quads_per_wave));
    for (quads, outputs) in waves {
        load_attributes(&mut gpu.attributes, &inputs, quads, batch.primitives, rotation);
        let provoking_vertex =
            |quad: &Quad| rotation.provoking_vertex(&batch.primitives[quad.primitive as usize]);
        let arguments = |arg, lane: usize| {
            if arg == Arg::ProvokingVertex {
                // Two bits for each quad.
                let bits =
                    quads.iter().rev().fold(0, |bits, quad| bits << 2 | provoking_vertex(quad));
                return one(bits);
            }
            let quad = &quads[lane / 4];
            argument(arg, &batch.primitives[quad.primitive as usize], quad, lane % 4, rotation)
        };
        let coverage =
            quads.iter().rev().fold(0, |mask, quad| mask << 4 | u64::from(quad.coverage));
        let watched = match gpu.context.watch {
            Some(Watch::Pixel(pixel)) => {
                quads.iter().zip(0..).find_map(|(quad, at)| Some(4 * at + quad.lane_of(pixel)?))
            }
            _ => None,
        };
        gpu.launch(Launch {
            program,
            threads: 4 * quads.len(),
            arguments: &arguments,
            coverage: Some(coverage),
            watched,
        })?;
        collect(&gpu.waves[0], colors, outputs)?;
    }
    Ok(())
}

fn load_attributes(
    attributes: &mut Attributes,
    inputs: &[Input],
    quads: &[Quad],
    primitives: &[Primitive],
    rotation: Rotation,
) {
    attributes.count = inputs.len();
    attributes.planes.clear();
    for (index, quad) in quads.iter().enumerate() {
        // Neighbouring quads of one primitive share its planes.
        if index == 0 || quads[index - 1].primitive != quad.primitive {
            let primitive = &primitives[quad.primitive as usize];
            attributes.planes.extend(inputs.iter().map(|input| planes(input, primitive, rotation)));
        }
        attributes.first_of_quad[index] = attributes.planes.len() - inputs.len();
    }
    attributes.first_of_quad[quads.len()..].fill(0);
}

/// P0, P10 and P20 of each channel.
fn planes((input, param): &Input, primitive: &Primitive, rotation: Rotation) -> [[u32; 3]; 4] {
    let vertices = match (input.slot, *param) {
        (Slot::PointCoord, _) => {
            Primitive::POINT_COORD.map(|[s, t]| [s, t, 0.0, 1.0].map(f32::to_bits))
        }
        (_, Some(param)) => primitive.params.map(|params| params[param]),
        (_, None) => [[0; 4]; 3],
    };
    let vertices = match input.mode {
        PsInputMode::Flat => vertices,
        PsInputMode::PerVertex if rotation.spares_per_vertex_inputs => vertices,
        _ => rotation.rotate(primitive, vertices),
    };
    [0, 1, 2, 3].map(|channel| {
        let [first, second, third] = vertices.map(|vertex| vertex[channel]);
        let from_first = |other| (f32::from_bits(other) - f32::from_bits(first)).to_bits();
        match input.mode {
            PsInputMode::Interpolated => [first, from_first(second), from_first(third)],
            PsInputMode::Flat => [first, 0, 0],
            PsInputMode::PerVertex => [first, second, third],
        }
    })
}

/// There is one sample, at the centre, so all the places of interpolation are the same.
fn argument(
    arg: Arg,
    primitive: &Primitive,
    quad: &Quad,
    lane: usize,
    rotation: Rotation,
) -> Option<[u32; 3]> {
    use Barycentric::*;
    let pixel = quad.pixel(lane);
    let floats = |values: [f32; 3]| Some(values.map(f32::to_bits));
    match arg {
        Arg::Barycentric(kind) => {
            let weights = primitive.barycentrics(pixel, [0.0; 2]);
            let is_linear = matches!(kind, LinearSample | LinearCenter | LinearCentroid);
            let [i, j] = if is_linear { weights.linear } else { weights.perspective };
            let [_, i, j] = rotation.rotate(primitive, [1.0 - i - j, i, j]);
            floats([i, j, 0.0])
        }
        Arg::PullModel => {
            let [i, j] = primitive.barycentrics(pixel, [0.0; 2]).perspective;
            let inverse_w = primitive.frag_coord(pixel)[3];
            floats([i * inverse_w, j * inverse_w, inverse_w])
        }
        Arg::FragPosition(3) => floats([1.0 / primitive.frag_coord(pixel)[3]; 3]),
        Arg::FragPosition(axis) => {
            floats([*primitive.frag_coord(pixel).get(usize::from(axis))?; 3])
        }
        Arg::FrontFace => floats([if primitive.front_facing { 1.0 } else { -1.0 }; 3]),
        Arg::Ancillary => one((primitive.layer & 0x1fff) << 16),
        Arg::SampleCoverage => one(quad.coverage >> lane & 1),
        Arg::PixelPosition => one(pixel[0] | pixel[1] << 16),
        Arg::PrimMask => one(PRIM_MASK),
        Arg::ViewIndex => one(primitive.view_index),
        _ => None,
    }
}

/// Hands a finished wave's exports to the outputs of its quads.
fn collect(wave: &Wave, colors: &[ColorExport], outputs: &mut [QuadOutput]) -> Result<()> {
    let program = wave.program;
    let live = live_lanes(wave)?;
    for (quad, output) in outputs.iter_mut().enumerate() {
        output.live = (live >> (4 * quad)) as u8 & WHOLE_QUAD;
    }
    for exported in &wave.exports {
        if exported.export.enabled == 0 || exported.lanes == 0 {
            continue;
        }
        match (exported.export.target, colors.get(usize::from(exported.export.target))) {
            (export_target::MRTZ, _) => collect_depth(exported, outputs),
            (export_target::NULL, _) => {}
            (..export_target::MRTZ, Some(color)) if !color.second_source => {
                collect_color(exported, color, program.chip, outputs)
            }
            // Nothing here blends.
            (..export_target::MRTZ, Some(_)) => {}
            (export_target::DUAL_SRC_BLEND0 | export_target::DUAL_SRC_BLEND1, _) => {}
            (target, _) => {
                return Err(
                    program.error(format_args!("nothing takes the export to target {target}"))
                );
            }
        }
    }
    Ok(())
}

/// The pixels that were not discarded: the active lanes of the export that is to tell.
fn live_lanes(wave: &Wave) -> Result<u64> {
    let program = wave.program;
    let Some(done) = wave.done(ExportKind::Pixel) else {
        return Err(program.error("a wave with live pixels ended without its `done` export"));
    };
    if !program.chip.has_export_valid_mask {
        return Ok(done.lanes);
    }
    match wave.exports.iter().rfind(|exported| exported.export.valid_mask) {
        Some(exported) => Ok(exported.lanes),
        None => Err(program.error("no export has `vm`, to say which pixels live")),
    }
}

fn collect_color(
    exported: &Exported,
    color: &ColorExport,
    chip: &Chip,
    outputs: &mut [QuadOutput],
) {
    let target = color.attachment as usize;
    if target >= sim::MAX_COLOR_TARGETS {
        return;
    }
    let enabled = exported.export.enabled;
    let is_half = color.format == ColorFormat::AbgrFloat16;
    // GFX11 has a bit for each register, and so for two halves.
    let written = if is_half && !chip.has_compressed_exports {
        let pair = |register: u8| if enabled >> register & 1 != 0 { 0b11 } else { 0 };
        pair(0) | pair(1) << 2
    } else {
        enabled
    };
    for (quad, output) in outputs.iter_mut().enumerate() {
        output.written[target] = written;
        for (lane, texel) in (4 * quad..).zip(&mut output.colors[target]) {
            let half = |channel: usize| {
                f16::from_bits((exported.sources[channel / 2][lane] >> (channel % 2 * 16)) as u16)
            };
            *texel = [0, 1, 2, 3].map(|channel| {
                if is_half {
                    half(channel).to_f32().to_bits()
                } else {
                    exported.sources[channel][lane]
                }
            });
        }
    }
}

/// The export has the depth in its first channel, and the sample mask in its third.
fn collect_depth(exported: &Exported, outputs: &mut [QuadOutput]) {
    let export = exported.export;
    for (quad, output) in outputs.iter_mut().enumerate() {
        let channel = |source: usize| exported.sources[source].as_chunks::<4>().0[quad];
        if export.enabled & 1 != 0 && !export.compressed {
            output.depth = Some(channel(0).map(f32::from_bits));
        }
        if export.enabled & 4 != 0 {
            output.sample_mask = Some(channel(if export.compressed { 1 } else { 2 }));
        }
    }
}
