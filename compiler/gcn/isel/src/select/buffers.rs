//! Uniform and storage buffers, push constants, constant data and shared memory.
//!
//! A load of memory that nothing writes, at an address that all lanes share, goes through the scalar cache.

use aco::{Attributes, Operand, Storage};
use core_pipeline::executable::gcn::Arg;
use gcn_isa::descriptor::{BufferFormat, Number, buffer};
use gcn_isa::{Cache, Format};
use nir::Access;
use nir::Intrinsic::*;

use super::{Call, Selected, Selector, dwords_in, one};
use crate::abi::{DescriptorPart, PUSH_CONSTANT_BYTES};
use crate::emit::{Address, BufferAccess, Dwords, Size, UNDEFINED};

/// The part of a load that something reads.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// Dwords at the start that nothing reads.
    pub skipped: usize,
    pub size: Size,
}

impl Wanted {
    pub fn of(call: Call) -> Self {
        let (read, bits) = (call.read.max(1), call.instr.shape.bits);
        let (first, end) = (read.trailing_zeros() as usize, read.ilog2() as usize + 1);
        Self {
            skipped: first * dwords_in(bits),
            size: size_of(bits, (end - first) * dwords_in(bits)),
        }
    }

    pub fn offset(self) -> u32 {
        4 * self.skipped as u32
    }

    /// The whole result, from the dwords that were loaded.
    pub fn result(self, mut loaded: Dwords) -> Dwords {
        loaded.insert_many(0, std::iter::repeat_n(UNDEFINED, self.skipped));
        loaded
    }
}

fn size_of(bits: u8, dwords: usize) -> Size {
    match bits {
        8 => Size::Byte,
        16 => Size::Short,
        _ => Size::Dwords(dwords),
    }
}

/// How an access to writable memory is cached and ordered.
pub struct Policy {
    pub cache: Cache,
    pub storage: Storage,
    pub attributes: Attributes,
}

