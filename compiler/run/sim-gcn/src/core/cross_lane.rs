//! Everything that moves values between lanes.
//!
//! The patterns speak of *quads* of four lanes and *rows* of 16.

use core_source::Diagnostic;
use gcn_isa::Opcode::{self, *};
use gcn_isa::immediate::dpp;
use gcn_isa::{Extension, Operand, Type};
use sim::Context;
use sim::mask::{first_lanes, lanes};

use super::{Core, Outcome, not_emulated};
use crate::program::{Op, first_register};
use crate::registers::{MAX_LANES, Vector, Word};

/// Whether `opcode` is a vector ALU instruction that [`Core::cross_lane`] runs.
pub fn runs(opcode: Opcode) -> bool {
    matches!(
        opcode,
        v_readfirstlane_b32
            | v_readlane_b32
            | v_writelane_b32
            | v_swap_b32
            | v_nop
            | v_permlane16_b32
            | v_permlanex16_b32
            | v_permlane64_b32
            | v_mbcnt_lo_u32_b32
            | v_mbcnt_hi_u32_b32
    )
}

/// The lane that `lane` reads under a DPP control; `None` if that is outside its row.
fn dpp_source(control: u16, lane: usize) -> Option<usize> {
    // The first lane of its row, and its place in the row.
    let row = lane & !15;
    let place = lane & 15;
    let count = usize::from(control & 15);
    match (control, control & !15) {
        // Two bits for each lane of a quad.
        (..dpp::ROW_SHL, _) => Some(lane & !3 | usize::from(control >> (lane % 4 * 2) & 3)),
        (_, dpp::ROW_SHL) => (place + count < 16).then_some(lane + count),
        (_, dpp::ROW_SHR) => (place >= count).then(|| lane - count),
        (_, dpp::ROW_ROR) => Some(row + (place + 16 - count) % 16),
        (_, dpp::ROW_SHARE) => Some(row + count),
        (_, dpp::ROW_XMASK) => Some(lane ^ count),
        (dpp::ROW_MIRROR, _) => Some(lane ^ 15),
        (dpp::ROW_HALF_MIRROR, _) => Some(lane ^ 7),
        (dpp::WAVE_SHL1, _) => (lane < 63).then_some(lane + 1),
        (dpp::WAVE_ROL1, _) => Some((lane + 1) % 64),
        (dpp::WAVE_SHR1, _) => lane.checked_sub(1),
        (dpp::WAVE_ROR1, _) => Some((lane + 63) % 64),
        (dpp::ROW_BCAST15, _) => row.checked_sub(1),
        (dpp::ROW_BCAST31, _) => (lane >= 32).then_some(31),
        _ => None,
    }
}

/// A DPP modifier, which makes each lane read its first source from another.
pub struct Dpp {
    /// For each lane, the one that it reads; `None` if that is outside its row.
    sources: [Option<u8>; MAX_LANES],
    /// The lanes whose rows and banks are on.
    enabled: u64,
    fetches_inactive: bool,
    /// A lane with nothing to read takes zero, rather than being left out.
    reads_zero: bool,
}

impl Dpp {
    /// `None` for an extension of another kind.
    pub fn new(extension: Extension) -> Option<Dpp> {
        let mut enabled = 0;
        let mut sources = [None; MAX_LANES];
        let (fetches_inactive, reads_zero) = match extension {
            Extension::Dpp16(dpp) => {
                for (lane, source) in sources.iter_mut().enumerate() {
                    *source = dpp_source(dpp.control, lane).map(|from| from as u8);
                    let is_on = dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1;
                    enabled |= u64::from(is_on) << lane;
                }
                (dpp.fetch_inactive, dpp.bound_ctrl)
            }
            Extension::Dpp8 { lanes, fetch_inactive } => {
                for (lane, source) in (0u8..).zip(&mut sources) {
                    *source = Some(lane & !7 | (lanes >> (lane % 8 * 3) & 7) as u8);
                }
                enabled = u64::MAX;
                (fetch_inactive, true)
            }
            _ => return None,
        };
        Some(Dpp { sources, enabled, fetches_inactive, reads_zero })
    }

