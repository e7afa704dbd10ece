//! The fragment stage: whole quads, with helper lanes for the pixels that a primitive does not
//! cover.

use core_pipeline::{ScalarKind, Slot};
use core_source::Diagnostic;
use nir::{Dim, Interpolation, Intrinsic, IntrinsicFlags, Mode, Op, Shader};
use sim::mask::lanes;
use sim::{
    Context, FragmentBatch, FragmentTraits, MAX_COLOR_TARGETS, Primitive, Quad, QuadOutput, Result,
};

use super::{Executor, Setup, scalar};
use crate::bytecode::SystemValue;
use crate::evidence::{Evidence, ShadedPixel};
use crate::execute::{Environment, Register, weights_for};
use crate::interface::{Word, slots_of};

/// A primitive's inputs are a record for the flat ones, and then one for each vertex.
const VERTEX_OF_RECORD: [usize; 4] = [0, 0, 1, 2];

/// What the rasteriser must know about a fragment shader, at any point of its compilation.
pub fn fragment_traits(shader: &Shader) -> FragmentTraits {
    let modes = shader.info.fragment;
    FragmentTraits {
        origin_upper_left: modes.origin_upper_left,
        pixel_center_integer: modes.pixel_center_integer,
        early_tests: modes.early_fragment_tests,
        is_ordered: has_interlock(shader),
        pure: is_pure_shader(shader),
    }
}

fn has_interlock(shader: &Shader) -> bool {
    let mut found = false;
    for function in &shader.functions {
        function.for_each_instr(|_, instr| {
            found |= matches!(instr.op, Op::Intrinsic(Intrinsic::BeginInvocationInterlock, _));
        });
    }
    found
}

/// See [`FragmentTraits::pure`].
fn is_pure_shader(shader: &Shader) -> bool {
    let is_storage = |mode| matches!(mode, Mode::Ssbo | Mode::Global);
    let has_storage = shader.variables.iter().any(|(_, var)| is_storage(var.mode));
    // The point coordinate varies over a primitive whose vertices are all alike.
    let mut pure = !slots_of(shader, Mode::ShaderIn).contains(&Slot::PointCoord);
    for function in &shader.functions {
        function.for_each_instr(|_, instr| {
            let Op::Intrinsic(intrinsic, indices) = instr.op else { return };
            let writes_storage = intrinsic == Intrinsic::StoreDeref
                && match instr.srcs.first().and_then(|src| function.deref_variable(src.value)) {
                    Some(var) => is_storage(shader.variables[var].mode),
                    // A parameter may point anywhere.
                    None => has_storage,
                };
            let reads_attachment = matches!(indices.dim, Dim::Subpass | Dim::SubpassMs);
            pure &= is_pure(intrinsic) && !reads_attachment && !writes_storage;
        });
    }
    pure
}

/// The slots that a fragment shader reads, and whether it reads any part of each without
/// interpolating.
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
    /// Appends the records of a primitive's inputs.
    fn unpack(&self, primitive: &Primitive, inputs: &mut Vec<Word>) {
        for vertex in VERTEX_OF_RECORD {
            let start = inputs.len();
            inputs.resize(start + self.interface.words(), None);
            // Each input has travelled as two parameters: its bits, and which of them are defined.
            let params = primitive.params[vertex].as_chunks().0;
            for (&slot, [bits, defined]) in self.fragment_inputs.iter().zip(params) {
                let mut words: [Word; 4] =
                    std::array::from_fn(|at| (defined[at] != 0).then_some(bits[at]));
                match slot {
                    // A geometry shader may have written its own.
                    Slot::PrimitiveId => words[0] = words[0].or(Some(primitive.id)),
                    Slot::Layer => words[0] = Some(primitive.layer),
                    Slot::Viewport => words[0] = Some(primitive.viewport),
                    Slot::PointCoord => {
                        let [s, t] = Primitive::POINT_COORD[vertex];
                        words[0] = Some(s.to_bits());
                        words[1] = Some(t.to_bits());
                    }
                    _ => {}
                }
                self.interface.write(&mut inputs[start..], slot, words);
            }
        }
    }

    /// A system value in one lane. `None` for one that the stage lacks.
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
                let [i, j] = weights_for(value.interpolation, both);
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
            LoadFullyCovered => scalar(primitive.covers_whole(pixel).into()),
            LoadHelperInvocation => scalar(is_covered ^ 1),
            other => self.system_value(other, lane),
        }
    }
}

