//! The vertex and geometry stages, and the hand-over to the rasteriser.

use std::cell::Cell;

use core_pipeline::feedback::{Capture, STREAMS};
use core_pipeline::{ScalarKind, Slot, Stage};
use core_source::Diagnostic;
use nir::Intrinsic;
use sim::mask::lanes;
use sim::{CapturedValue, Context, Draw, Geometry, OutputPrimitive, Result, Shape, Vertex};

use super::{Executor, Setup, scalar};
use crate::bytecode::Stop;
use crate::interface::Word;

/// The vertices that one stage gives the next, and the primitives that they form.
pub struct Stream {
    pub records: Vec<Word>,
    /// The primitives as the rasteriser takes them; it has no vertices yet.
    pub geometry: Geometry,
    /// The primitives are still the draw's own, which has their adjacent vertices or control
    /// points.
    is_of_draw: bool,
}

impl Stream {
    pub fn new(shape: Shape) -> Self {
        let geometry = Geometry { shape, ..Geometry::default() };
        Self { records: Vec::new(), geometry, is_of_draw: false }
    }

    pub(super) fn vertex_count(&self, setup: &Setup) -> usize {
        self.records.len() / setup.interface.words()
    }

    pub(super) fn check_size(
        &self,
        setup: &Setup,
        draw: &Draw,
        context: &mut Context,
    ) -> Result<()> {
        let count = self.vertex_count(setup);
        draw.check_amplification(count)?;
        context.budget.hold_vertices(count, size_of_val(&self.records[..]))
    }

    /// Appends a record for what is not indexed by vertex, then the records of `vertices`.
    pub fn gather(&self, vertices: &[u32], words: usize, inputs: &mut Vec<Word>) {
        inputs.resize(inputs.len() + words, None);
        for &vertex in vertices {
            inputs.extend(&self.records[vertex as usize * words..][..words]);
        }
    }

    /// Each primitive's id and vertices.
    fn primitives<'a>(&'a self, draw: &'a Draw) -> Vec<(u32, &'a [u32])> {
        let own = |primitive: &'a OutputPrimitive| {
            (primitive.id, &primitive.vertices[..self.geometry.shape.vertex_count()])
        };
        if self.is_of_draw {
            (0..).zip(draw.primitives()).collect()
        } else {
            self.geometry.primitives.iter().map(own).collect()
        }
    }

    /// Hands the primitives to transform feedback, as those of the geometry stream `number`.
    pub(super) fn capture(&self, setup: &Setup, number: u8, context: &mut Context) {
        let feedback = &setup.pipeline.feedback;
        let words = setup.interface.words();
        let has_undefined = &Cell::new(false);
        let values_of = |vertex: usize| {
            let record = &self.records[vertex * words..][..words];
            feedback.of_stream(number).map(
                move |&Capture { slot, component, buffer, offset, bytes }| {
                    let bits = setup.interface.read(record, slot)[usize::from(component)];
                    has_undefined.set(has_undefined.get() || bits.is_none());
                    CapturedValue { buffer, offset, bytes, bits: bits.unwrap_or(0) }
                },
            )
        };
        context.resources.capture_primitives(feedback.buffers, number, &self.geometry, values_of);
        if has_undefined.get() {
            let message = "transform feedback captures a value that is undefined";
            context.warn_undefined(Diagnostic::warning(message));
        }
    }

    /// Adds what one invocation of the geometry shader has emitted.
    fn append(&mut self, setup: &Setup, mut emitted: Emitted, id: u32, provoking_last: bool) {
        // The end of the shader ends its last strip.
        emitted.end_strip();
        let first = self.vertex_count(setup) as u32;
        let mut start = first;
        for end in emitted.cuts.iter().map(|cut| first + cut) {
            self.geometry.push_strip(start..end, id, provoking_last);
            start = end;
        }
        self.records.append(&mut emitted.records);
    }

    /// Turns the records into the rasteriser's vertices.
    pub(super) fn into_geometry(self, setup: &Setup, context: &mut Context) -> Geometry {
        let mut geometry = self.geometry;
        for record in self.records.chunks_exact(setup.interface.words()) {
            let read = |slot| setup.interface.read(record, slot);
            let position = read(Slot::Position);
            if position.contains(&None) && setup.has_fragment_stage {
                context.warn_undefined(Diagnostic::warning("a vertex's position is undefined"));
            }
            let mut distances = [0.0; 8];
            for at in 0..8 {
                let distance = |slot| read(slot)[usize::from(at % 4)].map(f32::from_bits);
                if let Some(clip) = distance(Slot::ClipDistance(at / 4)) {
                    distances[usize::from(at)] = clip;
                    geometry.clip_mask |= 1 << at;
                }
                // Together there are at most eight, so cull distances fill the array from its end.
                if let Some(cull) = distance(Slot::CullDistance(at / 4)) {
                    distances[usize::from(7 - at)] = cull;
                    geometry.cull_mask |= 1 << (7 - at);
                }
            }
            // Each input travels as two parameters: its bits, and which of them are defined.
            let params = setup.fragment_inputs.iter().flat_map(|&slot| {
                let words = read(slot);
                [words.map(|word| word.unwrap_or(0)), words.map(|word| word.is_some().into())]
            });
            geometry.vertices.push(Vertex {
                position: position.map(|word| f32::from_bits(word.unwrap_or(0))),
                point_size: read(Slot::PointSize)[0].map(f32::from_bits),
                distances,
                layer: read(Slot::Layer)[0].unwrap_or(0),
                viewport: read(Slot::Viewport)[0].unwrap_or(0),
                params: params.collect(),
            });
        }
        geometry
    }
}

