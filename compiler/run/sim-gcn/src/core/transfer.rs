//! Loads, stores and atomics of a whole wave, once its addresses are known.

use std::ops::Range;

use core_pipeline::float::{from_double, to_double};
use gcn_isa::{Action, AtomicOp, Data, Flags, Narrow};
use sim::mask::lanes;
use sim::simd::{self, Lanes, MAX_LANES};
use sim::{Access, AccessKind};

use super::{Core, Outcome, not_emulated, poisoned};
use crate::memory::{Private, Region};
use crate::program::{Op, registers_of};
use crate::registers::Word;

/// The most registers that one instruction loads or stores.
pub const MAX_DWORDS: usize = 4;

/// Where the lanes' data lies. It is large, so one serves every instruction in turn.
pub struct Addresses {
    /// The address at which their region starts.
    pub region: u64,
    pub lanes: u64,
    /// For each register of the data, each lane's byte in the region.
    pub offsets: [Lanes; MAX_DWORDS],
    /// For each register, the lanes that pass the range check. The others load zero, and store
    /// nothing.
    pub in_range: [u64; MAX_DWORDS],
    /// So many registers in a row lie together in memory.
    pub run: usize,
}

impl Addresses {
    pub const EMPTY: Addresses = Addresses {
        region: 0,
        lanes: 0,
        offsets: [[0; MAX_LANES]; MAX_DWORDS],
        in_range: [0; MAX_DWORDS],
        run: 1,
    };

    /// Starts on an access, and gives the offset of `base` in its region.
    pub fn start(&mut self, base: u64, lanes: u64, run: usize) -> u32 {
        self.region = base & !u64::from(u32::MAX);
        self.lanes = lanes;
        self.in_range = [lanes; MAX_DWORDS];
        self.run = run.max(1);
        base as u32
    }

    /// Sets the offsets of one register to what `place` makes of two values of each lane.
    #[inline(always)]
    pub fn set(&mut self, dword: usize, [a, b]: [&Lanes; 2], place: impl Fn(u32, u32) -> u32) {
        let offsets = &mut self.offsets[dword];
        simd::map(
            a,
            b,
            b,
            offsets,
            self.lanes,
            #[inline(always)]
            move |a, b, _| place(a, b),
        );
    }

    /// Keeps the lanes of one register whose `values`, or else whose offsets, pass a test.
    #[inline(always)]
    pub fn require(&mut self, dword: usize, values: Option<&Lanes>, test: impl Fn(u32) -> bool) {
        let values = values.unwrap_or(&self.offsets[dword]);
        self.in_range[dword] = simd::mask_where(values, self.in_range[dword], test);
    }
}

/// The registers that an instruction moves.
#[derive(Clone)]
pub struct Payload {
    /// The VGPRs that are stored; for a compare-and-swap, the new value before the expected one.
    pub data: [Range<usize>; 2],
    /// The VGPRs that are loaded.
    pub result: Range<usize>,
}

impl Payload {
    fn stored(&self) -> impl Iterator<Item = usize> + use<> {
        self.data.clone().into_iter().flatten()
    }

    /// How many addresses each lane needs.
    pub fn dwords(&self, op: &Op) -> usize {
        match op.info.action {
            Action::Load(_) => self.result.len(),
            Action::Atomic(_) => 1 + usize::from(op.has(Flags::WIDE)),
            _ => self.data[0].len() + self.data[1].len(),
        }
    }
}

/// The value that an atomic leaves in memory. `wide` says that the values have 64 bits.
#[inline(always)]
pub fn atomic(operation: AtomicOp, old: u64, data: u64, expected: u64, wide: bool) -> u64 {
    let signed = |value: u64| if wide { value as i64 } else { (value as i32).into() };
    // A double has digits enough that the sum of two floats comes out as if rounded once.
    let float = |combine: fn(f64, f64) -> f64| {
        let bits = if wide { 64 } else { 32 };
        from_double(combine(to_double(old, bits), to_double(data, bits)), bits)
    };
    match operation {
        AtomicOp::Add => old.wrapping_add(data),
        AtomicOp::Sub => old.wrapping_sub(data),
        AtomicOp::SMin => signed(old).min(signed(data)) as u64,
        AtomicOp::SMax => signed(old).max(signed(data)) as u64,
        AtomicOp::UMin => old.min(data),
        AtomicOp::UMax => old.max(data),
        AtomicOp::And => old & data,
        AtomicOp::Or => old | data,
        AtomicOp::Xor => old ^ data,
        // These two count round from 0 to `data`.
        AtomicOp::Inc if old >= data => 0,
        AtomicOp::Inc => old + 1,
        AtomicOp::Dec if old == 0 || old > data => data,
        AtomicOp::Dec => old - 1,
        AtomicOp::Swap => data,
        AtomicOp::OrderedAdd if old as u32 == data as u32 => {
            let next_turn = (old as u32).wrapping_add(1) % gcn_isa::immediate::ordered::IDS;
            let count = ((old >> 32) as u32).wrapping_add((data >> 32) as u32);
            u64::from(count) << 32 | u64::from(next_turn)
        }
        AtomicOp::OrderedAdd => old,
        AtomicOp::CompareSwap if old == expected => data,
        AtomicOp::CompareSwap => old,
        AtomicOp::FMin => float(libm::fminimum_num),
        AtomicOp::FMax => float(libm::fmaximum_num),
        AtomicOp::FAdd => float(|old, data| old + data),
    }
}

