//! The driver's job: lays out code, descriptor sets, push constants and ring descriptors in memory.

use core_pipeline::executable::gcn::{Arg, BindingPlace, Ring};
use core_pipeline::{DescriptorKind, ImageDim, ImageType, Pipeline};
use gcn_isa::descriptor::{Bits, BufferFormat, Number, buffer, image};
use gcn_isa::{Chip, Dim};
use sim::{Resources, TEXEL_BYTES, Texture};

use crate::memory::{Memory, Private, Region};
use crate::program::Program;

/// A sampler's state stays in `sim`, so its descriptor holds only its index and this mark.
pub const SAMPLER_MARK: u32 = 0x5a3b_1e00;

const MAX_SETS: usize = 32;
const PUSH_CONSTANT_BYTES: usize = 256;

/// The standard patterns of 1, 2, 4 and 8 samples, in sixteenths of a pixel.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [u8; 30] = [
    8, 8,
    12, 12, 4, 4,
    6, 2, 14, 6, 2, 10, 10, 14,
    9, 5, 7, 11, 13, 9, 5, 3, 3, 13, 1, 7, 11, 15, 15, 1,
];

/// Where the tables are, as 32-bit addresses.
#[derive(Clone, Default)]
pub struct Tables {
    rings: u32,
    sets: [u32; MAX_SETS],
    set_table: u32,
    push_constants: u32,
    vertex_buffers: u32,
    feedback_buffers: u32,
    pub num_workgroups: u32,
}

/// Appends tables to the driver's memory.
struct Builder<'a> {
    memory: &'a mut Memory,
    resources: &'a Resources,
    pipeline: &'a Pipeline,
    chip: &'static Chip,
}

impl Tables {
    pub fn build(
        programs: &[Program],
        pipeline: &Pipeline,
        dynamic_buffers: &[BindingPlace],
        resources: &Resources,
        memory: &mut Memory,
    ) -> Tables {
        memory.driver.clear();
        for program in programs {
            memory.driver.resize(program.address as usize, 0);
            memory.driver.extend(&program.executable.code);
        }
        let mut builder = Builder { memory, resources, pipeline, chip: programs[0].chip };
        let mut places: Vec<_> =
            programs.iter().flat_map(|program| &program.config.bindings).collect();
        places.sort_by_key(|place| (place.set, place.binding));
        places.dedup();
        let sets = std::array::from_fn(|set| {
            builder.set(places.iter().copied().filter(|it| it.set as usize == set))
        });
        let values = &resources.push_constants;
        let push_constants = builder.reserve(values.len().max(PUSH_CONSTANT_BYTES));
        builder.memory.driver[push_constants as usize..][..values.len()].copy_from_slice(values);
        builder.put_descriptors(push_constants, dynamic_buffers.iter());
        Tables {
            rings: builder.rings(),
            sets,
            set_table: builder.table(&sets),
            push_constants,
            vertex_buffers: builder.vertex_buffers(programs),
            feedback_buffers: builder.feedback_buffers(),
            num_workgroups: builder.reserve(16),
        }
    }

    /// The value of a user SGPR that is the same for every wave of a draw.
    pub fn argument(&self, arg: Arg, memory: &Memory) -> Option<[u32; 2]> {
        let low = match arg {
            Arg::RingTable => self.rings,
            Arg::NumWorkgroupsAddress => self.num_workgroups,
            Arg::DescriptorSet(set) => *self.sets.get(usize::from(set))?,
            Arg::DescriptorSetTable => self.set_table,
            Arg::PushConstants => self.push_constants,
            Arg::VertexBuffers => self.vertex_buffers,
            Arg::FeedbackBuffers => self.feedback_buffers,
            Arg::FeedbackCounters => {
                let address = memory.address_of(Region::Private(Private::FeedbackCounters));
                return Some([address as u32, (address >> 32) as u32]);
            }
            Arg::InlinePushConstant(dword) => {
                read(self.push_constants + 4 * u32::from(dword), memory)?
            }
            // The first two words of the scratch ring's descriptor.
            Arg::ScratchBase => return Some([0, read(self.rings + 4, memory)?]),
            Arg::StartInstance | Arg::DrawId | Arg::DriverState => 0,
            _ => return None,
        };
        Some([low, memory.address_high])
    }
}

fn read(address: u32, memory: &Memory) -> Option<u32> {
    Some(u32::from_le_bytes(*memory.driver.get(address as usize..)?.first_chunk()?))
}

/// Sets `fields` in a new descriptor.
fn descriptor<const N: usize>(fields: &[(Bits, u32)]) -> [u32; N] {
    let mut words = [0; N];
    for &(field, value) in fields {
        field.set(&mut words, value);
    }
    words
}

