//! Atomic counters in the global data share (GDS).
//!
//! To NIR a counter is a word of a storage buffer, and fragment and compute shaders treat it so.
//! The stages before the rasteriser have no RATs to write a buffer with. A buffer of counters that
//! one of them changes is therefore kept in GDS during the draw, for all the stages.

use core_pipeline::executable::r600::{Counter, Descriptor};
use core_pipeline::{Binding, BufferRole, Pipeline};
use nir::{Indices, Shader};
use r600_isa::{AluOp, Chip, DsOp, Fetch, Gds, IndexMode};

use super::Selector;
use super::bindings::index_space;
use super::emit::{Selected, Vector, has_component, results, vector};
use super::lds::ATOMICS;
use super::rats::is_atomic;
use crate::ir::{Op, Spaces, Src};

const COUNTER_BYTES: u32 = 4;

/// The counters that a pipeline keeps in GDS, in the order of their words there.
pub fn in_gds(shaders: &[Shader], pipeline: &Pipeline) -> Vec<Counter> {
    let mut counters = Vec::new();
    for buffer in &pipeline.layout.bindings {
        let changes_without_rats =
            |shader: &Shader| shader.stage().is_before_raster() && changes(shader, buffer);
        if buffer.role == BufferRole::AtomicCounters && shaders.iter().any(changes_without_rats) {
            counters.extend(counters_of(buffer));
        }
    }
    counters
}

fn changes(shader: &Shader, buffer: &Binding) -> bool {
    let function = shader.main();
    function.intrinsics_in(&function.body).any(|(_, intrinsic, indices)| {
        is_atomic(intrinsic) && (indices.desc_set, indices.binding) == (buffer.set, buffer.binding)
    })
}

fn counters_of(binding: &Binding) -> Vec<Counter> {
    let mut offsets = Vec::new();
    for member in &binding.buffer.members {
        // One past the limit is enough to have the shader refused.
        let elements = (0..member.array_length.unwrap_or(1)).take(Chip::COUNTERS + 1);
        offsets.extend(elements.map(|element| member.offset + COUNTER_BYTES * element));
    }
    offsets.sort_unstable();
    offsets.dedup();
    let buffer = Descriptor { set: binding.set, binding: binding.binding, element: 0 };
    offsets.into_iter().map(|offset| Counter { buffer, offset }).collect()
}

fn is_in_buffer(counter: &Counter, indices: &Indices) -> bool {
    (counter.buffer.set, counter.buffer.binding) == (indices.desc_set, indices.binding)
}

impl Selector<'_> {
    pub(super) fn is_in_gds(&self, indices: &Indices) -> bool {
        self.links.counters.iter().any(|counter| is_in_buffer(counter, indices))
    }

    pub(super) fn load_counters(
        &mut self,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        let offset = self.function[value].srcs[1];
        let mut loaded = Vector::default();
        for (word, channel) in loaded.iter_mut().enumerate() {
            if has_component(self.needed(value), word) {
                let indices = indices.advanced_by(COUNTER_BYTES * word as u32);
                *channel = self.access_counter(DsOp::ReadRet, &indices, offset, &[])?;
            }
        }
        Ok(loaded)
    }

    pub(super) fn counter_atomic(
        &mut self,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        let srcs = &self.function[value].srcs;
        let data: Vec<Src> = srcs[2..].iter().map(|&src| self.src(src)).collect();
        let op = self.atomic_opcode(ATOMICS, indices.atomic_op, data.len(), value)?;
        Ok(vector([self.access_counter(op, indices, srcs[1], &data)?]))
    }

    /// The word of GDS that an access's constant part names, and the index to add to it, if any.
    fn locate_counter(&mut self, indices: &Indices, offset: nir::Src) -> (u32, Option<Src>) {
        let counters = &self.links.counters;
        let (varying, constant) = self.split_offset(offset, indices.base);
        let is_reached =
            |counter: &Counter| is_in_buffer(counter, indices) && counter.offset <= constant;
        let first = counters.iter().rposition(is_reached).unwrap_or(0) as u32;
        // An array's counters are neighbours in GDS too. An index out of bounds is undefined, but
        // stays among them.
        let highest = counters.len() as u32 - 1 - first;
        let index = varying.map(|varying| {
            let index = self.quotient(varying, COUNTER_BYTES.ilog2());
            self.out.alu(AluOp::MinUint, &[index, Src::int(highest)])
        });
        (first, index)
    }

    fn access_counter(
        &mut self,
        op: DsOp,
        indices: &Indices,
        offset: nir::Src,
        data: &[Src],
    ) -> Selected<Src> {
        if self.links.counters.len() > Chip::COUNTERS {
            let limit = Chip::COUNTERS;
            return self.out.lacks(format_args!(
                "more than {limit} atomic counters in the stages before the fragment shader"
            ));
        }
        self.out.program.config.counters.clone_from(&self.links.counters);
        let (first, index) = self.locate_counter(indices, offset);

        let mut gds = Gds { op, ..Gds::default() };
        // The address, then the data.
        let mut operand = [Src::ZERO; 3];
        operand[1..=data.len()].copy_from_slice(data);
        // Some chips name a counter by its number in the instruction, and the rest by its address.
        if self.out.chip().numbered_counters {
            gds.alloc_consume = true;
            gds.uav = first as u8;
            if let Some(index) = index {
                gds.uav_index = IndexMode::Index0;
                self.out.set_index(gds.uav_index, index);
            }
        } else {
            let start = Src::int(COUNTER_BYTES * first);
            operand[0] = self.out.multiply_add(index.unwrap_or(Src::ZERO), COUNTER_BYTES, start);
        }
        let dsts = self.out.fetch_results(op.returns().into());
        let instr = self.out.emit(Op::Fetch(Fetch::Gds(gds)), &dsts, &operand);
        instr.reads = index_space(&[gds.uav_index]);
        instr.writes = Spaces::MEMORY;
        Ok(results(dsts)[0])
    }
}
