//! Addresses and range checks of scalar loads, LDS, buffers, pointers and scratch memory.

use gcn_isa::descriptor::{Bits, BufferFormat, Number, buffer};
use gcn_isa::{
    Action, Buffer, Chip, Data, Ds, Flags, Flat, Format, Narrow, Operand, Reg, Smem, Type,
};
use sim::mask::lanes;
use sim::simd;

use super::transfer::{Addresses, MAX_DWORDS, Payload, size_of};
use super::{Core, Outcome, not_emulated, poisoned};
use crate::memory::{Private, Region};
use crate::program::{Op, registers_of};
use crate::registers::{Lanes, MAX_LANES, Registers};

const ZEROS: &Lanes = &[0; MAX_LANES];
const LANE_NUMBERS: Lanes = {
    let mut numbers = [0; MAX_LANES];
    let mut lane = 0;
    while lane < MAX_LANES {
        numbers[lane] = lane as u32;
        lane += 1;
    }
    numbers
};

/// A buffer descriptor, taken apart.
struct Resource {
    base: u64,
    stride: u64,
    records: u64,
    swizzle: Option<Swizzle>,
    adds_lane: bool,
    check: RangeCheck,
}

/// Interleaves records, so that the lanes of a wave, each in a record of its own, touch
/// neighbouring bytes.
#[derive(Clone, Copy)]
struct Swizzle {
    /// The bytes of one record that lie together.
    element_bytes: u64,
    /// How many records are interleaved.
    records: u64,
}

/// What an access must satisfy. One that does not reads zero, and stores nothing.
#[derive(Clone, Copy)]
enum RangeCheck {
    IndexAndOffset,
    Index,
    NotEmpty,
    Bytes,
}

impl Resource {
    fn new(words: &[u32], indexed: bool, chip: &Chip) -> Resource {
        let get = |field: Bits| u64::from(field.get(words));
        // RADV describes constant data by the sign-extended program counter, whose ones land in
        // the stride and the swizzle, and then reads it as a plain buffer.
        let is_extended = words[1] >> 16 == 0xffff;
        let stride = if is_extended { 0 } else { get(buffer::STRIDE) };
        let swizzle = (get(buffer::swizzle(chip)) != 0 && !is_extended).then(|| Swizzle {
            element_bytes: buffer::element_size(chip).map_or(4, |field| 2 << get(field)),
            records: 8 << get(buffer::INDEX_STRIDE),
        });
        let check = match (chip.has_oob_select, buffer::OOB_SELECT.get(words)) {
            (true, buffer::CHECK_INDEX_AND_OFFSET) => RangeCheck::IndexAndOffset,
            (true, buffer::CHECK_INDEX) => RangeCheck::Index,
            (true, buffer::CHECK_NOT_EMPTY) => RangeCheck::NotEmpty,
            _ if swizzle.is_some() && stride != 0 => RangeCheck::Index,
            _ if chip.bounds_strided_buffers_by_index && indexed && stride != 0 => {
                RangeCheck::Index
            }
            _ => RangeCheck::Bytes,
        };
        Resource {
            base: get(buffer::BASE_LO) | get(buffer::BASE_HI) << 32,
            stride,
            records: get(buffer::NUM_RECORDS),
            swizzle,
            adds_lane: get(buffer::ADD_TID) != 0,
            check,
        }
    }

