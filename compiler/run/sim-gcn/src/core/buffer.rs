//! Addresses and range checks of scalar loads, LDS, buffers, pointers and scratch memory.

use gcn_isa::descriptor::{BufferFormat, Number, buffer};
use gcn_isa::{Action, Buffer, Chip, Data, Ds, Flags, Flat, Format, Operand, Reg, Smem, Type};
use sim::mask::lanes;

use super::{Core, Outcome, not_emulated, poisoned};
use crate::memory::{Private, Region};
use crate::program::{Op, span};
use crate::registers::{Lanes, MAX_LANES};

/// A buffer descriptor, taken apart.
struct Resource {
    base: u64,
    stride: u64,
    records: u64,
    /// The bytes that lie together, and how many indices are interleaved.
    swizzle: Option<(u64, u64)>,
    adds_lane: bool,
    check: RangeCheck,
}

#[derive(Clone, Copy)]
enum RangeCheck {
    IndexAndOffset,
    Index,
    NotEmpty,
    Bytes,
}

impl Resource {
    fn new(words: &[u32], indexed: bool, chip: &Chip) -> Resource {
        let get = |field: gcn_isa::descriptor::Bits| u64::from(field.get(words));
        let (stride, swizzle) = (get(buffer::STRIDE), get(buffer::swizzle(chip)));
        let element = buffer::element_size(chip).map_or(4, |field| 2 << get(field));
        let check = match (chip.has_oob_select, get(buffer::OOB_SELECT)) {
            (true, 0) => RangeCheck::IndexAndOffset,
            (true, 1) => RangeCheck::Index,
            (true, 2) => RangeCheck::NotEmpty,
            _ if swizzle != 0 && stride != 0 => RangeCheck::Index,
            _ if chip.bounds_strided_buffers_by_index && indexed && stride != 0 => {
                RangeCheck::Index
            }
            _ => RangeCheck::Bytes,
        };
        Resource {
            base: get(buffer::BASE_LO) | get(buffer::BASE_HI) << 32,
            stride,
            records: get(buffer::NUM_RECORDS),
            swizzle: (swizzle != 0).then(|| (element, 8 << get(buffer::INDEX_STRIDE))),
            adds_lane: get(buffer::ADD_TID) != 0,
            check,
        }
    }