    /// Fills `moved` from `source`, and gives the lanes that the instruction goes on to write.
    pub fn apply(&self, source: &Vector, exec: u64, moved: &mut Vector) -> u64 {
        let readable = if self.fetches_inactive { u64::MAX } else { exec };
        let mut has_source = 0;
        let mut poison = 0;
        for lane in lanes(exec) {
            let from = self.sources[lane].filter(|from| readable >> from & 1 != 0);
            let word = from.map_or(0.into(), |from| source.get(from.into()));
            moved.values[lane] = word.value;
            poison |= u64::from(word.poison) << lane;
            has_source |= u64::from(from.is_some()) << lane;
        }
        moved.poison = poison;
        self.enabled & if self.reads_zero { exec } else { has_source }
    }

    /// Turns the poison that was `moved` from inactive lanes into zeros, with a warning. The source
    /// is to blame if it takes a derivative where a quad has branched apart, and the compiler if it
    /// has left helper lanes off. Here the two look the same.
    #[cold]
    pub fn excuse_inactive_lanes(&self, exec: u64, moved: &mut Vector, context: &mut Context) {
        let reads_inactive =
            |&lane: &usize| self.sources[lane].is_some_and(|from| exec >> from & 1 == 0);
        for lane in lanes(moved.poison).filter(reads_inactive) {
            moved.set(lane, 0.into());
            context.warn_undefined(Diagnostic::warning(
                "a derivative or a quad operation reads a lane that is not running, \
                 so its result is undefined",
            ));
        }
    }
}

/// The lane that `lane` reads under a `ds_swizzle_b32` pattern.
fn swizzle_source(pattern: u16, lane: usize) -> Option<usize> {
    let field = |first: u16| usize::from(pattern >> first & 31);
    match pattern >> 12 {
        // Within 32 lanes, the lane's number goes through an AND, an OR and an XOR.
        ..8 => Some(lane & 32 | (lane & field(0) | field(5)) ^ field(10)),
        // A permutation of each quad.
        8..12 => dpp_source(pattern & 255, lane),
        // A rotation either way, which leaves the bits of a mask as they are.
        12 | 13 => {
            let kept = field(0);
            let distance = if pattern >> 10 & 1 == 0 { field(5) } else { 32 - field(5) };
            Some(lane & (32 | kept) | (lane + distance) & 31 & !kept)
        }
        _ => None,
    }
}

impl Core<'_, '_> {
    #[inline(never)]
    pub(super) fn cross_lane(&mut self, op: &Op) -> Outcome {
        let exec = self.exec;
        let wave_size = self.wave.registers.wave_size;
        let source = first_register(op.src(0));
        let result = first_register(op.def(0));
        let chosen_lane =
            || Ok::<_, String>(self.defined_scalar(op.src(1), "its lane")? as usize % wave_size);
        match op.opcode() {
            v_nop => {}
            v_readfirstlane_b32 | v_readlane_b32 => {
                let lane = if op.opcode() == v_readlane_b32 {
                    chosen_lane()?
                } else {
                    lanes(exec).next().unwrap_or(0)
                };
                self.write_scalar(op.def(0), self.wave.registers.vgprs[source].get(lane).into());
            }
            v_writelane_b32 => {
                let lane = chosen_lane()?;
                let scalar = self.read_scalar(op.src(0), Type::B32);
                let word = Word { value: scalar.value as u32, poison: scalar.is_poison_dword() };
                self.wave.registers.vgprs[result].set(lane, word);
            }
            v_swap_b32 => {
                let vgprs = &mut self.wave.registers.vgprs;
                let first = vgprs[source];
                let second = vgprs[result];
                vgprs[result].merge(&first.values, first.poison, exec);
                vgprs[source].merge(&second.values, second.poison, exec);
            }
            v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32 => self.count_lanes_below(op),
            v_permlane64_b32 if wave_size == 32 => {}
            v_permlane64_b32 => self.shuffle(op, 0, |lane, from| Some(from.get(lane ^ 32))),
            _ => self.permute_rows(op)?,
        }
        Ok(())
    }

