//! Which temporary is in which register.

use std::ops::Range;

use gcn_isa::Reg;

use crate::{Demand, FIRST_VGPR, REGISTER_COUNT, RegClass, Temp};

#[derive(Clone)]
pub struct RegisterFile {
    owners: [Option<Temp>; REGISTER_COUNT],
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
        Self { owners: [None; REGISTER_COUNT], bound }
    }

    pub fn clear(&mut self) {
        self.owners[..=usize::from(Reg::EXEC_HI.0)].fill(None);
        self.owners[FIRST_VGPR..FIRST_VGPR + self.bound.vgprs as usize].fill(None);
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
        self.admits(reg, class) && self.owners[span(reg, class)].iter().all(Option::is_none)
    }

    pub fn fill(&mut self, reg: Reg, temp: Temp) {
        self.owners[span(reg, temp.class())].fill(Some(temp));
    }

    /// Leaves alone the registers that another value has taken meanwhile.
    pub fn remove(&mut self, reg: Reg, temp: Temp) {
        for owner in &mut self.owners[span(reg, temp.class())] {
            if *owner == Some(temp) {
                *owner = None;
            }
        }
    }

    pub fn is_empty(&self, register: usize) -> bool {
        self.owners[register].is_none()
    }

    /// The temporaries that lie at least partly in `registers`.
    pub fn owners_in(&self, registers: Range<usize>) -> Vec<Temp> {
        let mut owners: Vec<Temp> = self.owners[registers].iter().flatten().copied().collect();
        owners.dedup();
        owners
    }

    /// How many dwords would have to move to clear `registers`.
    pub fn size_of_owners(&self, registers: Range<usize>) -> usize {
        let runs = self.owners[registers].chunk_by(|a, b| a == b);
        runs.filter_map(|run| run[0]).map(Temp::size).sum()
    }

    /// A place in the smallest gap that `class` fits, which keeps large gaps for vectors. Gaps end
    /// where `usable` fails.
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
