//! The pixel shader: sixteen quads to a wave.

use core_pipeline::Slot;
use core_pipeline::executable::r600::{HardwareStage, SystemValue};
use r600_isa::{Export, ExportTarget};
use sim::{Context, FragmentBatch, MAX_COLOR_TARGETS, QuadOutput, Result, Watch};

use crate::Emulator;
use crate::lanes::LANES;
use crate::shader::Shader;
use crate::wave::{Exported, InputSource, Pixels, Wave};

/// The eight samples of a fully covered pixel.
const ALL_SAMPLES: u32 = 0xff;

fn pixel_value(pixels: &Pixels, per_sample: bool, value: SystemValue, lane: usize) -> Option<u32> {
    let primitive = pixels.primitive(lane);
    Some(match value {
        // The hardware gives w, where the API has its reciprocal.
        SystemValue::FragCoord(3) => primitive.frag_coord(pixels.pixel(lane))[3].recip().to_bits(),
        SystemValue::FragCoord(axis) => {
            primitive.frag_coord(pixels.pixel(lane)).get(usize::from(axis))?.to_bits()
        }
        SystemValue::Face => if primitive.front_facing { 1f32 } else { -1.0 }.to_bits(),
        SystemValue::SampleMask if pixels.quads[lane / 4].coverage >> (lane % 4) & 1 == 0 => 0,
        // Only sample 0 is drawn. An invocation for it alone is still told of the others, and must
        // mask them out.
        SystemValue::SampleMask if per_sample => ALL_SAMPLES,
        SystemValue::SampleMask => 1,
        SystemValue::SampleId => 0,
        _ => return None,
    })
}

/// The values that nearly every shader has go a quad at a time.
fn preload(
    pixels: &Pixels,
    per_sample: bool,
    value: SystemValue,
    bits: &mut [u32; LANES],
) -> Option<()> {
    match value {
        SystemValue::Barycentric(mode, vertex @ 0..2) => pixels.fill(
            bits,
            #[inline(always)]
            |primitive, quad, _| {
                primitive.quad_barycentrics(quad, mode.linear)[usize::from(vertex)]
                    .map(f32::to_bits)
            },
        ),
        SystemValue::FragCoord(axis @ 0..2) => pixels.fill(
            bits,
            #[inline(always)]
            |primitive, quad, _| {
                primitive.quad_positions(quad)[usize::from(axis)].map(f32::to_bits)
            },
        ),
        _ => {
            for (lane, bits) in bits[..4 * pixels.quads.len()].iter_mut().enumerate() {
                *bits = pixel_value(pixels, per_sample, value, lane)?;
            }
        }
    }
    Some(())
}

/// Copies one quad's part of an export to its output. With `broadcast`, colour 0 goes to all
/// targets.
fn receive(export: &Exported, first_lane: usize, broadcast: bool, output: &mut QuadOutput) {
    let quad = |component: usize| {
        let all = export.components[component].as_ref()?;
        all[first_lane..].first_chunk::<4>().copied()
    };
    if export.base == Export::DEPTH {
        output.depth = quad(0).map(|bits| bits.map(f32::from_bits));
        output.sample_mask = quad(2);
        return;
    }
    let base = usize::from(export.base);
    let end = if broadcast && base == 0 { MAX_COLOR_TARGETS } else { base + 1 };
    let written =
        (0..4).rev().fold(0, |bits, at| bits << 1 | u8::from(export.components[at].is_some()));
    for target in base..end.min(MAX_COLOR_TARGETS) {
        output.written[target] |= written;
        if let [Some(red), Some(green), Some(blue), Some(alpha)] = [0, 1, 2, 3].map(quad) {
            output.colors[target] =
                [0, 1, 2, 3].map(|at| [red[at], green[at], blue[at], alpha[at]]);
            continue;
        }
        for component in 0..4 {
            for (texel, value) in
                output.colors[target].iter_mut().zip(quad(component).into_iter().flatten())
            {
                texel[component] = value;
            }
        }
    }
}

fn check_color_targets(wave: &Wave, shader: &Shader) -> Result<()> {
    let targets =
        || wave.exports.iter().map(|export| export.base).filter(|&base| base != Export::DEPTH);
    let last = targets().max().ok_or_else(|| wave.error("no colour target gets an export"))?;
    if shader.chip.hangs_on_skipped_color_target
        && let Some(skipped) = (0..last).find(|&lower| targets().all(|target| target != lower))
    {
        return Err(
            wave.error(format!("colour target {skipped} gets no export, so the GPU would hang"))
        );
    }
    match shader.config.rats.iter().find(|rat| rat.id <= last.into()) {
        Some(rat) => Err(wave.error(format!("RAT {} has the id of a colour target", rat.id))),
        None => Ok(()),
    }
}

impl Emulator {
    pub(crate) fn run_pixels(
        &self,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        let shader = self.shader(HardwareStage::Ps)?;
        let parameters = &self.shader(HardwareStage::Vs)?.config.vertex_outputs.parameters;
        let source = |slot: Slot| match parameters.iter().position(|&known| known == slot) {
            Some(index) => InputSource::Parameter(index),
            None if slot == Slot::PointCoord => InputSource::PointCoord,
            None => InputSource::Missing,
        };
        let sources: Vec<_> =
            shader.config.pixel.inputs.iter().map(|input| source(input.slot)).collect();
        let mut env = self.environment(context);
        for (quads, outputs) in batch.quads.chunks(LANES / 4).zip(outputs.chunks_mut(LANES / 4)) {
            let pixels = Pixels { quads, primitives: batch.primitives, sources: &sources };
            // Each quad with its first lane.
            let numbered = || quads.iter().zip((0..).step_by(4));
            let watched = match env.context.watch {
                Some(Watch::Pixel(pixel)) => {
                    numbered().filter_map(|(quad, first)| Some(first + quad.lane_of(pixel)?)).last()
                }
                _ => None,
            };
            let per_sample = shader.config.pixel.per_sample;
            let mut wave = Wave::launch_with(shader, 4 * quads.len(), watched, |value, bits| {
                preload(&pixels, per_sample, value, bits)
            })?;
            wave.valid = 0;
            for (quad, first) in numbered() {
                wave.valid |= u64::from(quad.coverage) << first;
            }
            wave.preload_inputs(&pixels)?;
            env.pixels = Some(pixels);
            wave.run(&mut env)?;
            if let Some(meter) = &mut env.context.meter {
                meter.finish_quads(quads);
            }
            check_color_targets(&wave, shader)?;
            for (output, first) in outputs.iter_mut().zip((0..).step_by(4)) {
                output.live = (wave.valid >> first & 0xf) as u8;
                for export in
                    wave.exports.iter().filter(|export| export.target == ExportTarget::Pixel)
                {
                    output.live &= (export.lanes >> first) as u8;
                    receive(export, first, shader.config.pixel.broadcast_color, output);
                }
            }
        }
        Ok(())
    }
}