    fn count_lanes_below(&mut self, op: &Op) {
        let first_lane = if op.opcode() == v_mbcnt_hi_u32_b32 { 32 } else { 0 };
        let [masks, bases] = [0, 1].map(|index| self.read_wide(op.src(index), Type::B32));
        for lane in lanes(self.exec) {
            let [mask, base] = [masks.get(lane), bases.get(lane)];
            let below = mask & (first_lanes(lane) >> first_lane & 0xffff_ffff).into();
            let value = below.value.count_ones().wrapping_add(base.value as u32);
            let word = Word { value, poison: below.poison | base.poison != 0 };
            self.wave.registers.vgprs[first_register(op.def(0))].set(lane, word);
        }
    }

    /// Sets each active lane of the result to what `pick` takes from source `index`, if it takes
    /// anything.
    fn shuffle(&mut self, op: &Op, index: usize, pick: impl Fn(usize, &Vector) -> Option<Word>) {
        let vgprs = &mut self.wave.registers.vgprs;
        let source = vgprs[first_register(op.src(index))];
        for lane in lanes(self.exec) {
            if let Some(word) = pick(lane, &source) {
                vgprs[first_register(op.def(0))].set(lane, word);
            }
        }
    }

    /// `v_permlane16` and `v_permlanex16`: each lane reads any lane of its own row, or of the row
    /// beside it.
    fn permute_rows(&mut self, op: &Op) -> Outcome {
        // Four bits for each lane of a row.
        let low = self.defined_scalar(op.src(1), "its pattern")?;
        let high = self.defined_scalar(op.src(2), "its pattern")?;
        let selects = low | high << 32;
        let exec = self.exec;
        let opsel = op.instruction.valu().opsel;
        let fetch_inactive = opsel & 1 != 0;
        let bound_ctrl = opsel & 2 != 0;
        let other_row = if op.opcode() == v_permlanex16_b32 { 16 } else { 0 };
        self.shuffle(op, 0, |lane, source| {
            let from = (lane & !15 ^ other_row) + (selects >> (lane % 16 * 4) & 15) as usize;
            let is_readable = fetch_inactive || exec >> from & 1 != 0;
            if is_readable { Some(source.get(from)) } else { bound_ctrl.then_some(0.into()) }
        });
        Ok(())
    }

    /// The LDS instructions that use its crossbar but no memory. Inactive lanes read as zero.
    pub(super) fn lds_shuffle(&mut self, op: &Op, offset: u16) -> Outcome {
        let exec = self.exec;
        let read = move |source: &Vector, from: usize| {
            if exec >> from & 1 != 0 { source.get(from) } else { 0.into() }
        };
        let reach = if self.chip.permutes_within_32_lanes { 32 } else { MAX_LANES };
        let addresses = match op.src(0) {
            Operand::Off => Vector::UNWRITTEN,
            operand => self.wave.registers.vgprs[first_register(operand)],
        };
        // A permute's address is four times the number of a lane.
        let named = |lane: usize| {
            let number = addresses.values[lane].wrapping_add(offset.into()) / 4;
            lane / reach * reach + number as usize % reach
        };
        match op.opcode() {
            ds_swizzle_b32 => {
                swizzle_source(offset, 0).ok_or_else(not_emulated)?;
                self.shuffle(op, 0, |lane, source| {
                    Some(read(source, swizzle_source(offset, lane)?))
                });
            }
            // Each lane fetches from the one that it names.
            ds_bpermute_b32 => self.shuffle(op, 1, |lane, source| {
                let word = read(source, named(lane));
                Some(Word { poison: word.poison || addresses.get(lane).poison, ..word })
            }),
            // Each lane sends to the one that it names, and the last sender wins.
            ds_permute_b32 => self.shuffle(op, 1, |lane, source| {
                let sender = lanes(exec).filter(|&from| named(from) == lane).last();
                Some(sender.map_or(0.into(), |from| source.get(from)))
            }),
            _ => return Err(not_emulated()),
        }
        Ok(())
    }
}
