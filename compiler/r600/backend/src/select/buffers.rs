//! Reading uniform and storage buffers, through kcache or with fetches; and barriers.

use core_pipeline::executable::r600::{Buffer, Resource};
use nir::{Access, Indices, Intrinsic};
use r600_isa::{AluOp, CfOp, Fetch, FetchKind, Format, IndexMode, Vtx};

use super::Selector;
use super::bindings::{Chosen, index_space};
use super::emit::{Emitter, Selected, Vector, results, vector};
use crate::ir::{Op, Spaces, Src, WAVE_SIZE};

/// A fetch of up to four words from a resource, at a byte offset.
pub fn word_fetch(resource: u8, offset: u16, words: usize) -> Vtx {
    let format = Format::words(words);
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
        self.emit(Op::Fetch(Fetch::Vtx(vtx)), &dsts, &[index]).reads =
            reads | index_space(&[vtx.resource_index]);
        results(dsts)
    }

    pub fn buffer_size(&mut self, resource: Resource, chosen: Chosen) -> Selected<Vector> {
        if !self.chip().has_buffer_size_query {
            return self.lacks("asking for a storage buffer's length");
        }
        let query = Vtx {
            query_size: true,
            resource_index: chosen.index,
            ..word_fetch(self.resource_id(resource, chosen.count)?, 0, 4)
        };
        Ok(self.fetch_buffer(query, Src::UNUSED, 1, Spaces::empty()))
    }
}

/// Whether a load's memory may be written while the shader runs, by this invocation or by another.
pub fn may_change(access: Access) -> bool {
    !access.contains(Access::CAN_REORDER)
}

impl Selector<'_> {
    /// A load from a buffer that has no descriptor.
    pub(super) fn load_unbound(
        &mut self,
        buffer: Buffer,
        indices: &Indices,
        value: nir::Value,
    ) -> Selected<Vector> {
        if buffer == Buffer::ShaderData && self.out.program.config.shader_data.is_empty() {
            self.out.program.config.shader_data = self.shader.constant_data.clone();
        }
        self.load(buffer, (1, IndexMode::None), self.function[value].srcs[0], indices, value)
    }

    pub(super) fn load_bound(&mut self, indices: &Indices, value: nir::Value) -> Selected<Vector> {
        let srcs = &self.function[value].srcs;
        let chosen = self.descriptor_of(indices, srcs[0])?;
        let is_storage = matches!(self.function[value].intrinsic(), Some((Intrinsic::LoadSsbo, _)));
        let buffer = if is_storage && may_change(indices.access) {
            Buffer::Uncached
        } else {
            Buffer::Descriptor
        };
        self.load(buffer(chosen.first), (chosen.count, chosen.index), srcs[1], indices, value)
    }

    /// Through kcache if the address is constant and the buffer can't change, and with a fetch
    /// otherwise.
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
            let cached = (0..words.into())
                .map(|word| self.out.uniform(buffer, constant.wrapping_add(4 * word)));
            if let Some(cached) = cached.collect::<Option<Vec<Src>>>() {
                return Ok(vector(cached));
            }
        }
        // Storage buffers are indexed by word, and the others by vec4.
        let element_bytes = if is_storage { 4 } else { 16 };
        let (stride, index, offset) = self.fetch_address(varying, constant, element_bytes);
        let resource = self.out.resource_id(Resource::Buffer { buffer, stride }, count)?;
        let reads =
            if matches!(buffer, Buffer::Uncached(_)) { Spaces::MEMORY } else { Spaces::empty() };
        let fetch = Vtx { resource_index, ..word_fetch(resource, offset, words.into()) };
        let loaded = self.out.fetch_buffer(fetch, index, self.needed(value), reads);
        // Volatile loads keep their order among themselves, as writes do.
        if indices.access.contains(Access::VOLATILE)
            && let Some(fetch) = self.out.current.last_mut()
        {
            fetch.writes = Spaces::MEMORY;
        }
        Ok(loaded)
    }

    /// Puts a byte address in a fetch's terms, `stride * index + offset`. The stride is an element
    /// where the index then needs no shift, and otherwise a byte.
    fn fetch_address(
        &mut self,
        varying: Option<nir::Src>,
        constant: u32,
        element_bytes: u32,
    ) -> (u32, Src, u16) {
        let (bytes, elements) = match varying {
            Some(varying) => {
                (self.src(varying), self.exact_quotient(varying, element_bytes.ilog2()))
            }
            None => (Src::ZERO, Some(Src::ZERO)),
        };
        match (elements, u16::try_from(constant)) {
            (Some(index), Ok(offset)) => (element_bytes, index, offset),
            (None, Ok(offset)) => (1, bytes, offset),
            // The constant is too large for the instruction's offset field.
            (_, Err(_)) => (1, self.out.add_constant(bytes, constant), 0),
        }
    }

    pub(super) fn storage_size(
        &mut self,
        indices: &Indices,
        element: nir::Src,
    ) -> Selected<Vector> {
        let chosen = self.descriptor_of(indices, element)?;
        self.out.buffer_size(
            Resource::Buffer { buffer: Buffer::Descriptor(chosen.first), stride: 4 },
            chosen,
        )
    }

    pub(super) fn barrier(&mut self, indices: &Indices) {
        let memory = nir::MemoryModes::SSBO | nir::MemoryModes::IMAGE | nir::MemoryModes::GLOBAL;
        // Even with no write to wait for, it keeps the loads on either side in order.
        if indices.modes.intersects(memory) {
            self.out.flow(CfOp::WaitAck, 0, Spaces::MEMORY);
        }
        if indices.execution_scope < nir::Scope::Workgroup {
            return;
        }
        let invocations: u32 = self.out.program.config.workgroup_size.iter().product();
        if self.shader.stage().has_workgroups() && invocations > WAVE_SIZE.into() {
            // No write after the barrier may join one before it.
            self.out.lone_lds_write = None;
            self.out.emit(Op::Alu(AluOp::GroupBarrier), &[], &[]).writes =
                Spaces::LDS | Spaces::LDS_QUEUE | Spaces::MEMORY;
        } else {
            self.out.trace.remark(self.out.origin, || {
                "needs no instruction: all the invocations are in one wave".into()
            });
        }
    }
}
