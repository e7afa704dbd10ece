//! Packs quads into pixel waves, and turns their exports into colours and depths.

use core_pipeline::Slot;
use core_pipeline::executable::gcn::{
    Arg, Barycentric, ColorExport, ColorFormat, HwStage, PsInput, PsInputMode,
};
use gcn_isa::Chip;
use gcn_isa::immediate::export_target;
use half::f16;
use sim::{FragmentBatch, Primitive, Quad, QuadOutput, Result, Shape, Watch, objection};

use crate::core::{Attributes, PRIM_MASK};
use crate::launch::{Gpu, Launch, one};
use crate::program::Program;
use crate::wave::{ExportKind, Exported, Wave};

/// An attribute, and which of the vertices' parameters feeds it.
type Input = (PsInput, Option<usize>);

/// The rasteriser may call any corner of a triangle its first. Ours does so whenever the program could tell.
#[derive(Clone, Copy)]
struct Turning {
    is_on: bool,
    spares_per_vertex_inputs: bool,
}

impl Turning {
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
    fn turn<T>(self, primitive: &Primitive, mut values: [T; 3]) -> [T; 3] {
        values.rotate_right(self.provoking_vertex(primitive) as usize);
        values
    }
}

pub fn run_pixels(mut gpu: Gpu, batch: &FragmentBatch, outputs: &mut [QuadOutput]) -> Result<()> {
    let Some(program) = gpu.find(HwStage::Pixel) else {
        outputs.iter_mut().for_each(|output| output.live = 15);
        return Ok(());
    };
    let params = gpu
        .find(HwStage::Ngg)
        .or(gpu.find(HwStage::Vertex))
        .map_or(&[][..], |it| &it.config.params);
    let link = |input: &PsInput| (*input, params.iter().position(|param| param.slot == input.slot));
    let inputs: Vec<Input> = program.config.ps_inputs.iter().map(link).collect();
    let epilog_colors = gpu.epilog_of(program).map(|epilog| &epilog.config.colors);
    let colors =
        epilog_colors.filter(|colors| !colors.is_empty()).unwrap_or(&program.config.colors);
    let turning = Turning::of(program);
    let quads_per_wave = program.wave_size / 4;
    for (quads, outputs) in
        batch.quads.chunks(quads_per_wave).zip(outputs.chunks_mut(quads_per_wave))
    {
        load_attributes(&mut gpu.attributes, &inputs, quads, batch.primitives, turning);
        let provoking_vertex =
            |quad: &Quad| turning.provoking_vertex(&batch.primitives[quad.primitive as usize]);
        let arguments = |arg, lane: usize| {
            if arg == Arg::ProvokingVertex {
                return one(quads
                    .iter()
                    .rev()
                    .fold(0, |bits, quad| bits << 2 | provoking_vertex(quad)));
            }
            let quad = &quads[lane / 4];
            argument(arg, &batch.primitives[quad.primitive as usize], quad, lane % 4, turning)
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
    turning: Turning,
) {
    attributes.count = inputs.len();
    attributes.planes.clear();
    for (index, quad) in quads.iter().enumerate() {
        if index == 0 || quads[index - 1].primitive != quad.primitive {
            let primitive = &primitives[quad.primitive as usize];
            attributes.planes.extend(inputs.iter().map(|input| planes(input, primitive, turning)));
        }
        attributes.first_of_quad[index] = attributes.planes.len() - inputs.len();
    }
    attributes.first_of_quad[quads.len()..].fill(0);
}

/// P0, P10 and P20 of each channel.
fn planes((input, param): &Input, primitive: &Primitive, turning: Turning) -> [[u32; 3]; 4] {
    let vertices = match (input.slot, *param) {
        (Slot::PointCoord, _) => {
            Primitive::POINT_COORD.map(|[s, t]| [s, t, 0.0, 1.0].map(f32::to_bits))
        }
        (_, Some(param)) => primitive.params.map(|params| params[param]),
        (_, None) => [[0; 4]; 3],
    };
    let vertices = match input.mode {
        PsInputMode::Flat => vertices,
        PsInputMode::PerVertex if turning.spares_per_vertex_inputs => vertices,
        _ => turning.turn(primitive, vertices),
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
    turning: Turning,
) -> Option<[u32; 3]> {
    use Barycentric::*;
    let pixel = quad.pixel(lane);
    let floats = |values: [f32; 3]| Some(values.map(f32::to_bits));
    match arg {
        Arg::Barycentric(kind) => {
            let weights = primitive.barycentrics(pixel, [0.0; 2]);
            let is_linear = matches!(kind, LinearSample | LinearCenter | LinearCentroid);
            let [i, j] = if is_linear { weights.linear } else { weights.perspective };
            let [_, i, j] = turning.turn(primitive, [1.0 - i - j, i, j]);
            floats([i, j, 0.0])
        }
        Arg::PullModel => {
            let ([i, j], inverse_w) = (
                primitive.barycentrics(pixel, [0.0; 2]).perspective,
                primitive.frag_coord(pixel)[3],
            );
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

fn collect(wave: &Wave, colors: &[ColorExport], outputs: &mut [QuadOutput]) -> Result<()> {
    let (name, chip) = (|| wave.program.name(), wave.program.chip);
    let Some(done) = wave.done(ExportKind::Pixel) else {
        return Err(objection(format!(
            "{}: a wave with live pixels ended without its `done` export",
            name()
        )));
    };
    let last_mask = wave.exports.iter().rfind(|exported| exported.export.valid_mask);
    let live = if !chip.has_export_valid_mask { Some(done) } else { last_mask };
    let live = live
        .ok_or_else(|| {
            objection(format!("{}: no export has `vm`, to say which pixels live", name()))
        })?
        .lanes;
    outputs
        .iter_mut()
        .enumerate()
        .for_each(|(quad, output)| output.live = (live >> (4 * quad) & 15) as u8);
    for exported in
        wave.exports.iter().filter(|exported| exported.export.enabled != 0 && exported.lanes != 0)
    {
        match (exported.export.target, colors.get(usize::from(exported.export.target))) {
            (export_target::MRTZ, _) => collect_depth(exported, outputs),
            (export_target::NULL, _) => {}
            (..export_target::MRTZ, Some(color)) if !color.second_source => {
                collect_color(exported, color, chip, outputs)
            }
            // Nothing here blends.
            (..export_target::MRTZ, Some(_)) | (export_target::DUAL_SRC_BLEND0..=22, _) => {}
            (target, _) => {
                return Err(objection(format!(
                    "{}: nothing takes the export to target {target}",
                    name()
                )));
            }
        }
    }
    Ok(())
}

fn collect_color(
    exported: &Exported,
    color: &ColorExport,
    chip: &Chip,
    outputs: &mut [QuadOutput],
) {
    let (target, enabled) = (color.attachment as usize, exported.export.enabled);
    let is_half = color.format == ColorFormat::AbgrFloat16;
    // GFX11 has a bit for each register, and so for two halves.
    let written = if is_half && !chip.has_compressed_exports {
        (enabled & 1) * 3 + (enabled & 2) * 6
    } else {
        enabled
    };
    for (quad, output) in outputs.iter_mut().enumerate().filter(|_| target < sim::MAX_COLOR_TARGETS)
    {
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
