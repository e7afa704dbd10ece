//! The geometry shader, which reads the vertices of its primitive from a ring or from LDS, and
//! counts what it emits to each stream.

use aco::Operand;
use core_pipeline::executable::gcn::{Arg, Ring};
use nir::Intrinsic::*;
use nir::{AluOp, Instr};

use super::{LoadedSlots, SlotRef};
use crate::abi::{Outputs, Record};
use crate::emit::{Address, BufferAccess, Dwords, Emitter, Size, arg_field};
use crate::select::{Call, Selected, Selector, StageAbi, one};

/// How many vertices an invocation has tried to emit to one stream.
#[derive(Clone, Copy)]
pub struct VertexCounts {
    pub in_all: Operand,
    /// Since the current strip began.
    pub in_strip: Operand,
}

/// Where emitted vertices go.
pub trait VertexSink {
    /// The streams that it takes. What is emitted to the others goes nowhere.
    fn streams(&self) -> Vec<u8>;

    /// Takes the vertex that comes after those that are `counted`.
    fn emit(&self, e: &mut Emitter, stream: u8, outputs: &Outputs, counted: VertexCounts);

    /// Gives the number of the stream's next vertex.
    fn end_strip(&self, e: &mut Emitter, stream: u8, counted: VertexCounts) -> Operand;
}

pub struct GeometryAbi<'a> {
    /// Each has its two counts in [`Selector::carried`].
    streams: Vec<u8>,
    inputs: &'a Record,
    sink: &'a dyn VertexSink,
    loaded: LoadedSlots,
}

impl<'a> GeometryAbi<'a> {
    /// Selects a geometry shader, and returns the last counts of each of the sink's streams.
    pub fn run(
        selector: &mut Selector,
        inputs: &'a Record,
        sink: &'a dyn VertexSink,
    ) -> Selected<Vec<VertexCounts>> {
        let streams = sink.streams();
        selector.carried = vec![Operand::ZERO; 2 * streams.len()];
        selector.run(&mut Self { streams, inputs, sink, loaded: LoadedSlots::default() })?;
        let pairs = selector.carried.as_chunks().0.iter();
        Ok(pairs.map(|&[in_all, in_strip]| VertexCounts { in_all, in_strip }).collect())
    }

    /// An `emit_vertex` or an `end_primitive`.
    fn advance_stream(&self, selector: &mut Selector, call: Call) {
        // The outputs are undefined after a vertex, and what held them may not be visible at the
        // next one.
        let outputs = (call.intrinsic == EmitVertex).then(|| std::mem::take(&mut selector.outputs));
        let stream = call.indices.stream;
        let Some(position) = self.streams.iter().position(|&known| known == stream) else { return };
        let carried = &mut selector.carried.as_chunks_mut().0[position];
        let [in_all, in_strip] = *carried;
        let counted = VertexCounts { in_all, in_strip };
        let e = &mut *selector.e;

        let Some(outputs) = outputs else {
            *carried = [self.sink.end_strip(e, stream, counted), Operand::ZERO];
            return;
        };
        // Vertices beyond `max_vertices` are dropped, lest they overwrite another invocation's.
        let max_vertices = selector.shader.info.geometry.vertices_out;
        let has_room = e.alu(AluOp::Ult, &[in_all, max_vertices.into()]);
        e.when(has_room, |e| self.sink.emit(e, stream, &outputs, counted));
        *carried = [e.add(in_all, 1), e.add(in_strip, 1)];
    }
}

/// Where the hardware says that one vertex of the primitive is: a ring offset on GFX8, and later a
/// thread.
fn vertex_place(e: &mut Emitter, vertex: Operand, vertices: u32) -> Operand {
    let place = |e: &mut Emitter, vertex: u32| {
        if e.chip().merges_stages {
            e.arg_field(arg_field::gs_vertex_thread(vertex, e.chip()))
        } else {
            e.arg(Arg::GsVertexOffset(vertex as u8))
        }
    };
    if let Some(vertex) = vertex.constant() {
        return place(e, vertex.min(vertices - 1));
    }
    // Registers cannot be indexed, so an index that is computed chooses among them all.
    let mut chosen = place(e, 0);
    for candidate in 1..vertices {
        let is_wanted = e.alu(AluOp::Ieq, &[vertex, candidate.into()]);
        let theirs = place(e, candidate);
        chosen = e.select(is_wanted, theirs, chosen);
    }
    chosen
}

fn load_input(
    e: &mut Emitter,
    record: &Record,
    input: SlotRef,
    vertices: u32,
) -> Option<[Operand; 4]> {
    let (offset, dwords) = record.place(input.slot)?;
    let place = vertex_place(e, input.vertex?, vertices);
    if e.chip().merges_stages {
        let start = e.scale_add(place, record.lds_stride(), Operand::ZERO);
        let stored = e.lds_load_dwords(Address::new(start, offset), dwords);
        return Some(record.spread(input.slot, &stored));
    }
    // The ring has each dword for all 64 lanes of the wave that wrote it, and then the next.
    const LANES: u32 = 64;
    let descriptor = e.ring_descriptor(Ring::EsGsRead);
    let address = Address::new(e.shl(place, 2), LANES * offset);
    let access = BufferAccess { cache: e.coherent(), ..BufferAccess::new(descriptor, address) };
    let mut stored = Dwords::new();
    for dword in 0..dwords as u32 {
        stored.extend(e.buffer_load(access.plus(LANES * 4 * dword), Size::Dwords(1)));
    }
    Some(record.spread(input.slot, &stored))
}

impl StageAbi for GeometryAbi<'_> {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        match call.intrinsic {
            LoadPrimitiveId => Some(one(selector.e.arg(Arg::GsPrimitiveId))),
            LoadInvocationId => {
                let invocation = arg_field::gs_invocation(selector.e.chip());
                Some(one(selector.e.arg_field(invocation)))
            }
            LoadPerVertexInput => {
                let vertices = selector.shader.info.geometry.input?.vertices();
                self.loaded
                    .read(selector, call, |e, input| load_input(e, self.inputs, input, vertices))
            }
            EmitVertex | EndPrimitive => {
                self.advance_stream(selector, call);
                Some(Dwords::new())
            }
            _ => None,
        }
    }

    fn end_of_block(&mut self, _: &mut Emitter) {
        self.loaded.forget();
    }

    fn changes_carried(&self, instr: &Instr) -> bool {
        matches!(instr.intrinsic(), Some((EmitVertex | EndPrimitive, _)))
    }
}
