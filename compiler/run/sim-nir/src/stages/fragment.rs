//! The fragment stage: whole quads, with helper lanes for the pixels that a primitive does not cover.

use core_pipeline::{ScalarKind, Slot};
use core_source::Diagnostic;
use nir::{Dim, Interpolation, Intrinsic, IntrinsicFlags, Mode, Op, Shader};
use sim::mask::lanes;
use sim::{
    Context, FragmentBatch, FragmentTraits, MAX_COLOR_TARGETS, Primitive, Quad, QuadOutput, Result,
};

use super::{Setup, Unit, scalar};
use crate::execute::{Environment, Register};
use crate::interface::{Word, slots_of};
use crate::tape::SystemValue;

/// What the rasteriser must know about a fragment shader, at any point of its compilation.
pub fn fragment_traits(shader: &Shader) -> FragmentTraits {
    let mut pure = !slots_of(shader, Mode::ShaderIn).contains(&Slot::PointCoord);
    let is_storage = |mode| matches!(mode, Mode::Ssbo | Mode::Global);
    let has_storage = shader.variables.iter().any(|(_, var)| is_storage(var.mode));
    for function in &shader.functions {
        function.for_each_instr(|_, instr| {
            if let Op::Intrinsic(intrinsic, indices) = instr.op {
                let root = instr.srcs.first().and_then(|src| function.deref_variable(src.value));
                let is_own =
                    root.map_or(!has_storage, |var| !is_storage(shader.variables[var].mode));
                let reads_attachment = matches!(indices.dim, Dim::Subpass | Dim::SubpassMs);
                pure &= is_pure(intrinsic)
                    && !reads_attachment
                    && (intrinsic != Intrinsic::StoreDeref || is_own);
            }
        });
    }
    let modes = shader.info.fragment;
    FragmentTraits {
        origin_upper_left: modes.origin_upper_left,
        pixel_center_integer: modes.pixel_center_integer,
        early_tests: modes.early_fragment_tests,
        pure,
    }
}

/// The slots that a fragment shader reads, and whether it reads any part of each without interpolating.
pub fn fragment_inputs(shader: &Shader) -> Vec<(Slot, bool)> {
    let covers = |first: Option<Slot>, count: u32, slot| {
        first.is_some_and(|first| (first..=first.offset(count.max(1) - 1)).contains(&slot))
    };
    let is_flat = |slot| {
        let mut variables = shader.variables.with_mode(Mode::ShaderIn);
        variables.any(|(_, var)| {
            var.interpolation == Interpolation::Flat && covers(var.location, var.slot_count(), slot)
        })
    };
    slots_of(shader, Mode::ShaderIn).into_iter().map(|slot| (slot, is_flat(slot))).collect()
}

/// Whether the intrinsic does the same in every pixel that has the same inputs.
fn is_pure(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    match intrinsic {
        LoadBarycentricPixel
        | LoadBarycentricCentroid
        | LoadBarycentricSample
        | LoadFrontFace
        | LoadViewIndex => true,
        LoadDeref | StoreDeref | LoadScratch | StoreScratch | StoreOutput | LoadSsbo
        | LoadGlobal => true,
        Demote | DemoteIf | Terminate | TerminateIf | ImageLoad | ImageDerefLoad => true,
        _ => {
            intrinsic.has(IntrinsicFlags::CAN_REORDER)
                && !intrinsic.has(IntrinsicFlags::SYSTEM_VALUE)
        }
    }
}

impl Setup {
    /// Appends the record that flat inputs come from, then those of the three vertices.
    fn unpack(&self, primitive: &Primitive, inputs: &mut Vec<Word>) {
        for vertex in [0, 0, 1, 2] {
            let start = inputs.len();
            inputs.resize(start + self.interface.words(), None);
            for (&slot, [bits, defined]) in
                self.fragment_inputs.iter().zip(primitive.params[vertex].as_chunks().0)
            {
                let mut words: [Word; 4] =
                    std::array::from_fn(|at| (defined[at] != 0).then_some(bits[at]));
                match slot {
                    Slot::PrimitiveId => words[0] = words[0].or(Some(primitive.id)),
                    Slot::Layer => words[0] = Some(primitive.layer),
                    Slot::Viewport => words[0] = Some(primitive.viewport),
                    Slot::PointCoord => {
                        words[..2].copy_from_slice(
                            &Primitive::POINT_COORD[vertex].map(|at| Some(at.to_bits())),
                        );
                    }
                    _ => {}
                }
                self.interface.write(&mut inputs[start..], slot, words);
            }
        }
    }

    #[inline]
    fn pixel_value(
        &self,
        value: &SystemValue,
        primitive: &Primitive,
        quad: &Quad,
        lane: usize,
    ) -> Option<[u32; 4]> {
        use Intrinsic::*;
        let pixel = quad.pixel(lane % 4);
        let is_covered = u32::from(quad.coverage >> (lane % 4) & 1);
        match value.intrinsic {
            LoadFragCoord => {
                let [x, y, z, w] = primitive.frag_coord(pixel);
                Some([x.to_bits(), y.to_bits(), z.to_bits(), w.to_bits()])
            }
            LoadBarycentricPixel | LoadPointCoord | LoadBarycentricCoord => {
                let both = primitive.barycentrics(pixel, [0.0; 2]);
                let [i, j] = if value.interpolation == Interpolation::Noperspective {
                    both.linear
                } else {
                    both.perspective
                };
                let [x, y, z] = match value.intrinsic {
                    LoadBarycentricCoord if primitive.shape == sim::Shape::Points => {
                        [1.0, 0.0, 0.0]
                    }
                    LoadBarycentricCoord => [1.0 - i - j, i, j],
                    _ => [i, j, 0.0],
                };
                Some([x.to_bits(), y.to_bits(), z.to_bits(), 0])
            }
            LoadFrontFace => scalar(primitive.front_facing.into()),
            LoadPrimitiveId => scalar(primitive.id),
            LoadViewIndex => scalar(primitive.view_index),
            LoadSampleId | LoadFragShadingRate => scalar(0),
            LoadSamplePos => Some([0.5f32.to_bits(); 4]),
            LoadSampleMaskIn => scalar(is_covered),
            LoadHelperInvocation => scalar(is_covered ^ 1),
            other => self.system_value(other, lane),
        }
    }
}