/// The bytes that go to or from each register.
pub fn size_of(data: Data) -> usize {
    match data {
        Data::Small(Narrow::U8 | Narrow::I8) => 1,
        Data::Small(_) => 2,
        _ => 4,
    }
}

impl Core<'_, '_> {
    /// Moves the payload to or from [`Core::addresses`].
    pub(super) fn transfer(&mut self, op: &Op, payload: &Payload) -> Outcome {
        let dwords = payload.dwords(op);
        let (kind, size, missed) = match op.info.action {
            Action::Load(what) => (AccessKind::Load, size_of(what), self.load(op, what, payload)),
            Action::Store(what) => {
                (AccessKind::Store, size_of(what), self.store(op, what, payload)?)
            }
            Action::Atomic(operation) => {
                (AccessKind::Atomic, 4, self.atomic(op, operation, payload)?)
            }
            _ => return Err(not_emulated()),
        };
        for (dword, missed) in missed.into_iter().enumerate() {
            if let Some(lane) = lanes(missed).next() {
                let offset = self.addresses.offsets[dword][lane];
                self.missed(self.addresses.region + u64::from(offset), kind != AccessKind::Load)?;
                self.addresses.in_range[dword] &= !missed;
            }
        }
        if self.context.is_observed() {
            self.report(kind, dwords, size as u32);
        }
        Ok(())
    }

    /// Tells the context of each run of registers, or of each register if only part of a run was
    /// in range.
    fn report(&mut self, kind: AccessKind, dwords: usize, size: u32) {
        let Addresses { region, lanes, ref offsets, in_range, run } = *self.addresses;
        let in_range = &in_range[..dwords];
        let space = self.memory.resolve(region).0.space();
        let run = if in_range.iter().all(|&mask| mask == in_range[0]) { run } else { 1 };
        for (offsets, &mask) in offsets.iter().zip(in_range).step_by(run) {
            let bytes = size * run.min(dwords) as u32;
            self.context.note_access(Access { space, kind, lanes: mask, offsets, bytes });
            self.context.note_miss(lanes & !mask & !self.wave.helpers);
        }
    }

    /// These three give, for each register, the lanes that found no memory at their address.
    fn load(&mut self, op: &Op, what: Data, payload: &Payload) -> [u64; MAX_DWORDS] {
        let Addresses { region, lanes: active, ref offsets, in_range, .. } = *self.addresses;
        let view = self.memory.view(&mut self.context.resources, region);
        let loaded = &mut self.staging.result;
        let mut missed = [0; MAX_DWORDS];
        for (dword, vgpr) in payload.result.clone().enumerate() {
            missed[dword] = view.gather(&offsets[dword], in_range[dword], size_of(what), loaded);
            match what {
                Data::Small(Narrow::I8) => {
                    simd::update(&mut loaded.values, active, |it| it as i8 as u32)
                }
                Data::Small(Narrow::I16) => {
                    simd::update(&mut loaded.values, active, |it| it as i16 as u32)
                }
                _ => {}
            }
            let register = &mut self.wave.registers.vgprs[vgpr];
            if op.has(Flags::MERGES) {
                // It loads one half, and the other keeps its value.
                let shift = if op.has(Flags::D16_HI) { 16 } else { 0 };
                for (new, old) in loaded.values.iter_mut().zip(&register.values) {
                    *new = old & !(0xffff << shift) | (*new & 0xffff) << shift;
                }
                loaded.poison &= register.poison;
            }
            register.merge(&loaded.values, loaded.poison, active);
        }
        missed
    }