impl Selector<'_> {
    pub(super) fn policy(&self, call: Call, storage: Storage) -> Policy {
        let access = call.indices.access;
        let is_coherent = access.intersects(Access::COHERENT | Access::VOLATILE);
        let cache = match call.intrinsic {
            LoadSsbo | LoadGlobal | ImageLoad | ImageSparseLoad if is_coherent => self.e.coherent(),
            StoreSsbo | StoreGlobal | ImageStore => Cache {
                glc: is_coherent && self.e.chip().coherent_stores_need_glc,
                ..Cache::default()
            },
            _ => Cache::default(),
        };
        let storage = if call.instr.can_reorder() { Storage::empty() } else { storage };
        let attributes = if access.contains(Access::VOLATILE) {
            Attributes::VOLATILE
        } else {
            Attributes::empty()
        };
        Policy { cache, storage, attributes }
    }

    pub(super) fn address(&self, call: Call) -> Address {
        Address::new(self.get(call.src("offset")), call.indices.base)
    }

    /// What a store writes.
    pub(super) fn stored(&self, call: Call) -> (Size, Dwords) {
        let src = call.src("value");
        let values = self.all(src);
        (size_of(self.function.bits(src), values.len()), values)
    }

    pub(super) fn buffer_access(&mut self, call: Call) -> Selected {
        let element =
            self.element(call.src("element"), call.indices.access.contains(Access::NON_UNIFORM));
        self.with_uniform([element], |this, [index]| {
            let descriptor =
                this.descriptor(call.indices.binding_ref(), index, DescriptorPart::Buffer)?;
            if call.intrinsic == GetSsboSize {
                return Ok(one(this.e.extract(descriptor, buffer::NUM_RECORDS.dword.into(), 1)));
            }
            let Policy { cache, storage, attributes } = this.policy(call, Storage::BUFFER);
            let access = BufferAccess {
                cache,
                storage,
                attributes,
                ..BufferAccess::new(descriptor, this.address(call))
            };
            match call.intrinsic {
                LoadUbo | LoadSsbo => Ok(this.load_from_buffer(call, access)),
                StoreSsbo => {
                    let (size, values) = this.stored(call);
                    this.e.buffer_store(access, size, &values);
                    Ok(Dwords::new())
                }
                _ => this.buffer_atomic(call, access),
            }
        })
    }

    pub(super) fn descriptor(
        &mut self,
        binding: nir::BindingRef,
        index: Operand,
        part: DescriptorPart,
    ) -> Selected<Operand> {
        let descriptor = self.resources.load_descriptor(self.e, binding, index, part);
        descriptor.ok_or_else(|| {
            self.unsupported(self.e.origin(), "a resource that the pipeline's layout lacks")
        })
    }

    fn load_from_buffer(&mut self, call: Call, access: BufferAccess) -> Dwords {
        let wanted = Wanted::of(call);
        let access = access.plus(wanted.offset());
        let is_uniform = !self.function[call.src("offset").value].divergent
            || !access.address.variable.is_vgpr();
        wanted.result(match wanted.size {
            Size::Dwords(count) if is_uniform && call.instr.can_reorder() => {
                // A scalar load's two offsets don't wrap round, and the variable one may be negative.
                let offset = self.e.as_uniform(access.address.variable);
                let offset = self.e.add(offset, access.address.constant);
                self.e.scalar_load_dwords(access.descriptor, Address::new(offset, 0), count)
            }
            size => self.e.buffer_load(access, size),
        })
    }

    pub(super) fn load_push_constant(&mut self, call: Call) -> Dwords {
        let (address, wanted) = (self.address(call), Wanted::of(call));
        if call.read == 0 {
            return Dwords::new();
        }
        if address.variable != Operand::ZERO {
            let pointer = self.e.pointer(self.e.arg(Arg::PushConstants));
            let size = self.resources.pipeline.layout.push_constants.size.max(PUSH_CONSTANT_BYTES);
            let descriptor = self.describe_buffer(pointer, size);
            return self.load_from_buffer(call, BufferAccess::new(descriptor, address));
        }
        let (start, count) = (address.constant + wanted.offset(), wanted.size.registers());
        let inline =
            |dword: u32| Some(self.e.find_arg(Arg::InlinePushConstant(dword.try_into().ok()?))?[0]);
        let is_read = |dword: usize| {
            call.read >> ((wanted.skipped + dword) / dwords_in(call.instr.shape.bits)) & 1 != 0
        };
        let from_sgprs = (0..count).map(|dword| {
            if is_read(dword) { inline(start / 4 + dword as u32) } else { Some(UNDEFINED) }
        });
        let mut dwords = from_sgprs.collect::<Option<Dwords>>().unwrap_or_else(|| {
            let pointer = self.e.pointer(self.e.arg(Arg::PushConstants));
            self.e.scalar_load_dwords(pointer, Address::fixed(start & !3), count)
        });
        dwords[0] = self.e.shr(dwords[0], 8 * (start % 4));
        wanted.result(dwords)
    }

    pub(super) fn load_constant(&mut self, call: Call) -> Dwords {
        let pointer = self.e.constant_address(self.constant_data_offset);
        let descriptor = self.describe_buffer(
            pointer.into(),
            self.shader.constant_data.len().next_multiple_of(4) as u32,
        );
        self.load_from_buffer(call, BufferAccess::new(descriptor, self.address(call)))
    }

    /// A descriptor for plain memory, which gives an index that is out of range a harmless zero.
    fn describe_buffer(&mut self, pointer: Operand, bytes: u32) -> Operand {
        const CHECK_BYTE_OFFSET: u32 = 3;
        const RESOURCE_LEVEL: u32 = 1 << 24;
        let chip = self.e.chip();
        let mut words = [0; 4];
        buffer::DST_SEL.set(&mut words, buffer::IDENTITY_DST_SEL);
        buffer::format(chip).set(
            &mut words,
            BufferFormat { channels: 1, number: Number::Float }.descriptor_code(chip),
        );
        if chip.has_oob_select {
            buffer::OOB_SELECT.set(&mut words, CHECK_BYTE_OFFSET);
        }
        if chip.needs_resource_level {
            words[3] |= RESOURCE_LEVEL;
        }
        // Above the address's 48 bits lies the stride.
        let halves = self.e.split(pointer);
        let high = self.e.and(halves[1], 0xffff);
        self.e.create_vector(&[halves[0], high, bytes.into(), words[3].into()]).into()
    }

    pub(super) fn shared_access(&mut self, call: Call) -> Selected {
        let address = self.address(call);
        match call.intrinsic {
            LoadShared => {
                let wanted = Wanted::of(call);
                let alignment = call.indices.advanced_by(wanted.offset()).alignment();
                Ok(wanted.result(self.e.lds_load(
                    address.plus(wanted.offset()),
                    wanted.size,
                    alignment,
                )))
            }
            StoreShared => {
                let (size, values) = self.stored(call);
                self.e.lds_store(address, size, call.indices.alignment(), &values);
                Ok(Dwords::new())
            }
            _ => {
                let atomic = self.atomic(call, Format::Ds)?;
                Ok(self.shared_atomic(atomic, address))
            }
        }
    }
}
