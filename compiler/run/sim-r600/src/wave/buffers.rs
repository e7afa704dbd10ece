//! Reading buffers: through kcache, with vertex fetches, and from scratch.

use std::borrow::Cow;

use core_pipeline::executable::r600::{Bound, Buffer, Descriptor, DriverValue, Resource};
use r600_isa::{CfOp, Chan, FetchKind, IndexMode, Kcache, ScratchRead, Vtx};
use sim::{Access, AccessKind, Context, Resources, Result, Space, Storage, mask, simd};

use super::rats::nth;
use super::{Environment, Wave};
use crate::lanes::{LANES, Lanes, Word};
use crate::memory::read_word;

/// What a chip that does not fill them in leaves in the channels that a texel buffer's format
/// lacks.
const JUNK: u32 = 0x5a5a_5a5a;

pub fn resolve(resources: &Resources, descriptor: &Descriptor, element: u32) -> sim::Descriptor {
    resources.descriptor(descriptor.set, descriptor.binding, descriptor.element + element)
}

/// A fetch's four components, from what each lane reads.
pub fn gather_lanes(lanes: u64, mut read: impl FnMut(usize) -> [Word; 4]) -> [Lanes; 4] {
    let mut result = [Lanes::POISON; 4];
    for lane in mask::lanes(lanes) {
        for (component, word) in result.iter_mut().zip(read(lane)) {
            component.set(lane, word);
        }
    }
    result
}

/// Tells the context of an access to the words that `channels` names, counted from each lane's
/// offset into memory of `size` bytes.
pub fn report_words(access: Access, channels: u8, size: usize, context: &mut Context) {
    if !context.is_observed() || channels == 0 {
        return;
    }
    let mut report = |first: u32, words: u32, must_be_whole: bool| {
        let offsets = &access.offsets.map(|offset| offset.saturating_add(4 * first));
        let room = (size as u32).saturating_add(1).saturating_sub(4 * words);
        let lanes = simd::mask_where(offsets, access.lanes, move |offset| offset < room);
        let is_reported = lanes == access.lanes || !must_be_whole;
        if is_reported {
            context.note_miss(access.lanes & !lanes);
            context.note_access(Access { lanes, offsets, bytes: 4 * words, ..access });
        }
        is_reported
    };
    // The words go as one if they lie together and are all in range, and else one by one.
    let first = channels.trailing_zeros();
    let lie_together = (channels >> first).wrapping_add(1).is_power_of_two();
    if !(lie_together && report(first, channels.count_ones(), true)) {
        for chan in Chan::in_mask(channels) {
            report(chan as u32, 1, false);
        }
    }
}

/// Tells a profile of an access to one vec4 of each lane's scratch. On the chip, the lanes' vec4s
/// are interleaved.
pub fn report_scratch(
    kind: AccessKind,
    lanes: u64,
    row: impl Fn(usize) -> u32,
    context: &mut Context,
) {
    if context.meter.is_some() {
        let place = |lane| row(lane).wrapping_mul(LANES as u32).wrapping_add(lane as u32);
        let offsets = &std::array::from_fn(|lane| place(lane).wrapping_mul(16));
        context.note_access(Access { space: Space::Other, kind, lanes, offsets, bytes: 16 });
    }
}