    /// Places one register of the data, which lies `byte` bytes on from each lane's offset.
    fn locate(
        &self,
        addresses: &mut Addresses,
        dword: usize,
        [indices, offsets]: [&Lanes; 2],
        byte: u32,
        scalar_offset: u64,
    ) {
        // No region has 4 GiB, so a place that does not fit in 32 bits stays outside them all.
        let narrow = |place: u64| place.min(u32::MAX.into()) as u32;
        let stride = self.stride as u32;
        let start = move |index: u32| u64::from(index) * u64::from(stride);
        match self.swizzle {
            Some(Swizzle { element_bytes, records }) => {
                let (in_element, in_group) = (element_bytes as u32 - 1, records as u32 - 1);
                addresses.set(dword, [indices, offsets], move |index, offset| {
                    let offset = offset.wrapping_add(byte);
                    let row = u64::from(offset & !in_element) * records;
                    let column = u64::from(index & in_group) * element_bytes;
                    narrow(start(index & !in_group) + row + column + u64::from(offset & in_element))
                });
            }
            None if stride == 0 => {
                addresses.set(dword, [offsets; 2], move |it, _| it.wrapping_add(byte))
            }
            None => addresses.set(dword, [indices, offsets], move |index, offset| {
                narrow(start(index) + u64::from(offset.wrapping_add(byte)))
            }),
        }

        let records = self.records as u32;
        match self.check {
            RangeCheck::IndexAndOffset => {
                addresses.require(dword, Some(indices), move |index| index < records);
                addresses.require(dword, Some(offsets), move |it| it.wrapping_add(byte) < stride);
            }
            RangeCheck::Index => addresses.require(dword, Some(indices), move |it| it < records),
            RangeCheck::NotEmpty if records == 0 => addresses.in_range[dword] = 0,
            RangeCheck::NotEmpty => {}
            RangeCheck::Bytes => {
                let room = self.records.saturating_sub(scalar_offset) as u32;
                addresses.require(dword, None, move |place| place < room);
            }
        }
        let base = narrow(u64::from(self.base as u32) + scalar_offset);
        if base != 0 {
            let lanes = addresses.lanes;
            simd::update(&mut addresses.offsets[dword], lanes, move |it| it.saturating_add(base));
        }
    }
}

/// One dword of a vector address; zeros if the operand has not so many.
fn address_lanes(
    registers: &Registers,
    exec: u64,
    operand: Operand,
    dword: usize,
) -> Outcome<&Lanes> {
    let Some(vgpr) = registers_of(operand).nth(dword) else { return Ok(ZEROS) };
    let vgpr = &registers.vgprs[vgpr];
    if vgpr.poison & exec == 0 { Ok(&vgpr.values) } else { Err(poisoned("its address")) }
}

impl Core<'_, '_> {
    /// The words of a descriptor in SGPRs; those that it does not have are zero.
    pub(super) fn descriptor(&self, operand: Operand) -> Outcome<[u32; 8]> {
        let mut words = [0; 8];
        for (word, sgpr) in words.iter_mut().zip(registers_of(operand)) {
            *word = self.defined_scalar(Operand::sgprs(sgpr as u16, 1), "its descriptor")? as u32;
        }
        Ok(words)
    }

    pub(super) fn scalar_load(&mut self, op: &Op, smem: Smem) -> Outcome {
        if op.info.srcs.is_empty() {
            // A cache control, or a clock.
            if op.def(0) != Operand::Off {
                self.read_clock(op);
            }
            return Ok(());
        }
        let offset =
            self.defined_scalar(op.src(1), "its offset")?.wrapping_add_signed(smem.offset.into());
        let (base, size) = match op.info.srcs[0] {
            Type::B64 => (self.defined_scalar(op.src(0), "its address")?, u64::MAX),
            _ => {
                let resource = Resource::new(&self.descriptor(op.src(0))?, false, self.chip);
                (resource.base, resource.records * resource.stride.max(1))
            }
        };
        let Action::Load(what) = op.info.action else { return Err(not_emulated()) };
        // The hardware ignores the bits that would misalign the address.
        let each = size_of(what);
        let aligned = !(each as u64 - 1);
        let offset = offset & aligned;
        let address = base.wrapping_add(offset) & aligned;
        let (region, first) = self.memory.resolve(address);
        let view = self.memory.view(&mut self.context.resources, address);
        let sgprs = registers_of(op.def(0));
        let bytes = (each * sgprs.len()) as u32;
        let mut is_missed = false;
        for (byte, sgpr) in (0..).step_by(4).zip(sgprs) {
            let is_in_range = offset.wrapping_add(byte as u64) < size;
            let word = if is_in_range {
                view.load(first.saturating_add(byte), each)
            } else {
                Some(0.into())
            };
            is_missed |= word.is_none();
            let mut word = word.unwrap_or(0.into());
            word.value = match what {
                Data::Small(Narrow::I8) => word.value as i8 as u32,
                Data::Small(Narrow::I16) => word.value as i16 as u32,
                _ => word.value,
            };
            self.wave.registers.set_scalar(Reg(sgpr as u16), 1, word.into());
        }
        if let Region::Buffer(buffer) = region {
            self.context.note_scalar_load(buffer, first as u32..bytes.saturating_add(first as u32));
        }
        if is_missed || offset.saturating_add(bytes.into()) > size {
            self.context.note_miss(self.exec & !self.wave.helpers);
        }
        if is_missed { self.missed(address, false) } else { Ok(()) }
    }

