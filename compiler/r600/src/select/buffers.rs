//! Uniform and storage buffers: kcache reads, buffer fetches, and writes and atomics through RATs.

use base::Stage;
use base::executable::r600::{self, Buffer, Resource};
use nir::{Access, AtomicOp, Indices, Intrinsic};
use r600_isa::{
    AluOp, CfOp, Chan, DataFormat, Fetch, FetchKind, Format, IndexMode, MemoryWrite, Rat, RatOp, Special, Vtx,
};

use super::Selector;
use super::bindings::{Chosen, index_space};
use super::emit::{Emitter, Selected, Vector, results, vector};
use crate::ir::{Op, Spaces, Src, Value};

/// Each atomic without and with a result.
const ATOMICS: &[(AtomicOp, RatOp, RatOp)] = &[
    (AtomicOp::Iadd, RatOp::Add, RatOp::AddRtn),
    (AtomicOp::Imin, RatOp::MinInt, RatOp::MinIntRtn),
    (AtomicOp::Umin, RatOp::MinUint, RatOp::MinUintRtn),
    (AtomicOp::Imax, RatOp::MaxInt, RatOp::MaxIntRtn),
    (AtomicOp::Umax, RatOp::MaxUint, RatOp::MaxUintRtn),
    (AtomicOp::Iand, RatOp::And, RatOp::AndRtn),
    (AtomicOp::Ior, RatOp::Or, RatOp::OrRtn),
    (AtomicOp::Ixor, RatOp::Xor, RatOp::XorRtn),
    (AtomicOp::Xchg, RatOp::XchgRtn, RatOp::XchgRtn),
    (AtomicOp::Cmpxchg, RatOp::CmpxchgInt, RatOp::CmpxchgIntRtn),
];

/// A RAT, and the element of it to work on.
#[derive(Clone, Copy)]
pub struct RatTarget {
    pub id: u8,
    pub id_index: IndexMode,
    pub coordinates: Vector,
}

/// A fetch of up to four words from a resource, at a byte offset.
pub fn word_fetch(resource: u8, offset: u16, words: usize) -> Vtx {
    let format = Format { data: DataFormat::WORDS[words - 1], number: 1, ..Format::default() };
    let mega_fetch_count = 4 * words as u8 - 1;
    Vtx {
        kind: FetchKind::NoIndexOffset,
        resource,
        offset,
        format,
        mega_fetch_count,
        mega_fetch: true,
        ..Vtx::default()
    }
}

impl Emitter {
    /// Emits a buffer fetch of the components in `mask`.
    pub fn fetch_buffer(&mut self, vtx: Vtx, index: Src, mask: u8, reads: Spaces) -> Vector {
        let dsts = self.fetch_results(mask);
        self.emit(Op::Fetch(Fetch::Vtx(vtx)), &dsts, &[index]).reads = reads | index_space(&[vtx.resource_index]);
        results(dsts)
    }

    pub fn buffer_size(&mut self, resource: Resource, chosen: Chosen) -> Selected<Vector> {
        if !self.chip().info().evergreen {
            return self.lacks("asking for a storage buffer's length");
        }
        let query = Vtx {
            query_size: true,
            resource_index: chosen.index,
            ..word_fetch(self.resource_id(resource, chosen.count)?, 0, 4)
        };
        Ok(self.fetch_buffer(query, Src::UNUSED, 1, Spaces::empty()))
    }

    pub fn write_rat(&mut self, op: RatOp, target: RatTarget, data: Vector) {
        let cf_op = if op == RatOp::StoreRaw { CfOp::MemRatNocache } else { CfOp::MemRat };
        let write = MemoryWrite { op: cf_op, indexed: true, acknowledge: true, ..MemoryWrite::default() };
        let rat = Rat { op, id: target.id, id_index: target.id_index, write };
        let instr = self.emit(Op::Rat(rat), &[], [data, target.coordinates].as_flattened());
        (instr.reads, instr.writes) = (index_space(&[target.id_index]), Spaces::MEMORY);
    }
}

/// What a load must stay in order with.
pub fn memory_space(access: Access) -> Spaces {
    if access.contains(Access::CAN_REORDER) { Spaces::empty() } else { Spaces::MEMORY }
}

