//! The sources of ALU instructions.

use r600_isa::{Chan, Slot, Source, Special, Src};
use sim::float::SIGN;
use sim::{Result, mask, simd};

use super::alu::Issue;
use super::{Environment, Wave};
use crate::lanes::{Lanes, Word};

impl Wave<'_> {
    /// A register that is read as it is needs no copy; anything else is put into `staged`.
    #[inline(always)]
    pub(super) fn source<'s>(
        &'s self,
        src: &Src,
        issue: Issue,
        env: &Environment,
        staged: &'s mut Lanes,
    ) -> Result<&'s Lanes> {
        let kept = if src.abs { !SIGN } else { u32::MAX };
        let flipped = if src.neg { SIGN } else { 0 };
        let modified = move |bits: u32| bits & kept ^ flipped;
        let constant = |staged: &'s mut Lanes, bits| Ok(&*staged.fill(modified(bits)));
        let values = match src.source {
            Source::Gpr(gpr) if src.relative => {
                self.read_indexed(gpr, src.chan, staged)?;
                simd::update(&mut staged.bits, u64::MAX, modified);
                return Ok(staged);
            }
            Source::Gpr(gpr) => self.read(gpr.into(), src.chan)?,
            Source::PreviousVector => self.previous(src.chan.into())?,
            Source::PreviousScalar => self.previous(Slot::T)?,
            Source::Special(special @ (Special::LdsQueueA | Special::LdsPopA)) => {
                self.queued(0, special)?
            }
            Source::Special(special @ (Special::LdsQueueB | Special::LdsPopB)) => {
                self.queued(1, special)?
            }
            Source::Special(special) => return constant(staged, self.special(special)),
            Source::Literal => {
                return constant(
                    staged,
                    *issue.group.literals.get(src.chan as usize).unwrap_or(&0),
                );
            }
            Source::Kcache { .. } if src.relative => {
                return Err(self.error("indexed kcache reads are not emulated"));
            }
            Source::Kcache { set, index } => {
                let window = &issue.clause.kcache[usize::from(set)];
                return constant(staged, self.read_constant(window, index, src.chan, env)?);
            }
            Source::Param(_) => return Err(self.error("only interpolation can read a parameter")),
        };
        if !src.abs && !src.neg {
            return Ok(values);
        }
        let bits = &values.bits;
        simd::map(bits, bits, bits, &mut staged.bits, u64::MAX, move |bits, _, _| modified(bits));
        staged.taint = values.taint;
        Ok(staged)
    }

    /// `PV` or `PS`.
    #[inline(always)]
    fn previous(&self, slot: Slot) -> Result<&Lanes> {
        self.clause.previous.get(slot as usize).ok_or_else(|| {
            self.error(format_args!(
                "the result of slot {} in the group before does not exist",
                slot.letter()
            ))
        })
    }

    /// The oldest result in a queue of LDS.
    fn queued(&self, queue: usize, name: Special) -> Result<&Lanes> {
        let oldest = self.clause.lds_queues[queue].front();
        oldest.ok_or_else(|| self.error(format_args!("{} is read while it is empty", name.name())))
    }

    fn special(&self, special: Special) -> u32 {
        match special {
            Special::MaskLow => self.active as u32,
            Special::MaskHigh => (self.active >> 32) as u32,
            // One wave runs at a time, always in the first place of the first unit.
            _ => special.constant().unwrap_or(0),
        }
    }

    pub(super) fn address_register(&self) -> Result<&Lanes> {
        let address = self.clause.address.as_deref();
        address
            .ok_or_else(|| self.error("AR is used, but no earlier group of this clause loaded it"))
    }

    /// The GPR that a lane's relative address names; `None` outside those that exist.
    pub(super) fn indexed_gpr(&self, base: u8, address: &Lanes, lane: usize) -> Option<usize> {
        let gpr = usize::from(base).checked_add_signed(address.bits[lane] as i32 as isize)?;
        (gpr < self.shader.config.gprs as usize).then_some(gpr)
    }

    /// Which elements of an array have been written is up to the source, so the others are
    /// undefined, not poison.
    fn read_indexed(&self, base: u8, chan: Chan, values: &mut Lanes) -> Result<()> {
        let address = self.address_register()?;
        *values = Lanes::POISON;
        for lane in mask::lanes(self.active) {
            let word = match self.indexed_gpr(base, address, lane) {
                Some(gpr) => self.read(gpr, chan)?.word(lane),
                None => Word::Undefined,
            };
            values.set(lane, if word == Word::Poison { Word::Undefined } else { word });
        }
        values.taint |= address.taint;
        Ok(())
    }
}
