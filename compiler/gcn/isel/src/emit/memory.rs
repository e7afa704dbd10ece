//! Loads and stores through the scalar cache and through buffer descriptors.

use aco::{Attributes, Barrier, Instruction, Opcode, Operand, RegClass, Scope, Storage};
use core_pipeline::executable::gcn::{Arg, Ring};
use gcn_isa::descriptor::Bits;
use gcn_isa::{Action, Buffer, Cache, Data, Fields, Flags, Format, Narrow, Smem};

use super::{Dwords, Emitter, memory_opcode};

/// A byte offset, with its constant part apart so that it can go into the instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub variable: Operand,
    pub constant: u32,
}

impl Address {
    pub fn new(variable: Operand, constant: u32) -> Self {
        match variable.constant() {
            Some(known) => Self::fixed(known.wrapping_add(constant)),
            None => Self { variable, constant },
        }
    }

    pub fn fixed(constant: u32) -> Self {
        Self { variable: Operand::ZERO, constant }
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { constant: self.constant.wrapping_add(bytes), ..self }
    }
}

/// How much one instruction moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Byte,
    Short,
    Dwords(usize),
}

impl Size {
    pub fn registers(self) -> usize {
        if let Self::Dwords(count) = self { count } else { 1 }
    }

    /// The load or store of `format` that moves this much, which is at most four dwords.
    pub fn opcode(self, format: Format, action: fn(Data) -> Action) -> Opcode {
        let data = match self {
            Self::Byte => Data::Small(Narrow::U8),
            Self::Short => Data::Small(Narrow::U16),
            Self::Dwords(count) => Data::Dwords(count as u8),
        };
        memory_opcode(format, action(data), Flags::empty())
            .unwrap_or_else(|| unreachable!("{format:?} has no {self:?}"))
    }
}

/// Everything about an access through a buffer descriptor but its size and data.
#[derive(Clone, Copy)]
pub struct BufferAccess {
    pub descriptor: Operand,
    /// The record, in a buffer that has a stride.
    pub index: Option<Operand>,
    pub address: Address,
    /// Added after swizzling and outside the bounds check: a wave's place in a ring.
    pub wave_offset: Operand,
    pub cache: Cache,
    pub storage: Storage,
    pub attributes: Attributes,
}

impl BufferAccess {
    /// An access to memory that nothing writes.
    pub fn new(descriptor: Operand, address: Address) -> Self {
        Self {
            descriptor,
            index: None,
            address,
            wave_offset: Operand::ZERO,
            cache: Cache::default(),
            storage: Storage::empty(),
            attributes: Attributes::empty(),
        }
    }

    /// The same access as a store to a ring, of which this wave's share begins at `wave_offset`.
    pub fn to_ring(self, wave_offset: Operand, cache: Cache) -> Self {
        Self { wave_offset, cache, storage: Storage::VMEM_OUTPUT, ..self }
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { address: self.address.plus(bytes), ..self }
    }
}

impl Emitter {
    /// A 32-bit address as a 64-bit one. The driver keeps its tables within one 4 GiB range.
    pub fn pointer(&mut self, low: Operand) -> Operand {
        let high = self.config().address_high;
        self.create_vector(&[low, high.into()]).into()
    }

    pub fn ring_descriptor(&mut self, ring: Ring) -> Operand {
        let table = self.join(&self.wide_arg(Arg::RingTable));
        self.scalar_load(table, Address::fixed(ring.offset()), 4).into()
    }

    /// A ring's descriptor with some fields filled in: the record count, or ones that the driver
    /// leaves clear.
    pub fn ring_with(&mut self, ring: Ring, fields: &[(Bits, u32)]) -> Operand {
        let descriptor = self.ring_descriptor(ring);
        let mut words = self.split(descriptor);
        for &(bits, value) in fields {
            let word = &mut words[usize::from(bits.dword)];
            *word =
                if bits.width == 32 { value.into() } else { self.or(*word, value << bits.first) };
        }
        self.join(&words)
    }

    /// The cache policy of a load that must see what other waves have stored.
    pub fn coherent(&self) -> Cache {
        Cache::coherent_load(self.chip())
    }

    /// Loads 1, 2, 4, 8 or 16 dwords from a 64-bit address or a buffer descriptor. The offset may
    /// not be negative.
    pub fn scalar_load(&mut self, base: Operand, offset: Address, dwords: usize) -> aco::Temp {
        use Opcode::*;
        const FROM_ADDRESS: [Opcode; 5] =
            [s_load_dword, s_load_dwordx2, s_load_dwordx4, s_load_dwordx8, s_load_dwordx16];
        const FROM_BUFFER: [Opcode; 5] = [
            s_buffer_load_dword,
            s_buffer_load_dwordx2,
            s_buffer_load_dwordx4,
            s_buffer_load_dwordx8,
            s_buffer_load_dwordx16,
        ];
        let opcodes = if is_descriptor(base) { FROM_BUFFER } else { FROM_ADDRESS };
        self.scalar_load_with(opcodes[dwords.ilog2() as usize], base, offset)
    }