    pub(super) fn lds(&mut self, op: &Op, ds: Ds) -> Outcome {
        let bytes = match op.info.action {
            _ if ds.gds => return self.global_data_share(op, ds),
            Action::Other => return self.lds_shuffle(op, ds.offset0),
            Action::Load(Data::Dwords(count)) | Action::Store(Data::Dwords(count)) => {
                4 * u32::from(count)
            }
            Action::Atomic(_) if op.has(Flags::WIDE) => 8,
            Action::Atomic(_) => 4,
            _ => 1,
        };
        let starts = address_lanes(&self.wave.registers, self.exec, op.src(0), 0)?;
        let base = self.memory.address_of(Region::Private(Private::Lds));
        let limit = if self.chip.lds_needs_m0 { Some(self.m0()?) } else { None };

        // The data of a pair is two elements of `bytes` each, whose offsets count elements.
        let step = if op.has(Flags::STRIDE_64) { 64 * bytes } else { bytes };
        let constant = |byte: u32| {
            if !op.has(Flags::PAIR) {
                u32::from(ds.offset0) + byte
            } else if byte < bytes {
                u32::from(ds.offset0) * step + byte
            } else {
                u32::from(ds.offset1) * step + byte - bytes
            }
        };
        let alignment = if self.chip.splits_wide_buffer_accesses {
            bytes.min(4)
        } else {
            bytes.next_power_of_two()
        };
        let first_byte = constant(0);
        let is_misaligned = move |start: u32| start.wrapping_add(first_byte) & (alignment - 1) != 0;
        if simd::mask_where(starts, self.exec, is_misaligned) != 0 {
            return Err(format!("its address is not a multiple of {alignment}"));
        }
        let is_expected_first =
            matches!(op.info.action, Action::Atomic(_)) && !self.chip.lds_compare_swap_data_first;
        let [first, second] = if is_expected_first { [2, 1] } else { [1, 2] };
        let data = [first, second].map(|index| registers_of(op.src(index)));
        let payload = Payload { data, result: registers_of(op.def(0)) };
        self.addresses.start(base, self.exec, bytes as usize / 4);
        for dword in 0..payload.dwords(op) {
            let byte = constant(4 * dword as u32);
            self.addresses.set(dword, [starts; 2], move |start, _| start.wrapping_add(byte));
            if let Some(limit) = limit {
                self.addresses.require(dword, None, move |offset| offset < limit);
            }
        }
        self.transfer(op, &payload)
    }

    /// The format of the elements, if the instruction converts them.
    fn buffer_format(
        &self,
        op: &Op,
        fields: Buffer,
        descriptor: &[u32],
    ) -> Outcome<Option<BufferFormat>> {
        let chip = self.chip;
        let (Action::Load(Data::Formatted(_)) | Action::Store(Data::Formatted(_))) = op.info.action
        else {
            return Ok(None);
        };
        let format = match op.info.format {
            Format::Mtbuf => BufferFormat::from_code(fields.format, chip),
            _ => BufferFormat::from_descriptor_code(buffer::format(chip).get(descriptor), chip),
        };
        Ok(Some(format.ok_or("the emulator has only formats of 32-bit channels")?))
    }

