//! Uniform and storage buffers, push constants, constant data and shared memory.
//!
//! A load of memory that nothing writes, at an address that all lanes share, goes through the
//! scalar cache.

use aco::{Attributes, Instruction, Operand, Storage};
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
pub struct UsedPart {
    /// Dwords at the start that nothing reads.
    pub skipped: usize,
    pub size: Size,
}

impl UsedPart {
    pub fn of(call: Call) -> Self {
        // From the first component that is read to the last; if none is, the first alone.
        let read = call.read.max(1);
        let first = read.trailing_zeros() as usize;
        let end = read.ilog2() as usize + 1;
        let bits = call.instr.shape.bits;
        Self {
            skipped: first * dwords_in(bits),
            size: size_of(bits, (end - first) * dwords_in(bits)),
        }
    }

    /// The bytes that are skipped.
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

impl Policy {
    pub fn buffer_access(&self, descriptor: Operand, address: Address) -> BufferAccess {
        let Self { cache, storage, attributes } = *self;
        BufferAccess { cache, storage, attributes, ..BufferAccess::new(descriptor, address) }
    }

    /// Tells the scheduler what an instruction may be moved past.
    pub fn order(&self, instr: Instruction) -> Instruction {
        instr.with_storage(self.storage).with(self.attributes)
    }
}

impl Selector<'_> {
    pub(super) fn policy(&self, call: Call, storage: Storage) -> Policy {
        let access = call.indices.access;
        let is_coherent = access.intersects(Access::COHERENT | Access::VOLATILE);
        let cache = match call.intrinsic {
            LoadSsbo | LoadGlobal | ImageLoad | ImageSparseLoad if is_coherent => self.e.coherent(),
            StoreSsbo | StoreGlobal | ImageStore if is_coherent => {
                Cache::coherent_store(self.e.chip())
            }
            _ => Cache::default(),
        };
        // An access that names no storage is held back by no barrier.
        let storage = if call.instr.can_reorder() { Storage::empty() } else { storage };
        let attributes = if access.contains(Access::VOLATILE) {
            Attributes::VOLATILE
        } else {
            Attributes::empty()
        };
        Policy { cache, storage, attributes }
    }

    pub(super) fn address(&self, call: Call) -> Address {
        Address::new(self.operand(call.src("offset")), call.indices.base)
    }

    /// What a store writes.
    pub(super) fn stored(&self, call: Call) -> (Size, Dwords) {
        let src = call.src("value");
        let values = self.operands(src);
        (size_of(self.function.bits(src), values.len()), values)
    }

    pub(super) fn buffer_access(&mut self, call: Call) -> Selected {
        let element = self.element_of(call);
        self.with_uniform([element], |this, [index]| {
            let descriptor =
                this.descriptor(call.indices.binding_ref(), index, DescriptorPart::Buffer)?;
            if call.intrinsic == GetSsboSize {
                return Ok(one(this.e.extract(descriptor, buffer::NUM_RECORDS.dword.into(), 1)));
            }
            let policy = this.policy(call, Storage::BUFFER);
            let access = policy.buffer_access(descriptor, this.address(call));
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
        let used = UsedPart::of(call);
        let access = access.plus(used.offset());
        let is_uniform = !self.function[call.src("offset").value].divergent
            || !access.address.variable.is_vgpr();
        used.result(match used.size {
            size if is_uniform && call.instr.can_reorder() && self.e.has_scalar_load(size) => {
                let address = self.scalar_address(call, access.address);
                self.e.scalar_load_sized(access.descriptor, address, size)
            }
            size => self.e.buffer_load(access, size),
        })
    }

    /// A scalar load's two offsets don't wrap round, and the variable one may be negative. So they
    /// are added first, unless the constant only fills bits that are zero in the other.
    fn scalar_address(&mut self, call: Call, address: Address) -> Address {
        let chip = self.e.chip();
        let variable = self.e.as_uniform(address.variable);
        let zeros = nir::trailing_zeros(self.function, call.src("offset"));
        let room = 1u32.checked_shl(zeros).unwrap_or(u32::MAX).min(chip.smem_offset_max / 2);
        if chip.smem_has_two_offsets && variable.constant().is_none() && address.constant < room {
            return Address::new(variable, address.constant);
        }
        Address::new(self.e.add(variable, address.constant), 0)
    }

    pub(super) fn load_push_constant(&mut self, call: Call) -> Dwords {
        if call.read == 0 {
            return Dwords::new();
        }
        let address = self.address(call);
        if address.variable != Operand::ZERO {
            // A computed offset may be out of range, which only a buffer's descriptor checks.
            let pointer = self.e.pointer(self.e.arg(Arg::PushConstants));
            let size = self.resources.pipeline.layout.push_constants.size.max(PUSH_CONSTANT_BYTES);
            let descriptor = self.describe_buffer(pointer, size);
            return self.load_from_buffer(call, BufferAccess::new(descriptor, address));
        }
        let used = UsedPart::of(call);
        let start = address.constant + used.offset();
        let mut dwords = self.inline_push_constants(call, used, start / 4).unwrap_or_else(|| {
            let pointer = self.e.pointer(self.e.arg(Arg::PushConstants));
            self.e.scalar_load_dwords(pointer, Address::fixed(start & !3), used.size.registers())
        });
        // A value of 8 or 16 bits may begin in the middle of a dword.
        dwords[0] = self.e.shr(dwords[0], 8 * (start % 4));
        used.result(dwords)
    }

    /// The push constants from dword `first` on, if all that are read came in SGPRs.
    fn inline_push_constants(&self, call: Call, used: UsedPart, first: u32) -> Option<Dwords> {
        let mut dwords = Dwords::new();
        for dword in 0..used.size.registers() {
            let component = (used.skipped + dword) / dwords_in(call.instr.shape.bits);
            if call.read >> component & 1 == 0 {
                dwords.push(UNDEFINED);
                continue;
            }
            let number = u8::try_from(first + dword as u32).ok()?;
            dwords.push(self.e.find_arg(Arg::InlinePushConstant(number))?[0]);
        }
        Some(dwords)
    }

    /// Reads the shader's constant arrays, which lie after its code.
    pub(super) fn load_constant(&mut self, call: Call) -> Dwords {
        let pointer = self.e.constant_address(self.constant_data_offset);
        let bytes = self.shader.constant_data.len().next_multiple_of(4) as u32;
        let descriptor = self.describe_buffer(pointer.into(), bytes);
        self.load_from_buffer(call, BufferAccess::new(descriptor, self.address(call)))
    }

    /// A descriptor for plain memory, which gives an index that is out of range a harmless zero.
    fn describe_buffer(&mut self, pointer: Operand, bytes: u32) -> Operand {
        let chip = self.e.chip();
        let mut words = [0; 4];
        buffer::DST_SEL.set(&mut words, buffer::IDENTITY_DST_SEL);
        let format = BufferFormat { channels: 1, number: Number::Float };
        buffer::format(chip).set(&mut words, format.descriptor_code(chip));
        if chip.has_oob_select {
            buffer::OOB_SELECT.set(&mut words, buffer::CHECK_BYTE_OFFSET);
        }
        if chip.needs_resource_level {
            buffer::RESOURCE_LEVEL.set(&mut words, 1);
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
                let used = UsedPart::of(call);
                let alignment = call.indices.advanced_by(used.offset()).alignment();
                let attributes = self.policy(call, Storage::SHARED).attributes;
                let first = address.plus(used.offset());
                let loaded = self.e.marked_lds_load(first, used.size, alignment, attributes);
                Ok(used.result(loaded))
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
