//! The geometry shader, which reads the vertices of its primitive from a ring or from LDS, and counts what it emits.
//!
//! Only stream 0 is rasterised and there is no transform feedback, so vertices of other streams go nowhere.

use aco::Operand;
use core_pipeline::executable::gcn::{Arg, Ring};
use nir::Intrinsic::*;
use nir::{AluOp, Instr};

use super::{LoadedSlots, SlotRef};
use crate::abi::{Outputs, Record};
use crate::emit::{Address, BufferAccess, Dwords, Emitter, Size};
use crate::select::{Call, Selector, StageAbi, one};

/// The [`Selector::carried`] variables: the vertices emitted in all, and in the current strip.
const EMITTED: usize = 0;
const IN_STRIP: usize = 1;

/// Where emitted vertices go.
pub trait VertexSink {
    /// Takes this invocation's vertex number `index`, which has `in_strip` vertices before it in its strip.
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
    ) -> crate::select::Selected<Operand> {
        selector.carried = vec![Operand::ZERO; 2];
        selector.run(&mut Self { inputs, sink, loaded: LoadedSlots::default() })?;
        Ok(selector.carried[EMITTED])
    }

    fn emit_vertex(&self, selector: &mut Selector) {
        // The outputs are undefined after this, and what held them may not be visible at the next vertex.
        let (e, outputs) = (&mut *selector.e, &std::mem::take(&mut selector.outputs));
        let (index, in_strip) = (selector.carried[EMITTED], selector.carried[IN_STRIP]);
        let has_room =
            e.alu(AluOp::Ult, &[index, selector.shader.info.geometry.vertices_out.into()]);
        e.when(has_room, |e| self.sink.emit(e, outputs, index, in_strip));
        selector.carried = vec![e.add(index, 1), e.add(in_strip, 1)];
    }
}

/// Where the hardware says that one vertex of the primitive is: a ring offset on GFX8, and later a thread.
fn vertex_place(e: &mut Emitter, vertex: Operand, vertices: u32) -> Operand {
    let place = |e: &mut Emitter, vertex: u32| {
        if e.chip().merges_stages {
            e.field(e.arg(Arg::GsVertexPair(vertex as u8 / 2)), 16 * (vertex % 2), 16)
        } else {
            e.arg(Arg::GsVertexOffset(vertex as u8))
        }
    };
    if let Some(vertex) = vertex.constant() {
        return place(e, vertex.min(vertices - 1));
    }
    (1..vertices).fold(place(e, 0), |chosen, candidate| {
        let (wanted, theirs) =
            (e.alu(AluOp::Ieq, &[vertex, candidate.into()]), place(e, candidate));
        e.select(wanted, theirs, chosen)
    })
}

fn load_input(
    e: &mut Emitter,
    record: &Record,
    input: SlotRef,
    vertices: u32,
) -> Option<[Operand; 4]> {
    let ((offset, dwords), place) =
        (record.place(input.slot)?, vertex_place(e, input.vertex?, vertices));
    if e.chip().merges_stages {
        let start = e.scale_add(place, record.lds_stride(), Operand::ZERO);
        return Some(record.spread(
            input.slot,
            &e.lds_load(Address::new(start, offset), Size::Dwords(dwords), 4),
        ));
    }
    // The ring has each dword for all 64 lanes of the wave that wrote it, and then the next.
    let (descriptor, start) = (e.ring_descriptor(Ring::EsGsRead), e.shl(place, 2));
    let access = BufferAccess {
        cache: e.coherent(),
        ..BufferAccess::new(descriptor, Address::new(start, 64 * offset))
    };
    let stored: Dwords = (0..dwords as u32)
        .map(|dword| e.buffer_load(access.plus(256 * dword), Size::Dwords(1))[0])
        .collect();
    Some(record.spread(input.slot, &stored))
}

impl StageAbi for GeometryAbi<'_> {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        match call.intrinsic {
            LoadPrimitiveId => return Some(one(selector.e.arg(Arg::GsPrimitiveId))),
            LoadInvocationId => {
                return Some(one(selector.e.field(selector.e.arg(Arg::GsInvocationId), 0, 7)));
            }
            LoadPerVertexInput => {
                let vertices = selector.shader.info.geometry.input?.vertices();
                return self
                    .loaded
                    .read(selector, call, |e, input| load_input(e, self.inputs, input, vertices));
            }
            EmitVertex => self.emit_vertex(selector),
            EndPrimitive => {
                selector.carried[IN_STRIP] = Operand::ZERO;
                self.sink.end_strip(selector.e);
            }
            _ => return None,
        }
        Some(Dwords::new())
    }

    fn end_of_block(&mut self, _: &mut Emitter) {
        self.loaded.forget();
    }

    fn changes_carried(&self, instr: &Instr) -> bool {
        matches!(instr.intrinsic(), Some((EmitVertex | EndPrimitive, _)))
    }
}