impl Selector<'_> {
    /// A load from a buffer that has no descriptor.
    pub(super) fn load_unbound(&mut self, buffer: Buffer, indices: &Indices, value: nir::Value) -> Selected<Vector> {
        if buffer == Buffer::ShaderData && self.out.program.config.shader_data.is_empty() {
            self.out.program.config.shader_data = self.shader.constant_data.clone();
        }
        self.load(buffer, (1, IndexMode::None), self.function[value].srcs[0], indices, value)
    }

    pub(super) fn load_bound(&mut self, indices: &Indices, value: nir::Value) -> Selected<Vector> {
        let srcs = &self.function[value].srcs;
        let chosen = self.descriptor_of(indices, srcs[0])?;
        self.load(Buffer::Descriptor(chosen.first), (chosen.count, chosen.index), srcs[1], indices, value)
    }

    fn load(
        &mut self,
        buffer: Buffer,
        (count, resource_index): (u32, IndexMode),
        offset: nir::Src,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        let is_storage = matches!(self.function[value].intrinsic(), Some((Intrinsic::LoadSsbo, _)));
        let (varying, constant) = self.split_offset(offset, indices.base);
        let words = self.function[value].shape.components;
        if varying.is_none() && !is_storage && resource_index == IndexMode::None {
            let cached = (0..words.into()).map(|word| self.out.uniform(buffer, constant.wrapping_add(4 * word)));
            if let Some(cached) = cached.collect::<Option<Vec<Src>>>() {
                return Ok(vector(cached));
            }
        }
        // Storage buffers are indexed by word and the others by vec4, unless that would take a shift.
        let shift = if is_storage { 2 } else { 4 };
        let by_element = varying.map_or(Some(Src::ZERO), |varying| self.exact_quotient(varying, shift));
        let (stride, index, offset) = match (by_element, u16::try_from(constant)) {
            (Some(index), Ok(offset)) => (1 << shift, index, offset),
            (_, fits) => {
                let bytes = varying.map_or(Src::ZERO, |varying| self.src(varying));
                (1, self.out.add_constant(bytes, if fits.is_ok() { 0 } else { constant }), fits.unwrap_or(0))
            }
        };
        let resource = self.out.resource_id(Resource::Buffer { buffer, stride }, count)?;
        let reads = if is_storage { memory_space(indices.access) } else { Spaces::empty() };
        let fetch = Vtx { resource_index, ..word_fetch(resource, offset, words.into()) };
        Ok(self.out.fetch_buffer(fetch, index, self.needed(value), reads))
    }

    pub(super) fn storage_size(&mut self, indices: &Indices, element: nir::Src) -> Selected<Vector> {
        let chosen = self.descriptor_of(indices, element)?;
        self.out.buffer_size(Resource::Buffer { buffer: Buffer::Descriptor(chosen.first), stride: 4 }, chosen)
    }

    pub(super) fn storage_target(
        &mut self,
        indices: &Indices,
        element: nir::Src,
        offset: nir::Src,
    ) -> Selected<RatTarget> {
        let chosen = self.descriptor_of(indices, element)?;
        let id = self.out.rat_id(r600::Rat::Buffer(chosen.first), chosen.count)?;
        let (varying, constant) = self.split_offset(offset, indices.base);
        let words = varying.map_or(Src::ZERO, |varying| self.quotient(varying, 2));
        let word = self.out.add_constant(words, (constant as i32 >> 2) as u32);
        Ok(RatTarget { id, id_index: chosen.index, coordinates: vector([word]) })
    }

    /// `operands` are the data, after the value to compare with if there is one.
    pub(super) fn atomic(
        &mut self,
        target: RatTarget,
        op: AtomicOp,
        operands: &[nir::Src],
        value: nir::Value,
    ) -> Selected<Vector> {
        let op = if operands.len() == 2 { AtomicOp::Cmpxchg } else { op };
        let Some(&(_, silent, returning)) = ATOMICS.iter().find(|row| row.0 == op) else {
            return self.out.lacks("floating-point atomics");
        };
        let is_used = self.needed(value) != 0;
        let op = if is_used { returning } else { silent };
        let mut data = vector([self.src(operands[operands.len() - 1])]);
        if let [compare, _] = operands {
            data[self.out.chip().info().compare_channel as usize] = self.src(*compare);
        }
        if op.returns() {
            data[1] = self.return_address;
        }
        self.out.write_rat(op, target, data);
        if !is_used {
            return Ok(Vector::default());
        }
        let resource = self.out.resource_id(Resource::Buffer { buffer: Buffer::RatReturn, stride: 4 }, 1)?;
        Ok(self.out.fetch_buffer(word_fetch(resource, 0, 1), self.return_address, 1, Spaces::MEMORY))
    }

    /// An atomic's old value comes back through a buffer with a word for every lane that can be running.
    pub(super) fn prepare_atomics(&mut self) {
        let mut returns = false;
        self.function.for_each_instr(|value, instr| {
            use Intrinsic::{ImageAtomic, ImageAtomicSwap, SsboAtomic, SsboAtomicSwap};
            if let Some((SsboAtomic | SsboAtomicSwap | ImageAtomic | ImageAtomicSwap, indices)) = instr.intrinsic() {
                returns |= self.needed(value) != 0 || indices.atomic_op == AtomicOp::Xchg;
            }
        });
        if !returns || !self.out.chip().info().evergreen {
            return;
        }
        self.out.because("the lane's place in the buffer to which atomics return");
        let lane = self.out.program.regs.add(Some(Chan::X));
        self.out.emit(Op::LaneId, &[Some(lane)], &[]);
        let [engine, wave] = [Special::ShaderEngineId, Special::WaveId].map(|id| Src::from(Value::Special(id)));
        let wave = self.out.multiply_add(engine, 256, wave);
        self.return_address = self.out.multiply_add(wave, 64, lane.into());
    }

    pub(super) fn barrier(&mut self, indices: &Indices) {
        let memory = nir::MemoryModes::SSBO | nir::MemoryModes::IMAGE | nir::MemoryModes::GLOBAL;
        if indices.modes.intersects(memory) && self.shader.info.writes_memory {
            self.out.flow(CfOp::WaitAck, 0, Spaces::MEMORY);
        }
        if indices.execution_scope < nir::Scope::Workgroup {
            return;
        }
        if self.shader.stage() == Stage::Compute && self.out.program.config.workgroup_size.iter().product::<u32>() > 64
        {
            self.out.lone_lds_write = None;
            self.out.emit(Op::Alu(AluOp::GroupBarrier), &[], &[]).writes =
                Spaces::LDS | Spaces::LDS_QUEUE | Spaces::MEMORY;
        } else {
            self.out
                .trace
                .remark(self.out.origin, || "needs no instruction: all the invocations are in one wave".into());
        }
    }
}
