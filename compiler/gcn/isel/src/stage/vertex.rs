//! The vertex shader, which fetches its own attributes: the hardware gives it only an index.

use aco::Operand;
use core_pipeline::executable::gcn::{Arg, AttributePlace};
use core_pipeline::{Pipeline, ScalarKind, Slot};
use nir::Intrinsic::*;
use nir::Shader;

use super::components;
use crate::abi::Outputs;
use crate::emit::{Address, BufferAccess, Dwords, Emitter, Size};
use crate::select::{Call, Selector, StageAbi, one};

pub struct VertexAbi {
    attributes: Outputs,
}

impl VertexAbi {
    /// Fetches every attribute at once, so that the loads overlap.
    pub fn new(e: &mut Emitter, shader: &Shader, pipeline: &Pipeline) -> Self {
        e.because("vertex fetch");
        let mut attributes = Outputs::default();
        let mut buffer = None;
        for attribute in &pipeline.attributes {
            let slot = Slot::Attribute(attribute.location);
            let Some(read) = shader.info.inputs_read.get(&slot) else { continue };
            // What the format lacks reads as (0, 0, 0, 1).
            let one =
                if attribute.kind == ScalarKind::Float { Operand::f32(1.0) } else { 1.into() };
            attributes.set(slot, 3, one);
            let present = read & ((1 << attribute.components) - 1);
            if present == 0 {
                continue;
            }
            e.config().attributes.push(AttributePlace {
                location: attribute.location.into(),
                buffer: 0,
                offset: attribute.offset,
                components: attribute.components.into(),
            });

            // One load covers all from the first component that is read to the last.
            let first = present.trailing_zeros() as usize;
            let last = present.ilog2() as usize;
            let record = *buffer.get_or_insert_with(|| vertex_record(e));
            let access = record.plus(attribute.offset + 4 * first as u32);
            let loaded = e.buffer_load(access, Size::Dwords(last + 1 - first));
            for (value, component) in loaded.into_iter().zip(first..) {
                attributes.set(slot, component, value);
            }
        }
        Self { attributes }
    }
}

fn vertex_index(e: &mut Emitter) -> Operand {
    e.add(e.arg(Arg::BaseVertex), e.arg(Arg::VertexId))
}

/// This lane's vertex in the one vertex buffer, which holds all attributes interleaved.
fn vertex_record(e: &mut Emitter) -> BufferAccess {
    let table = e.pointer(e.arg(Arg::VertexBuffers));
    let descriptor = e.scalar_load(table, Address::fixed(0), 4).into();
    BufferAccess {
        index: Some(vertex_index(e)),
        ..BufferAccess::new(descriptor, Address::fixed(0))
    }
}

impl StageAbi for VertexAbi {
    fn intrinsic(&mut self, selector: &mut Selector, call: Call) -> Option<Dwords> {
        let e = &mut *selector.e;
        Some(one(match call.intrinsic {
            LoadInput => return Some(components(call, self.attributes.get(call.indices.slot?))),
            LoadVertexId => vertex_index(e),
            LoadInstanceId => e.arg(Arg::InstanceId),
            LoadBaseVertex => e.arg(Arg::BaseVertex),
            LoadBaseInstance => e.arg(Arg::StartInstance),
            LoadDrawId => e.arg(Arg::DrawId),
            _ => return None,
        }))
    }
}
