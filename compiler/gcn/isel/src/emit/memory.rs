//! Loads and stores through the scalar cache, through buffer descriptors, and in LDS.

use aco::{Attributes, Barrier, Instruction, Opcode, Operand, RegClass, Scope, Storage};
use core_pipeline::executable::gcn::{Arg, Ring};
use gcn_isa::descriptor::Bits;
use gcn_isa::{Action, Buffer, Cache, Data, Ds, Fields, Flags, Format, Narrow, Smem};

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
        let (cache, storage, attributes) = Default::default();
        Self {
            descriptor,
            index: None,
            address,
            wave_offset: Operand::ZERO,
            cache,
            storage,
            attributes,
        }
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { address: self.address.plus(bytes), ..self }
    }
}

impl Emitter {
    /// A 32-bit address as a 64-bit one.
    pub fn pointer(&mut self, low: Operand) -> Operand {
        let high = self.config().address_high;
        self.create_vector(&[low, high.into()]).into()
    }

    pub fn ring_descriptor(&mut self, ring: Ring) -> Operand {
        let table = self.join(&self.wide_arg(Arg::RingTable));
        self.scalar_load(table, Address::fixed(ring.offset()), 4).into()
    }

    /// A ring's descriptor with some fields filled in: the record count, or ones that the driver leaves clear.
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
        Cache { glc: true, dlc: self.chip().coherent_loads_need_dlc, slc: false }
    }

    /// Loads 1, 2, 4, 8 or 16 dwords from a 64-bit address or a buffer descriptor. The offset may not be negative.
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
        let opcode =
            if base.size() == 2 { FROM_ADDRESS } else { FROM_BUFFER }[dwords.ilog2() as usize];
        let fields = Fields::Smem(Smem { offset: offset.constant as i32, ..Smem::default() });
        let variable = self.as_uniform(offset.variable);
        self.op_with(opcode, RegClass::sgprs(dwords), &[base, variable], fields)
    }

    /// Loads any number of dwords. Only a buffer has bounds, so only there may a load read more than is wanted.
    pub fn scalar_load_dwords(&mut self, base: Operand, offset: Address, count: usize) -> Dwords {
        let mut loaded = Dwords::new();
        while loaded.len() < count {
            let left = (count - loaded.len()).min(16);
            let size = if base.size() == 4 { left.next_power_of_two() } else { 1 << left.ilog2() };
            let vector = self.scalar_load(base, offset.plus(4 * loaded.len() as u32), size);
            loaded.extend(self.dwords(vector));
        }
        loaded.truncate(count);
        loaded
    }

    /// Moves what an instruction's offset field, which holds up to `max`, cannot take into the variable part.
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
        let offset = Some(address.variable).filter(|&offset| offset != Operand::ZERO);
        let parts: Dwords = access.index.into_iter().chain(offset).collect();
        let lane_address = if parts.is_empty() { Operand::OFF } else { self.join_in_vgprs(&parts) };
        let (offen, idxen, cache) = (offset.is_some(), access.index.is_some(), access.cache);
        let fields =
            Buffer { offset: address.constant as u16, offen, idxen, cache, ..Buffer::default() };
        let mut instr =
            Instruction::new(opcode, &[access.descriptor, lane_address, access.wave_offset]);
        instr.operands.extend(data);
        instr
            .with_fields(Fields::Buffer(fields))
            .with_storage(access.storage)
            .with(access.attributes)
    }

    pub fn buffer_load(&mut self, access: BufferAccess, size: Size) -> Dwords {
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

    /// Emits an instruction whose result is `count` VGPRs.
    pub fn results_of(&mut self, instr: Instruction, count: usize) -> Dwords {
        let vector = self.value(instr, RegClass::vgprs(count));
        self.dwords(vector)
    }

    /// An LDS instruction that has one offset, without its result.
    pub fn lds_instruction(
        &mut self,
        opcode: Opcode,
        address: Address,
        data: &[Operand],
    ) -> Instruction {
        let address = self.fit_address(address, u16::MAX.into());
        let fields = Ds { offset0: address.constant as u16, ..Ds::default() };
        lds_access(opcode, address.variable, data, fields)
    }

    /// The instruction for the next piece of an access that has `size` to go, and the number of its registers.
    fn lds_piece(
        &mut self,
        address: Address,
        size: Size,
        alignment: u32,
        stored: Option<&[Operand]>,
    ) -> (Instruction, usize) {
        let action = if stored.is_some() { Action::Store } else { Action::Load };
        let size = match size {
            Size::Dwords(count @ 3..) if alignment >= 16 => Size::Dwords(count.min(4)),
            Size::Dwords(2..) => Size::Dwords(2),
            _ => size,
        };
        if size == Size::Dwords(2) && alignment < 8 {
            // Two separate dwords, whose offsets have eight bits each.
            let address =
                if address.constant < 4 * 255 { address } else { self.fit_address(address, 511) };
            let first = address.constant / 4;
            let fields = Ds { offset0: first as u16, offset1: first as u8 + 1, gds: false };
            let opcode =
                if stored.is_some() { Opcode::ds_write2_b32 } else { Opcode::ds_read2_b32 };
            let variable = self.add(address.variable, address.constant % 4);
            return (
                lds_access(opcode, variable, stored.map_or(&[], |values| &values[..2]), fields),
                2,
            );
        }
        let data = stored.map(|values| self.join_in_vgprs(&values[..size.registers()]));
        (
            self.lds_instruction(size.opcode(Format::Ds, action), address, data.as_slice()),
            size.registers(),
        )
    }

    pub fn lds_load(&mut self, address: Address, size: Size, alignment: u32) -> Dwords {
        let mut loaded = Dwords::new();
        while loaded.len() < size.registers() {
            let left = if loaded.is_empty() {
                size
            } else {
                Size::Dwords(size.registers() - loaded.len())
            };
            let (instr, count) =
                self.lds_piece(address.plus(4 * loaded.len() as u32), left, alignment, None);
            loaded.extend(self.results_of(instr, count));
        }
        loaded
    }

    pub fn lds_store(&mut self, address: Address, size: Size, alignment: u32, values: &[Operand]) {
        let mut done = 0;
        while done < values.len() {
            let left = if done == 0 { size } else { Size::Dwords(values.len() - done) };
            let (instr, count) = self.lds_piece(
                address.plus(4 * done as u32),
                left,
                alignment,
                Some(&values[done..]),
            );
            self.emit(instr);
            done += count;
        }
    }

    /// Waits until every wave of the workgroup has come here and its LDS stores are done.
    pub fn lds_barrier(&mut self) {
        self.barrier(Barrier {
            storage: Storage::SHARED,
            scope: Scope::Workgroup,
            exec_scope: Scope::Workgroup,
        });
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

fn lds_access(opcode: Opcode, address: Operand, data: &[Operand], fields: Ds) -> Instruction {
    let mut instr = Instruction::new(opcode, &[address]);
    instr.operands.extend(data.iter().copied());
    instr.with_fields(Fields::Ds(fields)).with_storage(Storage::SHARED)
}
