//! Addresses and range checks of scalar loads, LDS, buffers, pointers and scratch memory.

use gcn_isa::descriptor::{Bits, BufferFormat, Number, buffer};
use gcn_isa::{Action, Buffer, Chip, Data, Ds, Flags, Flat, Format, Operand, Reg, Smem, Type};
use sim::mask::lanes;

use super::{Core, Outcome, not_emulated, poisoned};
use crate::memory::{Private, Region};
use crate::program::{Op, registers_of};
use crate::registers::{Lanes, MAX_LANES};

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
        let stride = get(buffer::STRIDE);
        let swizzle = (get(buffer::swizzle(chip)) != 0).then(|| Swizzle {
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

    /// `None` if the range check fails.
    fn address(&self, index: u64, offset: u64, scalar_offset: u64) -> Option<u64> {
        let place = match self.swizzle {
            Some(Swizzle { element_bytes, records }) => {
                let group = index / records * records * self.stride;
                let row = offset / element_bytes * records * element_bytes;
                let column = index % records * element_bytes;
                group + row + column + offset % element_bytes
            }
            None => index * self.stride + offset,
        };
        let in_range = match self.check {
            RangeCheck::IndexAndOffset => index < self.records && offset < self.stride,
            RangeCheck::Index => index < self.records,
            RangeCheck::NotEmpty => self.records != 0,
            RangeCheck::Bytes => place + scalar_offset < self.records,
        };
        in_range.then_some(self.base + scalar_offset + place)
    }
}

fn vgprs_of(operands: &[Operand]) -> Vec<usize> {
    operands.iter().copied().flat_map(registers_of).collect()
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

    /// One dword of a vector address; zeros if the operand has not so many.
    fn address_lanes(&self, operand: Operand, dword: usize) -> Outcome<Lanes> {
        let Some(vgpr) = registers_of(operand).nth(dword) else { return Ok([0; MAX_LANES]) };
        let vgpr = &self.wave.registers.vgprs[vgpr];
        if vgpr.poison & self.exec == 0 { Ok(vgpr.values) } else { Err(poisoned("its address")) }
    }

    pub(super) fn scalar_load(&mut self, op: &Op, smem: Smem) -> Outcome {
        if op.info.srcs.is_empty() {
            // A cache control, or a clock, which counts steps.
            self.write_scalar(op.def(0), self.context.budget.spent().into());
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
        for (dword, sgpr) in registers_of(op.def(0)).enumerate() {
            // The hardware ignores the two lowest bits.
            let offset = (offset & !3).wrapping_add(4 * dword as u64);
            let word = self.load((offset < size).then(|| base.wrapping_add(offset) & !3), 4)?;
            self.wave.registers.set_scalar(Reg(sgpr as u16), 1, word.into());
        }
        Ok(())
    }

    pub(super) fn lds(&mut self, op: &Op, ds: Ds) -> Outcome {
        let bytes = match op.info.action {
            _ if ds.gds => return Err(not_emulated()),
            Action::Other => return self.lds_shuffle(op, ds.offset0),
            Action::Load(Data::Dwords(count)) | Action::Store(Data::Dwords(count)) => {
                4 * u32::from(count)
            }
            Action::Atomic(_) if op.has(Flags::WIDE) => 8,
            Action::Atomic(_) => 4,
            _ => 1,
        };
        let starts = self.address_lanes(op.src(0), 0)?;
        let base = self.memory.address_of(Region::Private(Private::Lds));
        let limit = if self.chip.lds_needs_m0 { self.m0()?.into() } else { u64::MAX };

        // The data of a pair is two elements of `bytes` each, whose offsets count elements.
        let step = if op.has(Flags::STRIDE_64) { 64 * bytes } else { bytes };
        let place = |lane: usize, byte: u32| {
            let offset = if !op.has(Flags::PAIR) {
                u32::from(ds.offset0) + byte
            } else if byte < bytes {
                u32::from(ds.offset0) * step + byte
            } else {
                u32::from(ds.offset1) * step + byte - bytes
            };
            starts[lane].wrapping_add(offset)
        };
        let alignment = if self.chip.splits_wide_buffer_accesses {
            bytes.min(4)
        } else {
            bytes.next_power_of_two()
        };
        if lanes(self.exec).any(|lane| !place(lane, 0).is_multiple_of(alignment)) {
            return Err(format!("its address is not a multiple of {alignment}"));
        }
        let is_expected_first =
            matches!(op.info.action, Action::Atomic(_)) && !self.chip.lds_compare_swap_data_first;
        let [first, second] = if is_expected_first { [2, 1] } else { [1, 2] };
        let data = vgprs_of(&[op.src(first), op.src(second)]);
        let address = |lane, byte| {
            let offset = u64::from(place(lane, byte));
            (offset < limit).then_some(base + offset)
        };
        self.transfer(op, &data, registers_of(op.def(0)), &address)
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
        let indices = if fields.idxen { self.address_lanes(op.src(1), 0)? } else { [0; MAX_LANES] };
        let offsets = self.address_lanes(op.src(1), fields.idxen.into())?;
        let format = self.buffer_format(op, fields, &words)?;
        let channels = format.map_or(4, |format| format.channels);
        let address = |lane: usize, byte: u32| {
            let index = u64::from(indices[lane]) + if resource.adds_lane { lane as u64 } else { 0 };
            let offset = offsets[lane].wrapping_add(u32::from(fields.offset) + byte);
            resource
                .address(index, offset.into(), scalar_offset)
                .filter(|_| byte < 4 * u32::from(channels))
        };
        let result = registers_of(op.def(0));
        let has_status = fields.tfe && !result.is_empty();
        let loaded = result.start..result.end - usize::from(has_status);
        self.transfer(op, &vgprs_of(&[op.src(3)]), loaded.clone(), &address)?;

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
        let low = self.address_lanes(op.src(0), 0)?;
        let high = self.address_lanes(op.src(0), 1)?;
        let linear = |lane: usize, byte: u32| {
            let vector = u64::from(low[lane]) | u64::from(high[lane]) << 32;
            scalar
                .wrapping_add(vector)
                .wrapping_add_signed(i64::from(flat.offset) + i64::from(byte))
        };
        let data = vgprs_of(&[op.src(2)]);
        let result = registers_of(op.def(0));
        if op.info.format != Format::Scratch {
            return self.transfer(op, &data, result, &|lane, byte| Some(linear(lane, byte)));
        }
        let registers = &self.wave.registers;
        let base = if self.chip.has_flat_scratch_sgprs {
            registers.scalar(Reg::FLAT_SCRATCH, 2)
        } else {
            self.wave.scratch_base
        };
        if base.poison != 0 {
            return Err(poisoned("flat_scratch"));
        }
        // The lanes' dwords are interleaved.
        let wave_size = registers.wave_size as u64;
        self.transfer(op, &data, result, &|lane, byte| {
            let offset = linear(lane, byte) & 0xff_ffff;
            Some(base.value.wrapping_add((offset / 4 * wave_size + lane as u64) * 4 + offset % 4))
        })
    }
}
