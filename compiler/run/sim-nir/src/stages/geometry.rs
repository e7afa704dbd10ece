//! The vertex and geometry stages, and the hand-over to the rasteriser.

use core_pipeline::Slot;
use core_source::Diagnostic;
use nir::Intrinsic;
use sim::mask::lanes;
use sim::{Context, Draw, Geometry, OutputPrimitive, Result, Shape, Vertex};

use super::{Setup, Unit, scalar};
use crate::interface::Word;
use crate::tape::Stop;

/// The vertices that one stage gives the next, and the primitives that they form.
pub struct Stream {
    pub records: Vec<Word>,
    /// The primitives as the rasteriser takes them; it has no vertices yet.
    pub geometry: Geometry,
    /// The primitives with their adjacent vertices or control points, where they are still the draw's own.
    pub is_of_draw: bool,
}

impl Stream {
    pub fn new(shape: Shape) -> Self {
        Self {
            records: Vec::new(),
            geometry: Geometry { shape, ..Geometry::default() },
            is_of_draw: false,
        }
    }

    pub(super) fn check_size(
        &self,
        setup: &Setup,
        draw: &Draw,
        context: &mut Context,
    ) -> Result<()> {
        let count = self.records.len() / setup.interface.words();
        draw.check_amplification(count)?;
        context.budget.hold_vertices(count, size_of_val(&self.records[..]))
    }

    /// Appends a record for what is not indexed by vertex, then the records of `vertices`.
    pub fn gather(&self, vertices: &[u32], words: usize, inputs: &mut Vec<Word>) {
        inputs.resize(inputs.len() + words, None);
        vertices
            .iter()
            .for_each(|&vertex| inputs.extend(&self.records[vertex as usize * words..][..words]));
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
                // Together there are at most eight, so cull distances can fill the array from its end.
                if let Some(bits) = read(Slot::ClipDistance(at / 4))[usize::from(at % 4)] {
                    (distances[usize::from(at)], geometry.clip_mask) =
                        (f32::from_bits(bits), geometry.clip_mask | 1 << at);
                }
                if let Some(bits) = read(Slot::CullDistance(at / 4))[usize::from(at % 4)] {
                    (distances[usize::from(7 - at)], geometry.cull_mask) =
                        (f32::from_bits(bits), geometry.cull_mask | 128 >> at);
                }
            }
            // Each input travels as two parameters: its bits, and which of them are defined.
            let params = setup.fragment_inputs.iter().flat_map(|&slot| {
                [
                    read(slot).map(|word| word.unwrap_or(0)),
                    read(slot).map(|word| word.is_some().into()),
                ]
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

/// What one geometry invocation has emitted.
#[derive(Clone, Default)]
struct Emitted {
    records: Vec<Word>,
    /// On all streams.
    vertices: u32,
    /// The number of records after which a strip ends.
    cuts: Vec<u32>,
}

impl Setup {
    fn fetch(&self, vertex: u32, buffer: &[u8], record: &mut [Word]) {
        for attribute in &self.pipeline.attributes {
            let start =
                vertex as usize * self.pipeline.vertex_stride as usize + attribute.offset as usize;
            let words = buffer
                .get(start..)
                .unwrap_or_default()
                .as_chunks()
                .0
                .iter()
                .take(attribute.components.into());
            let one =
                if attribute.kind == core_pipeline::ScalarKind::Float { 1f32.to_bits() } else { 1 };
            let slot = Slot::Attribute(attribute.location);
            self.interface.write(record, slot, [0, 0, 0, one].map(Some));
            self.interface.write(record, slot, words.map(|&bytes| Some(u32::from_le_bytes(bytes))));
        }
    }
}

impl Unit {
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
            self.wave.launch(&self.tape, count, |value, lane| match value.intrinsic {
                Intrinsic::LoadVertexId => scalar(first + lane as u32),
                other => setup.draw_value(draw, other, lane),
            });
            self.wave.finish(&self.tape, &mut setup.environment(&self.trace, &inputs, context))?;
            stream.records.extend((0..count).flat_map(|lane| self.wave.record(lane, words)));
            stream.check_size(setup, draw, context)?;
        }
        Ok(stream)
    }

    pub(super) fn run_primitives(
        &mut self,
        setup: &Setup,
        draw: &Draw,
        input: &Stream,
        context: &mut Context,
    ) -> Result<Stream> {
        let words = setup.interface.words();
        let mut stream = Stream::new(match self.info.geometry.output {
            Some(nir::Primitive::Points) => Shape::Points,
            Some(nir::Primitive::LineStrip | nir::Primitive::Lines) => Shape::Lines,
            _ => Shape::Triangles,
        });
        let instances = self.info.geometry.invocations.max(1);
        let primitives = input.primitives(draw).into_iter();
        draw.check_amplification(primitives.len() * instances as usize)?;
        let invocations: Vec<_> = primitives
            .flat_map(|primitive| (0..instances).map(move |at| (primitive, at)))
            .collect();
        for batch in invocations.chunks(setup.wave_size) {
            let mut inputs = Vec::new();
            for (start, &((id, vertices), _)) in self.wave.input_starts.iter_mut().zip(batch) {
                *start = inputs.len() as u32;
                input.gather(vertices, words, &mut inputs);
                setup.interface.write(
                    &mut inputs[*start as usize..],
                    Slot::PrimitiveId,
                    [Some(id)],
                );
            }
            self.wave.launch(&self.tape, batch.len(), |value, lane| match value.intrinsic {
                Intrinsic::LoadPrimitiveId => scalar(batch[lane].0.0),
                Intrinsic::LoadInvocationId => scalar(batch[lane].1),
                other => setup.draw_value(draw, other, lane),
            });
            for (mut emitted, &((id, _), _)) in
                self.emit(setup, &inputs, batch.len(), context)?.into_iter().zip(batch)
            {
                let first = (stream.records.len() / words) as u32;
                emitted.cuts.push((emitted.records.len() / words) as u32);
                let starts = std::iter::once(&0).chain(&emitted.cuts);
                for (start, end) in starts.zip(&emitted.cuts) {
                    stream.geometry.push_strip(first + start..first + end, id, draw.provoking_last);
                }
                stream.records.append(&mut emitted.records);
            }
            stream.check_size(setup, draw, context)?;
        }
        Ok(stream)
    }

    /// Runs a wave of geometry invocations, and keeps what they emit on stream 0.
    fn emit(
        &mut self,
        setup: &Setup,
        inputs: &[Word],
        count: usize,
        context: &mut Context,
    ) -> Result<Vec<Emitted>> {
        let words = setup.interface.words();
        let mut environment = setup.environment(&self.trace, inputs, context);
        let mut emitted = vec![Emitted::default(); count];
        loop {
            let stop = self.wave.run(&self.tape, &mut environment)?;
            if stop == Stop::Done {
                return Ok(emitted);
            }
            for lane in lanes(self.wave.exec) {
                let own = &mut emitted[lane];
                match stop {
                    Stop::EmitVertex { stream }
                        if own.vertices < self.info.geometry.vertices_out =>
                    {
                        own.vertices += 1;
                        own.records
                            .extend(self.wave.record(lane, if stream == 0 { words } else { 0 }));
                    }
                    Stop::EndPrimitive { stream: 0 }
                        if own.cuts.last() != Some(&((own.records.len() / words) as u32)) =>
                    {
                        own.cuts.push((own.records.len() / words) as u32);
                    }
                    _ => {}
                }
            }
        }
    }
}