impl Wave<'_> {
    /// What an index mode adds to an id.
    pub(super) fn index_register(&self, mode: IndexMode) -> Result<u32> {
        match mode {
            IndexMode::None => Ok(0),
            _ => self.index_registers[usize::from(mode == IndexMode::Index1)]
                .ok_or_else(|| self.error("an index register is used before a clause has set it")),
        }
    }

    /// What an id stands for, after its index register is added; and which element of that.
    pub(super) fn bound<T: Copy>(
        &self,
        table: &[Bound<T>],
        what: &str,
        id: u8,
        mode: IndexMode,
    ) -> Result<(T, u32)> {
        let added = self.index_register(mode)?;
        let (to, element) = Bound::find(table, id.into())
            .ok_or_else(|| self.error(format!("{what} {id} is not bound")))?;
        // An index past the array's end is the shader's doing, and finds an unbound descriptor.
        Ok((*to, element.saturating_add(added).min(u16::MAX.into())))
    }

    fn driver_value(value: DriverValue, env: &Environment) -> u32 {
        let resources = &env.context.resources;
        let texture = |descriptor| &resources.textures[resolve(resources, &descriptor, 0).texture];
        match value {
            DriverValue::Constant(bits) => bits,
            DriverValue::BaseVertex => env.draw.base_vertex,
            DriverValue::BaseInstance | DriverValue::DrawId => 0,
            DriverValue::ViewIndex => env.draw.view_index,
            DriverValue::NumWorkgroups(axis) => env.draw.workgroups[usize::from(axis.min(2))],
            DriverValue::PatchVertices => env.draw.patch_vertices,
            DriverValue::TexelCount(texels) => texture(texels).size(0)[0],
            DriverValue::ChannelMask(texels, channel)
                if channel < texture(texels).format.channels =>
            {
                u32::MAX
            }
            DriverValue::MissingAlpha(texels) if texture(texels).format.channels < 4 => {
                texture(texels).format.one()
            }
            DriverValue::ChannelMask(..) | DriverValue::MissingAlpha(_) => 0,
            DriverValue::CubeCount(cubes) => texture(cubes).api_size(0)[2],
            DriverValue::IsAdjacencyStrip => env.draw.is_adjacency_strip.into(),
            DriverValue::SamplePosition { .. } => 0.5f32.to_bits(),
        }
    }

    fn bytes<'b>(
        &'b self,
        buffer: Buffer,
        element: u32,
        env: &'b Environment,
    ) -> Result<Cow<'b, [u8]>> {
        let resources = &env.context.resources;
        let config = &self.running.config;
        Ok(match buffer {
            Buffer::Descriptor(descriptor) | Buffer::Uncached(descriptor) => {
                resources.buffers[resolve(resources, &descriptor, element).buffer][..].into()
            }
            Buffer::PushConstants => resources.push_constants[..].into(),
            Buffer::ShaderData => config.shader_data[..].into(),
            Buffer::Vertices => resources.vertex_buffer[..].into(),
            Buffer::Driver => config
                .driver_constants
                .iter()
                .flat_map(|&value| Self::driver_value(value, env).to_le_bytes())
                .collect(),
            Buffer::InputRing => return Err(self.error(format!("{buffer:?} cannot be read so"))),
        })
    }

    pub(super) fn read_constant(
        &self,
        window: &Kcache,
        index: u8,
        chan: Chan,
        env: &Environment,
    ) -> Result<u32> {
        let buffers = &self.running.config.constant_buffers;
        let (buffer, element) =
            self.bound(buffers, "constant buffer", window.buffer, window.buffer_index)?;
        let word = (window.range().start as usize + usize::from(index)) * 4 + chan as usize;
        Ok(read_word(&self.bytes(buffer, element, env)?, word * 4))
    }

    /// `clause` is the kind of clause that the fetch is in, which decides the cache that it goes
    /// through.
    pub(super) fn fetch_buffer(
        &mut self,
        vtx: &Vtx,
        clause: CfOp,
        lanes: u64,
        env: &mut Environment,
    ) -> Result<()> {
        if vtx.src_relative || vtx.dst_relative || vtx.kind == FetchKind::Instance {
            return Err(self.error("relative and per-instance fetches are not emulated"));
        }
        // A fetch of constants alone is how a shader finds its helper lanes.
        let reads_memory = vtx.dst_swizzle.iter().any(|select| select.chan().is_some());
        let result = if reads_memory {
            self.read_resource(vtx, clause, lanes, env)?
        } else {
            [Lanes::POISON; 4]
        };
        self.deliver(vtx.dst_gpr, vtx.dst_swizzle, &result, lanes)
    }

    fn read_resource(
        &self,
        vtx: &Vtx,
        clause: CfOp,
        lanes: u64,
        env: &mut Environment,
    ) -> Result<[Lanes; 4]> {
        let table = &self.running.config.resources;
        let (resource, element) =
            self.bound(table, "resource", vtx.resource, vtx.resource_index)?;
        let index = if vtx.query_size {
            Lanes::splat(0)
        } else {
            *self.read(vtx.src_gpr.into(), vtx.src_chan)?
        };
        self.require(index.taint, lanes, "a fetch's address", env.context)?;
        let (buffer, stride) = match resource {
            Resource::Buffer { buffer, stride } => (buffer, if vtx.no_stride { 1 } else { stride }),
            Resource::Image(first) => {
                return self.read_texel_buffer(
                    vtx,
                    nth(first, element),
                    &index,
                    lanes,
                    env.context,
                );
            }
            Resource::Returned(rat) => return self.read_returned(rat, element, &index, lanes),
        };
        let mut offsets = [0; LANES];
        let constant = u32::from(vtx.offset);
        let offset = move |index: u32, _, _| index.wrapping_mul(stride).wrapping_add(constant);
        simd::map(&index.bits, &index.bits, &index.bits, &mut offsets, lanes, offset);
        if buffer == Buffer::InputRing {
            return Ok(gather_lanes(lanes, |lane| {
                std::array::from_fn(|word| env.input_ring.read(offsets[lane] as usize / 4 + word))
            }));
        }

        let bytes = self.bytes(buffer, element, env)?;
        if vtx.query_size {
            return Ok([bytes.len() as u32, 0, 0, 0].map(Lanes::splat));
        }
        let mut space = Space::Other;
        if let Buffer::Descriptor(first) | Buffer::Uncached(first) = buffer {
            let bound = resolve(&env.context.resources, &first, element);
            space = Space::Stored(Storage::Buffer(bound.buffer as u32));
            // Only an uncached buffer, read in a texture clause, sees what RATs wrote.
            let is_cached =
                buffer == Buffer::Descriptor(first) || !matches!(clause, CfOp::Tex | CfOp::TexAck);
            self.check_read(nth(first, element), is_cached)?;
        }
        let words = if vtx.format.from_resource { Some(4) } else { vtx.format.data.words() };
        let Some(words) = words else {
            return Err(self.error("only buffer formats of 32-bit components are emulated"));
        };

        // Only the words that the instruction keeps are read. Past the end, they are zero.
        let kept = vtx.dst_swizzle.iter().filter_map(|select| select.chan());
        let channels = kept.fold(0, |mask, chan| mask | chan.bit()) & ((1 << words) - 1);
        let mut result = [Lanes::splat(0); 4];
        for word in mask::lanes(channels.into()) {
            let from_word = bytes.get(4 * word..).unwrap_or_default();
            simd::gather(from_word, &offsets, lanes, &mut result[word].bits);
        }
        let access = Access { space, kind: AccessKind::Load, lanes, offsets: &offsets, bytes: 4 };
        report_words(access, channels, bytes.len(), env.context);
        Ok(result)
    }

    fn read_texel_buffer(
        &self,
        vtx: &Vtx,
        descriptor: Descriptor,
        index: &Lanes,
        lanes: u64,
        context: &mut Context,
    ) -> Result<[Lanes; 4]> {
        let bound = resolve(&context.resources, &descriptor, 0).texture;
        if !vtx.query_size {
            context.note_texels(bound, AccessKind::Load, lanes, |lane| {
                ([index.bits[lane] as i32, 0, 0], 0)
            });
        }
        let texture = &context.resources.textures[bound];
        if vtx.query_size {
            return Ok([texture.size(0)[0], 0, 0, 0].map(Lanes::splat));
        }
        self.check_read(descriptor, true)?;
        let mut result = gather_lanes(lanes, |lane| {
            texture.fetch([index.bits[lane] as i32, 0, 0], 0).map(Word::Known)
        });
        if !self.shader.chip.fills_texel_buffer_channels {
            result[texture.format.channels.into()..].fill(Lanes::splat(JUNK));
        }
        Ok(result)
    }

    /// The place in `scratch` of the first word of one of a lane's vec4s; past the end if it has no
    /// such vec4.
    pub(super) fn scratch_word(&self, lane: usize, vec4: u32) -> usize {
        let size = self.shader.config.scratch_vec4s;
        if vec4 < size { (lane * size as usize + vec4 as usize) * 4 } else { self.scratch.words() }
    }

    pub(super) fn read_scratch(
        &mut self,
        read: &ScratchRead,
        lanes: u64,
        context: &mut Context,
    ) -> Result<()> {
        if self.scratch_is_unacknowledged {
            return Err(self.error("scratch is read before WAIT_ACK has seen its writes through"));
        }
        let index = if read.indexed {
            *self.read(read.src_gpr.into(), read.src_chan)?
        } else {
            Lanes::splat(0)
        };
        self.require(index.taint, lanes, "a scratch address", context)?;
        let row =
            |lane: usize| u32::from(read.array_base) + index.bits[lane].min(read.array_size.into());
        report_scratch(AccessKind::Load, lanes, row, context);
        let result = gather_lanes(lanes, |lane| {
            let first = self.scratch_word(lane, row(lane));
            std::array::from_fn(|word| self.scratch.read(first + word))
        });
        self.deliver(read.dst_gpr, read.dst_swizzle, &result, lanes)
    }
}