    fn store(&mut self, op: &Op, what: Data, payload: &Payload) -> Outcome<[u64; MAX_DWORDS]> {
        let mut missed = [0; MAX_DWORDS];
        let shift = if op.has(Flags::D16_HI) { 16 } else { 0 };
        for (dword, vgpr) in payload.stored().enumerate() {
            let Addresses { region, ref offsets, in_range, .. } = *self.addresses;
            let register = &self.wave.registers.vgprs[vgpr];
            self.check_store(in_range[dword], register.poison)?;
            let mut view = self.memory.view(&mut self.context.resources, region);
            for lane in lanes(in_range[dword]) {
                let word = Word { value: register.values[lane] >> shift, ..register.get(lane) };
                if view.store(offsets[dword][lane] as usize, size_of(what), word).is_none() {
                    missed[dword] |= 1 << lane;
                }
            }
        }
        Ok(missed)
    }

    fn atomic(
        &mut self,
        op: &Op,
        operation: AtomicOp,
        payload: &Payload,
    ) -> Outcome<[u64; MAX_DWORDS]> {
        let poison = payload.stored().fold(0, |all, it| all | self.wave.registers.vgprs[it].poison);
        self.check_store(self.addresses.in_range[0], poison)?;
        Ok(if op.has(Flags::WIDE) {
            self.atomic_of::<2>(op, operation, payload, poison)
        } else {
            self.atomic_of::<1>(op, operation, payload, poison)
        })
    }

    /// Each lane in turn reads, changes and writes a value of so many dwords.
    fn atomic_of<const DWORDS: usize>(
        &mut self,
        op: &Op,
        operation: AtomicOp,
        payload: &Payload,
        operand_poison: u64,
    ) -> [u64; MAX_DWORDS] {
        let Addresses { region, lanes: active, ref offsets, in_range, .. } = *self.addresses;
        let vgprs = &mut self.wave.registers.vgprs;
        let mut stored = payload.stored();
        let [data, expected]: [[Option<usize>; DWORDS]; 2] =
            [(); 2].map(|()| std::array::from_fn(|_| stored.next()));
        let result = registers_of(op.def(0));
        let mut view = self.memory.view(&mut self.context.resources, region);
        let mut missed = [0; MAX_DWORDS];
        for lane in lanes(active) {
            let place = |dword: usize| {
                (in_range[dword] >> lane & 1 != 0).then_some(offsets[dword][lane] as usize)
            };
            let operand = |registers: &[Option<usize>; DWORDS]| {
                let words =
                    registers.iter().rev().map(|it| it.map_or(0, |it| vgprs[it].values[lane]));
                words.fold(0, |value, word| value << 32 | u64::from(word))
            };
            let mut old = 0;
            let mut poison = operand_poison >> lane & 1 != 0;
            for dword in 0..DWORDS {
                let word = place(dword).and_then(|offset| view.load(offset, 4)).unwrap_or(0.into());
                old |= u64::from(word.value) << (32 * dword);
                poison |= word.poison;
            }
            let new = atomic(operation, old, operand(&data), operand(&expected), DWORDS == 2);
            for (dword, missed) in missed.iter_mut().enumerate().take(DWORDS) {
                let half = |value: u64| Word { value: (value >> (32 * dword)) as u32, poison };
                if place(dword).is_some_and(|offset| view.store(offset, 4, half(new)).is_none()) {
                    *missed |= 1 << lane;
                }
                if dword < result.len() {
                    vgprs[result.start + dword].set(lane, half(old));
                }
            }
        }
        missed
    }

    fn check_store(&self, mask: u64, poison: u64) -> Outcome {
        // Only shaders read private memory, apart from the factors, which the tessellator does.
        match self.memory.resolve(self.addresses.region).0 {
            Region::Private(which) if which != Private::TessFactors => Ok(()),
            _ => self.check_visible_store(mask, poison),
        }
    }

    /// Checks a store whose effect outlives the shaders.
    pub(super) fn check_visible_store(&self, mask: u64, poison: u64) -> Outcome {
        match lanes(mask & (self.wave.helpers | poison)).next() {
            None => Ok(()),
            Some(lane) if self.wave.helpers >> lane & 1 != 0 => {
                Err(format!("lane {lane} stores to memory, but is a helper lane"))
            }
            Some(lane) => Err(poisoned(&format!("what lane {lane} stores"))),
        }
    }

    /// An index out of range in the source can lead just outside a region, so that is only a
    /// warning.
    #[cold]
    pub(super) fn missed(&mut self, address: u64, is_store: bool) -> Outcome {
        let name = match self.memory.resolve(address).0 {
            Region::Private(which) => which.name(),
            Region::Driver if !is_store => "the descriptors and push constants",
            Region::Vertices if !is_store => return Ok(()),
            Region::Buffer(index) if (1..self.context.resources.buffers.len()).contains(&index) => {
                "a buffer"
            }
            _ => return Err(format!("there is no memory that it can use at address {address:#x}")),
        };
        self.warn(&format!("an access is outside {name}"));
        Ok(())
    }
}
