//! Geometry shaders, the two rings around them, and the copy shader.
//!
//! The stage before writes its outputs to one ring, from which the geometry shader fetches. That
//! writes each vertex to a second ring, and a small generated vertex shader fetches it from there
//! and exports it.

use std::collections::BTreeMap;

use core_pipeline::executable::r600::{Buffer, DriverValue, Geometry, HardwareStage, SystemValue};
use core_pipeline::feedback::{Feedback, STREAMS};
use core_pipeline::{Part, Slot, Stage};
use core_source::Diagnostic;
use nir::{Intrinsic, Shader};
use r600_isa::{AluOp, CfOp, Chip, MemoryWrite, VEC4_ELEMENT};

use super::Selector;
use super::buffers::word_fetch;
use super::emit::{Emitter, Selected, Vector};
use super::links::{Item, Links, SLOT_BYTES};
use crate::ir::{End, Op, Program, Reg, Spaces, Src};

/// `MEM_RING`'s base has 13 bits.
const MAX_ITEM_WORDS: u32 = 1 << 13;
/// The copy shader is told its stream in the top bits of its ring offset.
const STREAM_SHIFT: u32 = 30;

/// The vec4s that a stream's vertices take so far.
#[derive(Clone, Copy)]
enum Position {
    Known(u32),
    /// Some vertex is emitted under a condition.
    Counted(Reg),
}

/// One of the streams into which a geometry shader emits.
pub struct Stream {
    /// The layout of each vertex.
    item: Item,
    position: Position,
}

/// For each stream, the components that are stored of each slot.
fn stream_outputs(shader: &Shader) -> [BTreeMap<Slot, u8>; STREAMS] {
    let function = shader.main();
    let mut streams: [BTreeMap<Slot, u8>; STREAMS] = Default::default();
    for (_, intrinsic, indices) in function.intrinsics_in(&function.body) {
        if intrinsic == Intrinsic::StoreOutput
            && let Some(slot) = indices.slot
        {
            let stream = &mut streams[usize::from(indices.stream) % STREAMS];
            *stream.entry(slot).or_default() |= indices.write_mask << indices.component;
        }
    }
    streams
}

impl Emitter {
    fn write_ring(&mut self, op: CfOp, word: u32, index: Option<Src>, data: Vector) {
        let write = MemoryWrite {
            op,
            array_base: word as u16,
            indexed: index.is_some(),
            element_size: VEC4_ELEMENT,
            array_size: MemoryWrite::MAX_ARRAY_SIZE,
            ..MemoryWrite::default()
        };
        let instr = self.emit(Op::Memory(write), &[], &data);
        instr.srcs.extend(index);
        instr.writes = Spaces::OUTPUT;
    }

    /// Fetches a vertex that a geometry shader emitted, of which it wrote these components.
    fn read_vertex(
        &mut self,
        item: Src,
        written: &BTreeMap<Slot, u8>,
    ) -> Selected<BTreeMap<Slot, Vector>> {
        self.because("the copy shader reads the geometry shader's vertices from the ring");
        let mut outputs = BTreeMap::new();
        for ((&slot, &mask), byte) in written.iter().zip((0..).step_by(SLOT_BYTES as usize)) {
            outputs.insert(slot, self.read_ring(item, byte, mask)?);
        }
        Ok(outputs)
    }

    fn read_ring(&mut self, item: Src, byte: u32, mask: u8) -> Selected<Vector> {
        let ring = self.buffer_id(Buffer::InputRing, 4)?;
        if mask == 0 {
            return Ok(Vector::default());
        }
        Ok(self.fetch_buffer(word_fetch(ring, byte as u16, 4), item, mask, Spaces::empty()))
    }
}

