//! The geometry shader, which reads the vertices of its primitive from a ring or from LDS, and
//! counts what it emits.
//!
//! Only stream 0 is rasterised and there is no transform feedback, so vertices of other streams go
//! nowhere.

use aco::Operand;
use core_pipeline::executable::gcn::{Arg, Ring};
use nir::Intrinsic::*;
use nir::{AluOp, Instr};

use super::{LoadedSlots, SlotRef};
use crate::abi::{Outputs, Record};
use crate::emit::{Address, BufferAccess, Dwords, Emitter, Size, arg_field};
use crate::select::{Call, Selected, Selector, StageAbi, one};

/// The [`Selector::carried`] variables: the vertices emitted in all, and in the current strip.
const EMITTED: usize = 0;
const IN_STRIP: usize = 1;

/// Where emitted vertices go.
pub trait VertexSink {
    /// Takes this invocation's vertex number `index`, which has `in_strip` vertices before it in
    /// its strip.
    fn emit(&self, e: &mut Emitter, outputs: &Outputs, index: Operand, in_strip: Operand);

    fn end_strip(&self, _: &mut Emitter) {}
}

pub struct GeometryAbi<'a> {
    inputs: &'a Record,
    sink: &'a dyn VertexSink,
    loaded: LoadedSlots,
}

impl<'a> GeometryAbi<'a> {
    /// Selects a geometry shader, and returns how many vertices each invocation has tried to emit.
    pub fn run(
        selector: &mut Selector,
        inputs: &'a Record,
        sink: &'a dyn VertexSink,
    ) -> Selected<Operand> {
        selector.carried = vec![Operand::ZERO; 2];
        selector.run(&mut Self { inputs, sink, loaded: LoadedSlots::default() })?;
        Ok(selector.carried[EMITTED])
    }

    fn emit_vertex(&self, selector: &mut Selector) {
        // The outputs are undefined after this, and what held them may not be visible at the next
        // vertex.
        let outputs = std::mem::take(&mut selector.outputs);
        let index = selector.carried[EMITTED];
        let in_strip = selector.carried[IN_STRIP];
        let e = &mut *selector.e;
        // Vertices beyond `max_vertices` are dropped, lest they overwrite another invocation's.
        let max_vertices = selector.shader.info.geometry.vertices_out;
        let has_room = e.alu(AluOp::Ult, &[index, max_vertices.into()]);
        e.when(has_room, |e| self.sink.emit(e, &outputs, index, in_strip));
        selector.carried = vec![e.add(index, 1), e.add(in_strip, 1)];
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
            EmitVertex => {
                self.emit_vertex(selector);
                Some(Dwords::new())
            }
            EndPrimitive => {
                selector.carried[IN_STRIP] = Operand::ZERO;
                self.sink.end_strip(selector.e);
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