impl Unit {
    pub(super) fn run_quads(
        &mut self,
        setup: &Setup,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        let mut inputs = Vec::new();
        batch.primitives.iter().for_each(|primitive| setup.unpack(primitive, &mut inputs));
        let (primitives, per_wave) = (batch.primitives, setup.wave_size / 4);
        for (quads, outputs) in batch.quads.chunks(per_wave).zip(outputs.chunks_mut(per_wave)) {
            self.wave.launch(&self.tape, 4 * quads.len(), |value, lane| {
                let quad = &quads[lane / 4];
                setup.pixel_value(value, &primitives[quad.primitive as usize], quad, lane)
            });
            self.wave.live =
                quads.iter().rev().fold(0, |live, quad| live << 4 | u64::from(quad.coverage));
            for (starts, quad) in self.wave.input_starts.chunks_exact_mut(4).zip(quads) {
                starts.fill(quad.primitive * 4 * setup.interface.words() as u32);
            }
            let mut environment = Environment {
                quads,
                primitives,
                ..setup.environment(&self.trace, &inputs, context)
            };
            self.wave.finish(&self.tape, &mut environment)?;
            // With all its lanes gone, a wave writes no colour that could show its discards to be in doubt.
            context.saw_undefined |= self.wave.astray != 0 && self.wave.live == 0;
            if setup.doubt.is_some() {
                context.tally.undefined +=
                    u64::from(self.undefined_pixels(setup, context).count_ones());
            }
            self.export(setup, outputs, context);
        }
        Ok(())
    }

    /// The pixels whose first colour is undefined or a NaN. Alpha is left out, since many shaders never set it.
    fn undefined_pixels(&self, setup: &Setup, context: &mut Context) -> u64 {
        let is_float = setup
            .pipeline
            .color_targets
            .first()
            .is_none_or(|target| target.kind == ScalarKind::Float);
        let colours = [Slot::FragData(0), Slot::FragColor]
            .into_iter()
            .filter_map(|slot| setup.interface.word(slot));
        let mut undefined = self.wave.astray;
        for word in colours.flat_map(|red| red..red + 3).filter(|&word| self.wave.written[word]) {
            let channel = &self.wave.private[word];
            undefined |= channel.poison;
            for lane in lanes(self.wave.live & !undefined)
                .filter(|&lane| is_float && channel.float(lane).is_nan())
            {
                context.warn(Diagnostic::warning(
                    "the fragment shader's colour is a NaN in some pixels",
                ));
                undefined |= 1 << lane;
            }
        }
        undefined & self.wave.live
    }

    /// One component of an output, if some lane wrote it.
    fn output(
        &self,
        setup: &Setup,
        slot: Slot,
        component: usize,
        context: &mut Context,
    ) -> Option<Register> {
        // A colour channel that is never written is as undefined as one that is written from nothing.
        let is_doubted =
            setup.doubt.is_some() && matches!(slot, Slot::FragData(_) | Slot::FragColor);
        let word = setup.interface.word(slot).map(|first| first + component);
        let word = word.filter(|&word| self.wave.written[word] || is_doubted)?;
        let mut register = self.wave.private[word];
        if register.poison & self.wave.live != 0 {
            context.warn(Diagnostic::warning(format!(
                "the fragment shader's {slot} is undefined in some pixels"
            )));
        }
        if let Some(doubt) = setup.doubt {
            lanes(register.poison | self.wave.astray)
                .for_each(|lane| register.values[lane] = doubt.garbage());
        }
        Some(register)
    }

    fn export(&self, setup: &Setup, outputs: &mut [QuadOutput], context: &mut Context) {
        let listed = |target: usize| {
            setup.pipeline.color_targets.iter().any(|color| usize::from(color.location) == target)
        };
        for target in (0..MAX_COLOR_TARGETS).filter(|&target| target == 0 || listed(target)) {
            for channel in 0..4 {
                let slots = [Slot::FragData(target as u8), Slot::FragColor];
                let Some(values) =
                    slots.into_iter().find_map(|slot| self.output(setup, slot, channel, context))
                else {
                    continue;
                };
                for (output, values) in outputs.iter_mut().zip(values.values.as_chunks::<4>().0) {
                    output.written[target] |= 1 << channel;
                    output.colors[target]
                        .iter_mut()
                        .zip(values)
                        .for_each(|(texel, &bits)| texel[channel] = bits);
                }
            }
        }
        let [depth, sample_mask] =
            [Slot::FragDepth, Slot::SampleMask].map(|slot| self.output(setup, slot, 0, context));
        let live = self.wave.live | if setup.doubt.is_some() { self.wave.astray } else { 0 };
        for (quad, output) in outputs.iter_mut().enumerate() {
            let of_quad = |register: Register| register.values.as_chunks::<4>().0[quad];
            output.live = (live >> (4 * quad) & 0xf) as u8;
            output.depth = depth.map(|depth| of_quad(depth).map(f32::from_bits));
            output.sample_mask = sample_mask.map(of_quad);
        }
    }
}