    fn address(&self, index: u64, offset: u64, scalar_offset: u64) -> Option<u64> {
        let place = match self.swizzle {
            Some((element, indices)) => {
                (index / indices * self.stride + offset / element * element) * indices
                    + index % indices * element
                    + offset % element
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
    operands
        .iter()
        .map(|&operand| span(operand))
        .flat_map(|(first, count)| first..first + count)
        .collect()
}

impl Core<'_, '_> {
    /// The words of a descriptor in SGPRs; those that it does not have are zero.
    pub(super) fn descriptor(&self, operand: Operand) -> Outcome<[u32; 8]> {
        let (first, count) = span(operand);
        let mut words = [0; 8];
        for (index, word) in words.iter_mut().enumerate().take(count) {
            *word = self
                .defined_scalar(Operand::sgprs((first + index) as u16, 1), "its descriptor")?
                as u32;
        }
        Ok(words)
    }

    /// One dword of a vector address; zeros if the operand has not so many.
    fn address_lanes(&self, operand: Operand, dword: usize) -> Outcome<Lanes> {
        let (first, count) = span(operand);
        if dword >= count {
            return Ok([0; MAX_LANES]);
        }
        let vgpr = &self.wave.registers.vgprs[first + dword];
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
        let (first, count) = span(op.def(0));
        for dword in 0..count {
            let offset = (offset & !3).wrapping_add(4 * dword as u64);
            let word = self.load((offset < size).then(|| base.wrapping_add(offset) & !3), 4)?;
            self.wave.registers.set_scalar(Reg((first + dword) as u16), 1, word.into());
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
            Action::Atomic(_) => 4 << u32::from(op.has(Flags::WIDE)),
            _ => 1,
        };
        let (starts, base) = (
            self.address_lanes(op.src(0), 0)?,
            self.memory.address_of(Region::Private(Private::Lds)),
        );
        let limit = if self.chip.lds_needs_m0 {
            self.defined_scalar(Operand::Reg(Reg::M0, 1), "m0")?
        } else {
            u64::MAX
        };
        let step = if op.has(Flags::STRIDE_64) { 64 * bytes } else { bytes };
        let place = |lane: usize, byte: u32| {
            starts[lane].wrapping_add(match op.has(Flags::PAIR) {
                true if byte < bytes => u32::from(ds.offset0) * step + byte,
                true => u32::from(ds.offset1) * step + byte - bytes,
                false => u32::from(ds.offset0) + byte,
            })
        };
        let alignment = if !self.chip.splits_wide_buffer_accesses {
            bytes.next_power_of_two()
        } else {
            bytes.min(4)
        };
        if lanes(self.exec).any(|lane| !place(lane, 0).is_multiple_of(alignment)) {
            return Err(format!("its address is not a multiple of {alignment}"));
        }
        let is_expected_first =
            matches!(op.info.action, Action::Atomic(_)) && !self.chip.lds_compare_swap_data_first;
        let data = vgprs_of(&if is_expected_first {
            [op.src(2), op.src(1)]
        } else {
            [op.src(1), op.src(2)]
        });
        let address = |lane, byte| {
            Some(u64::from(place(lane, byte))).filter(|&at| at < limit).map(|at| base + at)
        };
        self.transfer(op, &data, span(op.def(0)), &address)
    }

    pub(super) fn buffer(&mut self, op: &Op, fields: Buffer) -> Outcome {
        let words = self.descriptor(op.src(0))?;
        let chip = self.chip;
        let resource = Resource::new(&words, fields.idxen, chip);
        let scalar_offset = self.defined_scalar(op.src(2), "its offset")?;
        let indices = self.address_lanes(op.src(1), if fields.idxen { 0 } else { 2 })?;
        let offsets = self.address_lanes(op.src(1), fields.idxen.into())?;
        let format = match op.info.action {
            Action::Load(Data::Formatted(_)) | Action::Store(Data::Formatted(_)) => {
                Some(match op.info.format {
                    Format::Mtbuf => BufferFormat::from_code(fields.format, chip),
                    _ => BufferFormat::from_descriptor_code(buffer::format(chip).get(&words), chip),
                })
            }
            _ => None,
        };
        let format = format
            .map(|known| known.ok_or("the emulator has only formats of 32-bit channels"))
            .transpose()?;
        let channels = format.map_or(4, |format| format.channels);
        let address = |lane: usize, byte: u32| {
            let index = u64::from(indices[lane]) + if resource.adds_lane { lane as u64 } else { 0 };
            let offset = offsets[lane].wrapping_add(u32::from(fields.offset) + byte);
            resource
                .address(index, offset.into(), scalar_offset)
                .filter(|_| byte < 4 * u32::from(channels))
        };
        let (first, count) = span(op.def(0));
        let loaded = count - usize::from(fields.tfe && count > 0);
        self.transfer(op, &vgprs_of(&[op.src(3)]), (first, loaded), &address)?;
        let vgprs = &mut self.wave.registers.vgprs;
        if let Some(format) = format.filter(|format| format.channels < 4 && loaded == 4) {
            let one = if format.number == Number::Float { 1f32.to_bits() } else { 1 };
            vgprs[first + 3].merge(&[one; MAX_LANES], 0, self.exec);
        }
        // All memory is resident.
        vgprs[first + loaded..first + count]
            .iter_mut()
            .for_each(|status| status.merge(&[0; MAX_LANES], 0, self.exec));
        Ok(())
    }

    pub(super) fn flat(&mut self, op: &Op, flat: Flat) -> Outcome {
        let scalar = self.defined_scalar(op.src(1), "its address")?;
        let (low, high) = (self.address_lanes(op.src(0), 0)?, self.address_lanes(op.src(0), 1)?);
        let linear = |lane: usize, byte: u32| {
            let vector = u64::from(low[lane]) | u64::from(high[lane]) << 32;
            scalar
                .wrapping_add(vector)
                .wrapping_add_signed(i64::from(flat.offset) + i64::from(byte))
        };
        let (data, result) = (vgprs_of(&[op.src(2)]), span(op.def(0)));
        if op.info.format != Format::Scratch {
            return self.transfer(op, &data, result, &|lane, byte| Some(linear(lane, byte)));
        }
        let registers = &self.wave.registers;
        let base = if !self.chip.has_flat_scratch_sgprs {
            self.wave.scratch_base
        } else {
            registers.scalar(Reg::FLAT_SCRATCH, 2)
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