/// One run of the geometry shader.
struct Invocation<'a> {
    primitive_id: u32,
    vertices: &'a [u32],
    /// `gl_InvocationID`.
    instance: u32,
}

/// What one geometry invocation has emitted to one stream.
#[derive(Clone, Default)]
struct Emitted {
    records: Vec<Word>,
    vertices: u32,
    /// The number of records after which a strip ends.
    cuts: Vec<u32>,
}

impl Emitted {
    fn end_strip(&mut self) {
        if self.cuts.last() != Some(&self.vertices) {
            self.cuts.push(self.vertices);
        }
    }
}

impl Setup {
    /// Reads a vertex's attributes into its record.
    fn fetch(&self, vertex: u32, buffer: &[u8], record: &mut [Word]) {
        let first_byte = vertex as usize * self.pipeline.vertex_stride as usize;
        for attribute in &self.pipeline.attributes {
            let bytes = buffer.get(first_byte + attribute.offset as usize..).unwrap_or_default();
            // The components that the buffer lacks are those of (0, 0, 0, 1).
            let one = if attribute.kind == ScalarKind::Float { 1f32.to_bits() } else { 1 };
            let mut words = [0, 0, 0, one];
            let stored = bytes.as_chunks().0.iter().take(attribute.components.into());
            for (word, &bytes) in words.iter_mut().zip(stored) {
                *word = u32::from_le_bytes(bytes);
            }
            self.interface.write(record, Slot::Attribute(attribute.location), words.map(Some));
        }
    }
}

impl Executor {
    /// Tells the debugger that the wave runs its stage's invocations from `first` on.
    pub(super) fn identify_in_order(&mut self, stage: Stage, first: u32) {
        let invocation = |lane| Some(sim::Watch::Vertex { stage, index: first + lane as u32 });
        self.wave.identify(&self.code, invocation);
    }

    /// The vertex stage.
    pub(super) fn run_vertices(
        &mut self,
        setup: &Setup,
        draw: &Draw,
        context: &mut Context,
    ) -> Result<Stream> {
        let words = setup.interface.words();
        let mut stream = Stream {
            records: Vec::new(),
            geometry: Geometry::of_draw(draw, Vec::new()),
            is_of_draw: true,
        };
        self.wave.input_starts = std::array::from_fn(|lane| (lane * words) as u32);
        for first in draw.vertex_ids.clone().step_by(setup.wave_size) {
            let count = ((draw.vertex_ids.end - first) as usize).min(setup.wave_size);
            let mut inputs = vec![None; count * words];
            for (record, vertex) in inputs.chunks_exact_mut(words).zip(first..) {
                setup.fetch(vertex, &context.resources.vertex_buffer, record);
            }
            self.wave.launch(&self.code, count, |value, lane| match value.intrinsic {
                Intrinsic::LoadVertexId => scalar(first + lane as u32),
                other => setup.draw_value(draw, other, lane),
            });
            self.identify_in_order(Stage::Vertex, first - draw.vertex_ids.start);
            self.wave.finish(&self.code, &mut setup.environment(&self.trace, &inputs, context))?;
            stream.records.extend((0..count).flat_map(|lane| self.wave.record(lane, words)));
            stream.check_size(setup, draw, context)?;
        }
        Ok(stream)
    }

