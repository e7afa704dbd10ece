//! Packs quads into pixel waves, and turns their exports into colours and depths.
//!
//! A *quad* is 2 × 2 pixels in four neighbouring lanes. Those of its pixels that the primitive does
//! not cover run too, as *helpers*, so that the others can take derivatives.

use core_pipeline::Slot;
use core_pipeline::executable::gcn::{ColorExport, ColorFormat, HwStage, PsInput, PsInputMode};
use gcn_isa::Chip;
use gcn_isa::immediate::export_target;
use sim::float::from_half;
use sim::simd;
use sim::{FragmentBatch, Primitive, Quad, QuadOutput, Result, Watch};

use super::pixel_arguments::{PixelWave, Rotation};
use crate::core::Attributes;
use crate::launch::{Gpu, Launch};
use crate::wave::{ExportKind, Exported, Wave};

/// The mask of a quad's four lanes.
const WHOLE_QUAD: u8 = 0xf;

/// An attribute, and which of the vertices' parameters feeds it.
type Input = (PsInput, Option<usize>);

pub fn run_pixels(mut gpu: Gpu, batch: &FragmentBatch, outputs: &mut [QuadOutput]) -> Result<()> {
    let Some(program) = gpu.find(HwStage::Pixel) else {
        for output in outputs {
            output.live = WHOLE_QUAD;
        }
        return Ok(());
    };
    let producer = gpu.find(HwStage::Ngg).or(gpu.find(HwStage::Vertex));
    let link = |(attribute, input): (usize, &PsInput)| match producer {
        Some(producer) => {
            (*input, producer.config.params.iter().position(|param| param.slot == input.slot))
        }
        // Another engine has made the vertices, with a parameter for each attribute.
        None => (*input, Some(attribute)),
    };
    let inputs: Vec<Input> = program.config.ps_inputs.iter().enumerate().map(link).collect();
    let epilog_colors = gpu.epilog_of(program).map(|epilog| &epilog.config.colors);
    let colors =
        epilog_colors.filter(|colors| !colors.is_empty()).unwrap_or(&program.config.colors);
    let rotation = Rotation::of(program);
    let quads_per_wave = program.wave_size / 4;
    let waves = batch.quads.chunks(quads_per_wave).zip(outputs.chunks_mut(quads_per_wave));
    for (quads, outputs) in waves {
        load_attributes(&mut gpu.attributes, &inputs, quads, batch.primitives, rotation);
        let arguments = PixelWave { quads, primitives: batch.primitives, rotation };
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
        if let Some(meter) = &mut gpu.context.meter {
            meter.finish_quads(quads);
        }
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
        // A vertex stage that was compiled apart, as the stand-in is, does not pass its position
        // on. The pixel shader only tells the corners apart by it, so their numbers serve.
        (Slot::Position, None) => [0.0, 1.0, 2.0].map(|corner| [f32::to_bits(corner); 4]),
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
            (export_target::DUAL_SRC_BLEND0, _) => {
                for (attachment, source) in (0..).zip(dual_sources(wave, exported)?) {
                    if let Some(color) = colors.iter().find(|it| it.attachment == attachment) {
                        collect_color(&source, color, program.chip, outputs);
                    }
                }
            }
            (export_target::DUAL_SRC_BLEND1, _) => {}
            (target, _) => {
                return Err(
                    program.error(format_args!("nothing takes the export to target {target}"))
                );
            }
        }
    }
    Ok(())
}

/// The two sources of dual-source blending, as older chips export them. Here `of_even` has both for
/// the even one of each two pixels, and another export has both for the odd one.
fn dual_sources(wave: &Wave, of_even: &Exported) -> Result<[Exported; 2]> {
    let is_second = |it: &&Exported| it.export.target == export_target::DUAL_SRC_BLEND1;
    let Some(of_odd) = wave.exports.iter().find(is_second) else {
        return Err(wave.program.error("only one of the two dual-source exports was made"));
    };
    Ok([0, 1].map(|source| {
        let sources = std::array::from_fn(|channel| {
            std::array::from_fn(|lane| {
                let carrier = if lane % 2 == 0 { of_even } else { of_odd };
                carrier.sources[channel][lane & !1 | source]
            })
        });
        Exported { sources, ..*of_even }
    }))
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
    let mut channels = exported.sources;
    if is_half {
        for (index, channel) in channels.iter_mut().enumerate() {
            let pairs = &exported.sources[index / 2];
            let shift = 16 * (index % 2);
            let widen = move |pair: u32, _, _| from_half(pair >> shift).to_bits();
            simd::map(pairs, pairs, pairs, channel, exported.lanes, widen);
        }
    }
    for (quad, output) in outputs.iter_mut().enumerate() {
        output.written[target] = written;
        let [red, green, blue, alpha] = channels.each_ref().map(|it| &it.as_chunks::<4>().0[quad]);
        output.colors[target] = [0, 1, 2, 3].map(|at| [red[at], green[at], blue[at], alpha[at]]);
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