impl Selector<'_> {
    /// The end of the stage before the geometry shader.
    pub(super) fn write_input_ring(&mut self) {
        self.out.because("outputs go to the geometry shader through a ring");
        let item = &self.links.geometry_input;
        self.out.program.config.ring_item_words = item.bytes() / 4;
        for (&slot, &data) in &self.outputs {
            if let Some(byte) = item.offset(slot) {
                self.out.write_ring(CfOp::MemRing, byte / 4, None, data);
            }
        }
    }

    pub(super) fn begin_geometry(&mut self) -> Selected {
        self.out.because("the geometry shader's place in its output ring");
        let info = self.shader.info.geometry;
        let items = stream_outputs(self.shader).map(|outputs| Item::new(outputs.into_keys()));
        let vertex_words = items.each_ref().map(|item| item.bytes() / 4);
        if vertex_words.iter().any(|words| words.saturating_mul(info.vertices_out) > MAX_ITEM_WORDS)
        {
            return self.out.lacks(format_args!(
                "geometry shaders that emit more than {MAX_ITEM_WORDS} words"
            ));
        }
        if !self.out.chip().has_geometry_instances_and_streams
            && (info.invocations > 1 || self.shader.info.active_stream_mask > 1)
        {
            return self.out.lacks("geometry shaders with several invocations or streams");
        }
        self.out.program.config.geometry = Some(Geometry {
            invocations: info.invocations.max(1),
            max_vertices: info.vertices_out,
            vertex_words,
            output_primitive_vertices: info.output.map_or(1, nir::Primitive::vertices),
        });
        self.streams = items.map(|item| Stream { item, position: Position::Known(0) }).into();
        self.start_vertex_counters();
        Ok(())
    }

    /// A stream that emits inside an `if` or a loop must count its vertices at run time.
    fn start_vertex_counters(&mut self) {
        let function = self.function;
        let nested = function.body.inner_regions().flat_map(|inner| function.intrinsics_in(inner));
        for (_, intrinsic, indices) in nested {
            let stream = &mut self.streams[usize::from(indices.stream) % STREAMS];
            if intrinsic == Intrinsic::EmitVertex && matches!(stream.position, Position::Known(_)) {
                let counter = self.out.reg();
                self.out.assign(counter, Src::ZERO);
                stream.position = Position::Counted(counter);
            }
        }
    }

    /// Where in the ring one of the input primitive's vertices is.
    fn input_item(&mut self, vertex: u32) -> Selected<Src> {
        let given = self.out.system_value(SystemValue::VertexOffset(vertex as u8));
        if self.shader.info.geometry.input != Some(nir::Primitive::TrianglesAdjacency) {
            return Ok(given);
        }
        // In a strip with adjacency, the hardware starts every other triangle at the wrong corner.
        let primitive = self.out.system_value(SystemValue::PrimitiveId);
        let is_strip = self.out.driver_value(DriverValue::IsAdjacencyStrip)?;
        let is_turned = self.out.alu(AluOp::AndInt, &[primitive, is_strip]);
        let turned = self.out.system_value(SystemValue::VertexOffset((vertex as u8 + 4) % 6));
        Ok(self.out.select(is_turned, turned, given))
    }

    /// The components in `mask` of one slot of an input vertex.
    pub(super) fn load_geometry_input(
        &mut self,
        slot: Slot,
        vertex: nir::Src,
        mask: u8,
    ) -> Selected<Vector> {
        let vertices = self.shader.info.geometry.input.map_or(1, nir::Primitive::vertices);
        let vertex = self.src(vertex);
        let mut item = self.input_item(vertex.constant().unwrap_or(0).min(vertices - 1))?;
        // Each vertex's place is in a register of its own, so a variable index takes selects.
        let candidates = if vertex.constant().is_some() { 1 } else { vertices };
        for candidate in 1..candidates {
            let is_it = self.out.alu(AluOp::SeteInt, &[vertex, Src::int(candidate)]);
            let candidate_item = self.input_item(candidate)?;
            item = self.out.select(is_it, candidate_item, item);
        }
        let byte = self.links.geometry_input.offset(slot).unwrap_or(0);
        let provided = self.links.provided(Stage::Geometry, slot);
        Ok(self.out.read_ring(item, byte, mask & provided)?.map(Src::or_zero))
    }

    /// Writes the outputs that are waiting to the stream's ring, and moves on by one vertex.
    pub(super) fn emit_vertex(&mut self, stream: u8) {
        let number = usize::from(stream) % STREAMS;
        let Stream { item, position } = &mut self.streams[number];
        let (base, index) = match *position {
            Position::Known(vec4s) => (4 * vec4s, None),
            Position::Counted(counter) => (0, Some(self.out.copy(counter.into()))),
        };
        // Vertices past the declared number are undefined, and are dropped.
        let ring_bytes = item.bytes() * self.shader.info.geometry.vertices_out;
        if 4 * base + item.bytes() <= ring_bytes {
            for (slot, data) in std::mem::take(&mut self.outputs) {
                if let Some(byte) = item.offset(slot) {
                    self.out.write_ring(CfOp::RINGS[number], base + byte / 4, index, data);
                }
            }
            self.out.flow(CfOp::EmitVertex, stream, Spaces::OUTPUT);
        }
        match position {
            Position::Known(vec4s) => *vec4s += item.bytes() / SLOT_BYTES,
            Position::Counted(counter) => {
                let next =
                    self.out.add_constant(index.unwrap_or(Src::ZERO), item.bytes() / SLOT_BYTES);
                self.out.assign(*counter, next);
            }
        }
    }
}

/// The vertex shader that exports what a geometry shader wrote to its first stream, and hands every
/// stream to transform feedback.
pub fn copy_shader(
    shader: &Shader,
    links: &Links,
    feedback: &Feedback,
    chip: &'static Chip,
) -> Result<Program, Diagnostic> {
    let mut out = Emitter::new(
        chip,
        HardwareStage::Vs,
        vec![Part::GsCopy, Stage::Geometry.into()],
        shader.trace.clone(),
    );
    out.because("the copy shader reads the geometry shader's vertices from the ring");
    let mut item = out.system_value(SystemValue::CopyOffset);
    let written = stream_outputs(shader);
    let has_other_streams = shader.info.active_stream_mask > 1;
    if has_other_streams {
        let stream = out.alu(AluOp::LshrInt, &[item, Src::int(STREAM_SHIFT)]);
        item = out.alu(AluOp::AndInt, &[item, Src::int((1 << STREAM_SHIFT) - 1)]);
        for other in feedback.buffers.streams().filter(|&number| number != 0) {
            let is_other = out.alu(AluOp::SeteInt, &[stream, Src::int(other.into())]);
            out.begin_if(is_other, false);
            let outputs = out.read_vertex(item, &written[usize::from(other)])?;
            out.stream_out(&outputs, feedback, other)?;
            out.end_block(End::Merge);
        }
        out.begin_if(stream, true);
    }
    let outputs = out.read_vertex(item, &written[0])?;
    out.stream_out(&outputs, feedback, 0)?;
    out.export_vertex(&outputs, links)?;
    if has_other_streams {
        out.end_block(End::Merge);
    }
    out.finish_inputs(false, &[]);
    Ok(out.program)
}
