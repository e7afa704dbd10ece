//! Which temporary is in which half of which register.

use std::ops::Range;

use gcn_isa::Reg;

use crate::{Demand, FIRST_VGPR, REGISTER_COUNT, RegClass, Temp};

type Owners = [Option<Temp>; 2];

const EMPTY: Owners = [None; 2];

#[derive(Clone)]
pub struct RegisterFile {
    /// Of the low and the high half. Most values take both.
    owners: [Owners; REGISTER_COUNT],
    /// How many registers of each file are on offer. vcc comes on top, but only for those who ask
    /// for it.
    pub bound: Demand,
}

/// The numbers of the registers that a value takes if it starts at `reg`.
pub fn span(reg: Reg, class: RegClass) -> Range<usize> {
    usize::from(reg.0)..usize::from(reg.0) + class.size()
}

impl RegisterFile {
    pub fn new(bound: Demand) -> Self {
        Self { owners: [EMPTY; REGISTER_COUNT], bound }
    }

    pub fn clear(&mut self) {
        self.owners[..=usize::from(Reg::EXEC_HI.0)].fill(EMPTY);
        self.owners[FIRST_VGPR..FIRST_VGPR + self.bound.vgprs as usize].fill(EMPTY);
    }

    pub fn on_offer(&self, class: RegClass) -> Range<usize> {
        let first = if class.is_vgpr() { FIRST_VGPR } else { 0 };
        first..first + self.bound.in_file(class.is_vgpr()) as usize
    }

    /// Whether a value of `class` may start at `reg`.
    pub fn admits(&self, reg: Reg, class: RegClass) -> bool {
        if reg == Reg::VCC && !class.is_vgpr() && class.size() <= 2 {
            return true;
        }
        let span = span(reg, class);
        let offer = self.on_offer(class);
        offer.start <= span.start
            && span.end <= offer.end
            && span.start.is_multiple_of(class.alignment())
    }

    pub fn is_free(&self, reg: Reg, class: RegClass) -> bool {
        let has_room = |owners: &Owners| owners[class.halves()].iter().all(Option::is_none);
        self.admits(reg, class) && self.owners[span(reg, class)].iter().all(has_room)
    }

    pub fn fill(&mut self, reg: Reg, temp: Temp) {
        for owners in &mut self.owners[span(reg, temp.class())] {
            owners[temp.class().halves()].fill(Some(temp));
        }
    }

    /// Leaves alone the registers that another value has taken meanwhile.
    pub fn remove(&mut self, reg: Reg, temp: Temp) {
        for owner in self.owners[span(reg, temp.class())].as_flattened_mut() {
            if *owner == Some(temp) {
                *owner = None;
            }
        }
    }

    pub fn is_empty(&self, register: usize) -> bool {
        self.owners[register] == EMPTY
    }

    /// Whether two values have a half of the register each.
    pub fn is_shared(&self, reg: Reg) -> bool {
        matches!(self.owners[usize::from(reg.0)], [Some(low), Some(high)] if low != high)
    }

    /// The temporaries that lie at least partly in `registers`.
    pub fn owners_in(&self, registers: Range<usize>) -> Vec<Temp> {
        let halves = self.owners[registers].as_flattened();
        let mut owners: Vec<Temp> = halves.iter().flatten().copied().collect();
        owners.dedup();
        owners
    }

    /// How many moves it would take to clear `registers`.
    pub fn size_of_owners(&self, registers: Range<usize>) -> usize {
        let runs = self.owners[registers].as_flattened().chunk_by(|a, b| a == b);
        runs.filter_map(|run| run[0]).map(Temp::size).sum()
    }

    /// A place in the smallest gap that `class` fits, which keeps large gaps for vectors. Gaps end
    /// where `usable` fails. A half gets an empty register too; only a hint makes it share one.
    pub fn best_fit(&self, class: RegClass, usable: impl Fn(usize) -> bool) -> Option<Reg> {
        let offer = self.on_offer(class);
        // The size of the best gap so far, and the place in it.
        let mut best: Option<(usize, usize)> = None;
        let is_open = |register: &usize| self.is_empty(*register) && usable(*register);
        let mut end = offer.start;
        while let Some(start) = (end..offer.end).find(is_open) {
            end = (start + 1..offer.end).find(|register| !is_open(register)).unwrap_or(offer.end);
            let first = start.next_multiple_of(class.alignment());
            // All SGPRs are on offer, but those that are never touched need not be allocated.
            let gap = if end == offer.end && !class.is_vgpr() { usize::MAX } else { end - start };
            if first + class.size() <= end && best.is_none_or(|(smallest, _)| gap < smallest) {
                best = Some((gap, first));
                if gap == class.size() {
                    break;
                }
            }
        }
        best.map(|(_, first)| Reg(first as u16))
    }
}