impl Executor {
    pub(super) fn run_quads(
        &mut self,
        setup: &Setup,
        batch: &FragmentBatch,
        outputs: &mut [QuadOutput],
        context: &mut Context,
    ) -> Result<()> {
        let mut inputs = Vec::new();
        let primitives = batch.primitives;
        for primitive in primitives {
            setup.unpack(primitive, &mut inputs);
        }
        let words_per_primitive = (VERTEX_OF_RECORD.len() * setup.interface.words()) as u32;
        let per_wave = setup.wave_size / 4;
        for (quads, outputs) in batch.quads.chunks(per_wave).zip(outputs.chunks_mut(per_wave)) {
            self.wave.launch(&self.code, 4 * quads.len(), |value, lane| {
                let quad = &quads[lane / 4];
                setup.pixel_value(value, &primitives[quad.primitive as usize], quad, lane)
            });
            self.wave.identify(&self.code, |lane| {
                let quad = &quads[lane / 4];
                let is_covered = quad.coverage >> (lane % 4) & 1 == 1;
                is_covered.then(|| sim::Watch::Pixel(quad.pixel(lane % 4)))
            });
            self.wave.live = 0;
            for (quad, first_lane) in quads.iter().zip((0..).step_by(4)) {
                self.wave.live |= u64::from(quad.coverage) << first_lane;
                let starts = &mut self.wave.input_starts[first_lane..first_lane + 4];
                starts.fill(quad.primitive * words_per_primitive);
            }
            let mut environment = Environment {
                quads,
                primitives,
                ..setup.environment(&self.trace, &inputs, context)
            };
            self.wave.finish(&self.code, &mut environment)?;
            // With all its lanes gone, a wave writes no colour that could show that an undefined
            // value discarded them.
            context.saw_undefined |= self.wave.tainted != 0 && self.wave.live == 0;
            if setup.perturb.is_some() {
                let undefined = self.undefined_pixels(setup, context);
                context.tally.undefined += u64::from(undefined.count_ones());
            }
            if let Some(evidence) = &setup.evidence {
                self.note_pixels(setup, quads, &mut evidence.borrow_mut());
            }
            self.export(setup, outputs, context);
        }
        Ok(())
    }

    fn note_pixels(&self, setup: &Setup, quads: &[Quad], evidence: &mut Evidence) {
        for (quad, first_lane) in quads.iter().zip((0..).step_by(4)) {
            for corner in quad.lanes() {
                let lane = first_lane + corner;
                evidence.pixels.push(ShadedPixel {
                    pixel: quad.pixel(corner),
                    is_kept: self.wave.trusts(lane).then_some(self.wave.live >> lane & 1 != 0),
                    outputs: self.wave.record(lane, setup.interface.words()).collect(),
                });
            }
        }
    }

    /// The pixels whose first colour is undefined or a NaN. Alpha is left out, since many shaders
    /// never set it.
    fn undefined_pixels(&self, setup: &Setup, context: &mut Context) -> u64 {
        let first_target = setup.pipeline.color_targets.first();
        let is_float = first_target.is_none_or(|target| target.kind == ScalarKind::Float);
        let slots = [Slot::FragData(0), Slot::FragColor];
        let reds = slots.into_iter().filter_map(|slot| setup.interface.word(slot));
        let mut undefined = self.wave.tainted;
        for word in reds.flat_map(|red| red..red + 3).filter(|&word| self.wave.written[word]) {
            let channel = &self.wave.private[word];
            undefined |= channel.poison;
            for lane in lanes(self.wave.live & !undefined) {
                if is_float && channel.float(lane).is_nan() {
                    let message = "the fragment shader's colour is a NaN in some pixels";
                    context.warn(Diagnostic::warning(message));
                    undefined |= 1 << lane;
                }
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
        let word = setup.interface.word(slot)? + component;
        // To a perturbed run, a colour channel that is never written is as undefined as one that is
        // written from nothing.
        let is_colour = matches!(slot, Slot::FragData(_) | Slot::FragColor);
        let is_due = is_colour && setup.perturb.is_some();
        if !self.wave.written[word] && !is_due {
            return None;
        }
        let mut register = self.wave.private[word];
        if register.poison & self.wave.live != 0 {
            let message = format!("the fragment shader's {slot} is undefined in some pixels");
            context.warn(Diagnostic::warning(message));
        }
        if let Some(perturb) = setup.perturb {
            for lane in lanes(register.poison | self.wave.tainted) {
                register.values[lane] = perturb.garbage();
            }
        }
        Some(register)
    }

    /// Copies the wave's outputs to those of its quads.
    fn export(&self, setup: &Setup, outputs: &mut [QuadOutput], context: &mut Context) {
        let listed = |target: usize| {
            setup.pipeline.color_targets.iter().any(|color| usize::from(color.location) == target)
        };
        for target in (0..MAX_COLOR_TARGETS).filter(|&target| target == 0 || listed(target)) {
            for channel in 0..4 {
                // `gl_FragColor` goes to every target.
                let mut slots = [Slot::FragData(target as u8), Slot::FragColor].into_iter();
                let register = slots.find_map(|slot| self.output(setup, slot, channel, context));
                let Some(register) = register else { continue };
                for (output, quad) in outputs.iter_mut().zip(register.values.as_chunks::<4>().0) {
                    output.written[target] |= 1 << channel;
                    for (texel, &bits) in output.colors[target].iter_mut().zip(quad) {
                        texel[channel] = bits;
                    }
                }
            }
        }
        let depth = self.output(setup, Slot::FragDepth, 0, context);
        let sample_mask = self.output(setup, Slot::SampleMask, 0, context);
        let mut live = self.wave.live;
        // A tainted lane might not have been discarded, so a perturbed run shows its garbage.
        if setup.perturb.is_some() {
            live |= self.wave.tainted;
        }
        for (quad, output) in outputs.iter_mut().enumerate() {
            let of_quad = |register: Register| register.values.as_chunks::<4>().0[quad];
            output.live = (live >> (4 * quad) & 0xf) as u8;
            output.depth = depth.map(|depth| of_quad(depth).map(f32::from_bits));
            output.sample_mask = sample_mask.map(of_quad);
        }
    }
}