    pub(super) fn buffer(&mut self, op: &Op, fields: Buffer) -> Outcome {
        let words = self.descriptor(op.src(0))?;
        let resource = Resource::new(&words, fields.idxen, self.chip);
        let scalar_offset = self.defined_scalar(op.src(2), "its offset")?;
        // The vector address is the index if there is one, and then the offset if there is one.
        let address = |dword| address_lanes(&self.wave.registers, self.exec, op.src(1), dword);
        let mut indices = if fields.idxen { address(0)? } else { ZEROS };
        let offsets = address(fields.idxen.into())?;
        let with_lanes;
        if resource.adds_lane {
            with_lanes = std::array::from_fn(|lane| indices[lane].saturating_add(lane as u32));
            indices = &with_lanes;
        }
        let format = self.buffer_format(op, fields, &words)?;
        let channels = format.map_or(MAX_DWORDS, |format| format.channels.into());
        let result = registers_of(op.def(0));
        let has_status = fields.tfe && !result.is_empty();
        let loaded = result.start..result.end - usize::from(has_status);
        let payload = Payload { data: [registers_of(op.src(3)), 0..0], result: loaded.clone() };
        let run = resource.swizzle.map_or(MAX_DWORDS, |it| it.element_bytes as usize / 4);
        self.addresses.start(resource.base, self.exec, run);
        self.addresses.in_range[channels..].fill(0);
        for dword in 0..payload.dwords(op) {
            let byte = fields.offset + 4 * dword as u32;
            resource.locate(self.addresses, dword, [indices, offsets], byte, scalar_offset);
        }
        self.transfer(op, &payload)?;

        let vgprs = &mut self.wave.registers.vgprs;
        // A format without a fourth channel reads 1 there.
        if let Some(format) = format.filter(|format| format.channels < 4 && loaded.len() == 4) {
            let one = if format.number == Number::Float { 1f32.to_bits() } else { 1 };
            vgprs[loaded.start + 3].merge(&[one; MAX_LANES], 0, self.exec);
        }
        if has_status {
            // All memory is resident.
            vgprs[loaded.end].merge(&[0; MAX_LANES], 0, self.exec);
        }
        Ok(())
    }

    pub(super) fn flat(&mut self, op: &Op, flat: Flat) -> Outcome {
        let scalar = self.defined_scalar(op.src(1), "its address")?;
        let payload =
            Payload { data: [registers_of(op.src(2)), 0..0], result: registers_of(op.def(0)) };
        let base = scalar.wrapping_add_signed(flat.offset.into());
        if op.info.format == Format::Scratch {
            return self.scratch(op, &payload, base as u32);
        }
        let low = address_lanes(&self.wave.registers, self.exec, op.src(0), 0)?;
        let high = address_lanes(&self.wave.registers, self.exec, op.src(0), 1)?;
        let mut regions = [0; MAX_LANES];
        simd::map(low, high, high, &mut regions, self.exec, move |low, high, _| {
            (base.wrapping_add(u64::from(high) << 32 | u64::from(low)) >> 32) as u32
        });
        // A load may overwrite its own address.
        let low = *low;
        // Each round serves the lanes that point into one region.
        let mut rest = self.exec;
        while let Some(lane) = lanes(rest).next() {
            let region = regions[lane];
            let alike = simd::mask_where(&regions, rest, move |other| other == region);
            self.addresses.start(u64::from(region) << 32, alike, MAX_DWORDS);
            for dword in 0..payload.dwords(op) {
                let byte = (base as u32).wrapping_add(4 * dword as u32);
                self.addresses.set(dword, [&low; 2], move |low, _| low.wrapping_add(byte));
            }
            self.transfer(op, &payload)?;
            rest &= !alike;
        }
        Ok(())
    }

    /// `offset` is the part of the address that all lanes share.
    fn scratch(&mut self, op: &Op, payload: &Payload, offset: u32) -> Outcome {
        let registers = &self.wave.registers;
        let base = if self.chip.has_flat_scratch_sgprs {
            registers.scalar(Reg::FLAT_SCRATCH, 2)
        } else {
            self.wave.scratch_base
        };
        if base.poison != 0 {
            return Err(poisoned("flat_scratch"));
        }
        let offsets = address_lanes(registers, self.exec, op.src(0), 0)?;
        let wave_size = registers.wave_size as u32;
        let start = self.addresses.start(base.value, self.exec, 1);
        for dword in 0..payload.dwords(op) {
            let byte = offset.wrapping_add(4 * dword as u32);
            // The lanes' dwords are interleaved.
            self.addresses.set(dword, [offsets, &LANE_NUMBERS], move |offset, lane| {
                let offset = offset.wrapping_add(byte) & 0xff_ffff;
                start.wrapping_add((offset / 4 * wave_size + lane) * 4 + offset % 4)
            });
        }
        self.transfer(op, payload)
    }
}