    fn scalar_load_with(&mut self, opcode: Opcode, base: Operand, offset: Address) -> aco::Temp {
        let dwords = opcode.info().defs[0].dwords(self.wave_size()).into();
        let fields = Fields::Smem(Smem { offset: offset.constant as i32, ..Smem::default() });
        let variable = self.as_uniform(offset.variable);
        self.op_with(opcode, RegClass::sgprs(dwords), &[base, variable], fields)
    }

    /// Whether the scalar cache serves loads of this size. Only RDNA 4's has bytes and shorts.
    pub fn has_scalar_load(&self, size: Size) -> bool {
        matches!(size, Size::Dwords(_)) || Opcode::s_load_ubyte.exists_on(self.chip())
    }

    /// A load of any size that the scalar cache serves.
    pub fn scalar_load_sized(&mut self, base: Operand, offset: Address, size: Size) -> Dwords {
        let opcode = match (size, is_descriptor(base)) {
            (Size::Dwords(count), _) => return self.scalar_load_dwords(base, offset, count),
            (Size::Byte, false) => Opcode::s_load_ubyte,
            (Size::Byte, true) => Opcode::s_buffer_load_ubyte,
            (Size::Short, false) => Opcode::s_load_ushort,
            (Size::Short, true) => Opcode::s_buffer_load_ushort,
        };
        let value = self.scalar_load_with(opcode, base, offset);
        self.dwords(value)
    }

    /// Loads any number of dwords. Only a buffer has bounds, so only there may a load read more
    /// than is wanted.
    pub fn scalar_load_dwords(&mut self, base: Operand, offset: Address, count: usize) -> Dwords {
        let mut loaded = Dwords::new();
        while loaded.len() < count {
            let left = (count - loaded.len()).min(16);
            let size =
                if is_descriptor(base) { left.next_power_of_two() } else { 1 << left.ilog2() };
            let vector = self.scalar_load(base, offset.plus(4 * loaded.len() as u32), size);
            loaded.extend(self.dwords(vector));
        }
        loaded.truncate(count);
        loaded
    }

    /// Moves what an instruction's offset field, which holds up to `max`, cannot take into the
    /// variable part.
    pub fn fit_address(&mut self, address: Address, max: u32) -> Address {
        let excess = address.constant & !max;
        Address {
            variable: self.add(address.variable, excess),
            constant: address.constant - excess,
        }
    }

    /// A buffer instruction without its result.
    pub fn buffer_instruction(
        &mut self,
        opcode: Opcode,
        access: BufferAccess,
        data: Option<Operand>,
    ) -> Instruction {
        let address = self.fit_address(access.address, self.chip().buffer_offset_max);
        // A lane's address is its index, its offset, both or neither.
        let offen = address.variable != Operand::ZERO;
        let mut parts: Dwords = access.index.into_iter().collect();
        if offen {
            parts.push(address.variable);
        }
        let lane_address = if parts.is_empty() { Operand::OFF } else { self.join_in_vgprs(&parts) };
        let fields = Buffer {
            offset: address.constant,
            offen,
            idxen: access.index.is_some(),
            cache: access.cache,
            ..Buffer::default()
        };
        let mut instr =
            Instruction::new(opcode, &[access.descriptor, lane_address, access.wave_offset]);
        instr.operands.extend(data);
        instr
            .with_fields(Fields::Buffer(fields))
            .with_storage(access.storage)
            .with(access.attributes)
    }

    pub fn buffer_load(&mut self, access: BufferAccess, size: Size) -> Dwords {
        // One instruction loads at most four dwords.
        if let Size::Dwords(count @ 5..) = size {
            let mut loaded = self.buffer_load(access, Size::Dwords(4));
            loaded.extend(self.buffer_load(access.plus(16), Size::Dwords(count - 4)));
            return loaded;
        }
        let instr = self.buffer_instruction(size.opcode(Format::Mubuf, Action::Load), access, None);
        self.results_of(instr, size.registers())
    }

    pub fn buffer_store(&mut self, access: BufferAccess, size: Size, values: &[Operand]) {
        let data = self.join_in_vgprs(values);
        let instr =
            self.buffer_instruction(size.opcode(Format::Mubuf, Action::Store), access, Some(data));
        self.emit(instr);
    }

    pub fn buffer_store_dwords(&mut self, access: BufferAccess, values: &[Operand]) {
        self.buffer_store(access, Size::Dwords(values.len()), values);
    }

    /// Emits an instruction whose result is `count` VGPRs.
    pub fn results_of(&mut self, instr: Instruction, count: usize) -> Dwords {
        let vector = self.value(instr, RegClass::vgprs(count));
        self.dwords(vector)
    }

    /// Waits until this wave's stores to rings can be seen by the stage that reads them.
    pub fn finish_ring_stores(&mut self) {
        self.barrier(Barrier {
            storage: Storage::VMEM_OUTPUT,
            scope: Scope::Device,
            exec_scope: Scope::Invocation,
        });
    }
}

/// Whether the base of a scalar load is a buffer's descriptor, rather than an address.
fn is_descriptor(base: Operand) -> bool {
    base.size() == 4
}