impl Builder<'_> {
    /// The address of a new table, whose first `bytes` are zero. It grows with what is put there.
    fn reserve(&mut self, bytes: usize) -> u32 {
        let start = self.memory.driver.len().next_multiple_of(64);
        self.memory.driver.resize(start + bytes, 0);
        start as u32
    }

    fn put(&mut self, address: u32, words: &[u32]) {
        let start = address as usize;
        let driver = &mut self.memory.driver;
        driver.resize(driver.len().max(start + 4 * words.len()), 0);
        for (place, word) in driver[start..].as_chunks_mut().0.iter_mut().zip(words) {
            *place = word.to_le_bytes();
        }
    }

    fn table(&mut self, words: &[u32]) -> u32 {
        let address = self.reserve(0);
        self.put(address, words);
        address
    }

    /// Makes a descriptor set of the bindings that the programs use.
    fn set<'p>(&mut self, places: impl Iterator<Item = &'p BindingPlace>) -> u32 {
        let start = self.reserve(0);
        self.put_descriptors(start, places);
        start
    }

    fn put_descriptors<'p>(&mut self, start: u32, places: impl Iterator<Item = &'p BindingPlace>) {
        for place in places {
            let Some(binding) = self.pipeline.layout.binding(place.set, place.binding) else {
                continue;
            };
            for element in 0..binding.count {
                let address = start + place.offset + element * place.stride;
                let bound = self.resources.descriptor(place.set, place.binding, element);
                let declared = binding.elements.get(element as usize).or(binding.elements.first());
                let sampler = [0, bound.sampler as u32, SAMPLER_MARK, 0];
                // The whole element must be there to load, even the parts that stay zero.
                self.put(address + place.stride.saturating_sub(4), &[0]);
                match binding.kind {
                    DescriptorKind::Sampler => self.put(address, &sampler),
                    DescriptorKind::AccelerationStructure => {
                        let structure = Resources::address_of(bound.buffer);
                        self.put(address, &[structure as u32, (structure >> 32) as u32]);
                    }
                    DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer => {
                        let bytes = self.resources.buffers[bound.buffer].len() as u32;
                        self.put(address, &self.buffer(Region::Buffer(bound.buffer), 0, bytes));
                    }
                    DescriptorKind::UniformTexelBuffer | DescriptorKind::StorageTexelBuffer => {
                        let bytes = self.resources.textures[bound.texture].size(0)[0] * TEXEL_BYTES;
                        let region = Region::Texels(bound.texture);
                        self.put(address, &self.buffer(region, TEXEL_BYTES, bytes));
                    }
                    kind => {
                        let declared = declared.and_then(|element| element.image);
                        self.put(address, &self.image(bound.texture, declared, kind));
                    }
                }
                if let Some(offset) = place.sampler_offset {
                    self.put(address + offset, &sampler);
                }
            }
        }
    }

    fn buffer(&self, region: Region, stride: u32, bytes: u32) -> [u32; 4] {
        let counts_bytes = stride == 0 || self.chip.buffer_records_are_bytes;
        let format = BufferFormat { channels: 4, number: Number::Float }.descriptor_code(self.chip);
        let range_check = if stride == 0 { buffer::CHECK_BYTE_OFFSET } else { buffer::CHECK_INDEX };
        descriptor(&[
            (buffer::BASE_HI, (self.memory.address_of(region) >> 32) as u32),
            (buffer::STRIDE, stride),
            (buffer::NUM_RECORDS, if counts_bytes { bytes } else { bytes.div_ceil(stride) }),
            (buffer::DST_SEL, buffer::IDENTITY_DST_SEL),
            (buffer::format(self.chip), format),
            (buffer::OOB_SELECT, if self.chip.has_oob_select { range_check } else { 0 }),
        ])
    }

    /// The texels stay in `sim`, so the address is the texture's index, counted from 1 to tell it
    /// from null.
    fn image(&self, index: usize, declared: Option<ImageType>, kind: DescriptorKind) -> [u32; 8] {
        let texture = &self.resources.textures[index];
        let dim = self.dim(texture, declared, kind);
        let [width, height, depth] = texture.size(0).map(|size| size.saturating_sub(1));
        let has_four_bytes = texture.format.channels == 4 && texture.format.bits == [8; 4];
        // Shaders take a zero here for a null descriptor, and tell only this one format from the
        // others.
        let data_format = if has_four_bytes { image::FOUR_BYTES } else { image::FOUR_DWORDS };
        let is_multisampled = matches!(dim, Dim::D2Msaa | Dim::D2MsaaArray);
        let levels = if is_multisampled {
            texture.samples.ilog2()
        } else {
            texture.visible_levels().len() as u32 - 1
        };
        descriptor(&[
            (image::BASE, index as u32 + 1),
            (image::DATA_FORMAT, data_format),
            (image::width(self.chip), width),
            (image::height(self.chip), height),
            (image::depth(self.chip), depth),
            (image::last_layer(self.chip), depth),
            (image::last_level(self.chip), levels),
            (image::DST_SEL, buffer::IDENTITY_DST_SEL),
            (image::TYPE, image::type_code(dim)),
        ])
    }

    /// The view that the shader declares, which an unbound texture's own kind need not match.
    fn dim(&self, texture: &Texture, declared: Option<ImageType>, kind: DescriptorKind) -> Dim {
        let own = (texture.dim, texture.arrayed, texture.samples > 1);
        match declared.map_or(own, |it| (it.dim, it.arrayed, it.multisampled)) {
            (ImageDim::D3, ..) => Dim::D3,
            (ImageDim::Cube, ..) if kind == DescriptorKind::StorageImage => Dim::D2Array,
            (ImageDim::Cube, ..) => Dim::Cube,
            // GFX9 lays 1D images out as 2D ones.
            (ImageDim::D1, false, _) if !self.chip.stores_1d_as_2d => Dim::D1,
            (ImageDim::D1, true, _) if !self.chip.stores_1d_as_2d => Dim::D1Array,
            (ImageDim::Subpass, _, true) | (_, true, true) => Dim::D2MsaaArray,
            (ImageDim::Subpass, ..) | (_, true, false) => Dim::D2Array,
            (_, false, true) => Dim::D2Msaa,
            (_, false, false) => Dim::D2,
        }
    }

    fn vertex_buffers(&mut self, programs: &[Program]) -> u32 {
        let start = self.reserve(0);
        let bytes = self.resources.vertex_buffer.len() as u32;
        for place in programs.iter().flat_map(|program| &program.config.attributes) {
            let attribute =
                self.pipeline.attributes.iter().find(|it| u32::from(it.location) == place.location);
            let mut words = self.buffer(Region::Vertices, self.pipeline.vertex_stride, bytes);
            // The base makes up for any of the attribute's offset that the code does not add.
            let base = attribute.map_or(0, |it| it.offset.saturating_sub(place.offset));
            buffer::BASE_LO.set(&mut words, base);
            self.put(start + 16 * place.buffer, &words);
        }
        start
    }

    fn feedback_buffers(&mut self) -> u32 {
        let descriptors = self.resources.capture.buffers.map(|buffer| {
            self.buffer(Region::Buffer(buffer), 0, self.resources.buffers[buffer].len() as u32)
        });
        self.table(descriptors.as_flattened())
    }

    /// Interleaves `indices` elements of `element_bytes` each.
    fn swizzled(&self, ring: Private, element_bytes: u32, indices: u32, by_lane: bool) -> [u32; 4] {
        // The element's size has a field of its own, shares the one that turns swizzling on, or is
        // fixed.
        let size_field = buffer::element_size(self.chip);
        let size_code = element_bytes.ilog2() - 1;
        let swizzle = if size_field == Some(buffer::swizzle(self.chip)) { size_code } else { 1 };
        let element_size = if size_field == Some(buffer::ELEMENT_SIZE) { size_code } else { 0 };
        descriptor(&[
            (buffer::BASE_HI, (self.memory.address_of(Region::Private(ring)) >> 32) as u32),
            (buffer::swizzle(self.chip), swizzle),
            // The geometry shader fills in its own.
            (buffer::NUM_RECORDS, if ring == Private::GsVsRing { 0 } else { u32::MAX }),
            (buffer::DST_SEL, buffer::IDENTITY_DST_SEL),
            (buffer::ELEMENT_SIZE, element_size),
            (buffer::INDEX_STRIDE, (indices / 8).ilog2()),
            (buffer::ADD_TID, by_lane.into()),
            (
                buffer::OOB_SELECT,
                if self.chip.has_oob_select { buffer::CHECK_NOT_EMPTY } else { 0 },
            ),
        ])
    }

    fn rings(&mut self) -> u32 {
        let start = self.reserve(0);
        let plain = |ring| self.buffer(Region::Private(ring), 0, u32::MAX);
        let rings = [
            (Ring::Scratch, self.swizzled(Private::Scratch, 4, 64, true)),
            (Ring::EsGsWrite, self.swizzled(Private::EsGsRing, 4, 64, true)),
            (Ring::EsGsRead, plain(Private::EsGsRing)),
            (Ring::GsVsRead, plain(Private::GsVsRing)),
            (Ring::GsVsWrite, self.swizzled(Private::GsVsRing, 4, 16, true)),
            (Ring::TessFactors, plain(Private::TessFactors)),
            (Ring::TessOffchip, plain(Private::TessOffchip)),
            (Ring::TaskDraw, plain(Private::DrawRing)),
            (Ring::TaskPayload, plain(Private::PayloadRing)),
            (Ring::MeshScratch, plain(Private::MeshScratchRing)),
            (Ring::Attributes, self.swizzled(Private::AttributeRing, 16, 32, false)),
        ];
        for (ring, words) in rings {
            self.put(start + ring.offset(), &words);
        }
        let positions = SAMPLE_POSITIONS.map(|sixteenths| (f32::from(sixteenths) / 16.0).to_bits());
        self.put(start + Ring::SamplePositions.offset(), &positions);
        start
    }
}