    /// The geometry stage: a lane for each instance of each primitive. It gives stream 0, and the
    /// others go to transform feedback only.
    pub(super) fn run_primitives(
        &mut self,
        setup: &Setup,
        draw: &Draw,
        input: &Stream,
        context: &mut Context,
    ) -> Result<Stream> {
        let words = setup.interface.words();
        let shape = match self.info.geometry.output {
            Some(nir::Primitive::Points) => Shape::Points,
            Some(nir::Primitive::LineStrip | nir::Primitive::Lines) => Shape::Lines,
            _ => Shape::Triangles,
        };
        let mut streams = [(); STREAMS].map(|()| Stream::new(shape));
        let instances = self.info.geometry.invocations.max(1);
        let primitives = input.primitives(draw);
        draw.check_amplification(primitives.len() * instances as usize)?;
        let mut invocations = Vec::new();
        for (primitive_id, vertices) in primitives {
            for instance in 0..instances {
                invocations.push(Invocation { primitive_id, vertices, instance });
            }
        }

        let firsts = (0..).step_by(setup.wave_size);
        for (batch, first_invocation) in invocations.chunks(setup.wave_size).zip(firsts) {
            let mut inputs = Vec::new();
            for (lane, invocation) in batch.iter().enumerate() {
                let start = inputs.len();
                self.wave.input_starts[lane] = start as u32;
                input.gather(invocation.vertices, words, &mut inputs);
                let id = [Some(invocation.primitive_id)];
                setup.interface.write(&mut inputs[start..], Slot::PrimitiveId, id);
            }
            self.wave.launch(&self.code, batch.len(), |value, lane| match value.intrinsic {
                Intrinsic::LoadPrimitiveId => scalar(batch[lane].primitive_id),
                Intrinsic::LoadInvocationId => scalar(batch[lane].instance),
                other => setup.draw_value(draw, other, lane),
            });
            self.identify_in_order(Stage::Geometry, first_invocation);
            let outputs = self.emit(setup, &inputs, batch.len(), context)?;
            for (emitted, invocation) in outputs.into_iter().zip(batch) {
                for (stream, emitted) in streams.iter_mut().zip(emitted) {
                    stream.append(setup, emitted, invocation.primitive_id, draw.provoking_last);
                }
            }
            for stream in &streams {
                stream.check_size(setup, draw, context)?;
            }
        }
        let [rasterised, others @ ..] = streams;
        for (stream, number) in others.iter().zip(1..) {
            stream.capture(setup, number, context);
        }
        Ok(rasterised)
    }

    /// Runs a wave of geometry invocations, and keeps what each emits to each stream.
    fn emit(
        &mut self,
        setup: &Setup,
        inputs: &[Word],
        count: usize,
        context: &mut Context,
    ) -> Result<Vec<[Emitted; STREAMS]>> {
        let words = setup.interface.words();
        let mut environment = setup.environment(&self.trace, inputs, context);
        let mut emitted = vec![<[Emitted; STREAMS]>::default(); count];
        loop {
            let stop = self.wave.run(&self.code, &mut environment)?;
            if stop == Stop::Done {
                return Ok(emitted);
            }
            for lane in lanes(self.wave.exec) {
                match stop {
                    Stop::EmitVertex { stream } => {
                        let own = &mut emitted[lane][usize::from(stream) % STREAMS];
                        if own.vertices < self.info.geometry.vertices_out {
                            own.vertices += 1;
                            own.records.extend(self.wave.record(lane, words));
                        }
                    }
                    Stop::EndPrimitive { stream } => {
                        emitted[lane][usize::from(stream) % STREAMS].end_strip();
                    }
                    _ => {}
                }
            }
        }
    }
}
