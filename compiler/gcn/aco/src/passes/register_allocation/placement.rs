//! Finds registers for one result, moving other values out of the way if it has to.
//!
//! In rising order of cost: free registers, evicting other values, the VGPRs of one wave less,
//! and packing the whole file.

use std::cmp::Reverse;

use gcn_isa::{Opcode, Reg};

use super::Allocator;
use super::file::{RegisterFile, span};
use super::hints::inherited_operand;
use crate::analysis::allowance;
use crate::{Demand, Instruction, Operand, Pseudo, RegClass, Temp};

/// How many of the cheapest places are tried before the file grows.
const EVICTION_ATTEMPTS: usize = 12;

impl Allocator<'_> {
    /// None only if the live values and `temp` together exceed the file.
    pub(super) fn place(&mut self, temp: Temp, instr: Option<&Instruction>) -> Option<()> {
        loop {
            if let Some(reg) = self.find_free(temp, instr) {
                self.define(temp, reg);
                return Some(());
            }
            if self.evict_for(temp) {
                return Some(());
            }
            if !temp.is_vgpr() || self.file.bound.vgprs == self.limit.vgprs {
                return self.compact_for(temp);
            }
            // One more register costs a wave, and that wave's registers come with it.
            let needed = Demand { vgprs: self.file.bound.vgprs + 1, sgprs: 0 };
            let waves = allowance::waves_at(self.program, needed);
            self.file.bound.vgprs = allowance::vgprs_at(self.program, waves).max(needed.vgprs);
        }
    }

    /// For a result that must be in `reg`.
    pub(super) fn place_at(&mut self, temp: Temp, reg: Reg) -> Option<()> {
        if self.try_at(temp, reg) {
            return Some(());
        }
        self.compact(temp.class())?;
        self.try_at(temp, reg).then_some(())
    }

    /// The best registers that nothing has to leave.
    fn find_free(&mut self, temp: Temp, instr: Option<&Instruction>) -> Option<Reg> {
        let class = temp.class();
        let shuns_vcc = instr.and_then(Instruction::opcode).is_some_and(Opcode::is_pseudo_scalar);
        let is_free =
            |reg: &Reg| self.file.is_free(*reg, class) && !(shuns_vcc && *reg == Reg::VCC);
        let inherited = instr.and_then(inherited_operand).map(|source| self.homes[source.id()]);
        // A copy of a dying value is free where it is. Anything else should first serve the vector
        // that it joins.
        let is_copy = instr.is_some_and(|instr| instr.is(Pseudo::Copy));
        if is_copy && let Some(reg) = inherited.filter(is_free) {
            return Some(reg);
        }
        let in_vector = self.hints.vector_of(temp);
        let planned = in_vector.and_then(|(vector, offset)| {
            let first = self.hints.wishes(vector).next()?;
            Some(Reg(first.0 + offset))
        });
        let vcc = self.hints.likes_vcc(temp).then_some(Reg::VCC);
        let wishes = planned.into_iter().chain(self.hints.wishes(temp));
        let granted = wishes.chain(inherited).chain(vcc).find(is_free);
        if let Some(reg) = granted {
            return Some(reg);
        }

        // The first part of a vector looks for room for the whole.
        if planned.is_none()
            && let Some((vector, offset)) = in_vector
            && let Some(first) = self.search(vector.class())
            && self.file.is_free(Reg(first.0 + offset), class)
        {
            return Some(Reg(first.0 + offset));
        }
        self.vacated_for(temp)
            .or_else(|| self.search(class))
            .or_else(|| self.file.best_fit(class, |_| true))
    }

    /// A result follows its operands anyway, so taking the place of one ties nothing down.
    fn vacated_for(&self, result: Temp) -> Option<Reg> {
        if !self.rotation.serves(result.class()) {
            return None;
        }
        let dying = self.step.dying.iter();
        let alike = dying.filter(|&&operand| self.rotation.may_succeed(result, operand));
        alike.map(|operand| self.homes[operand.id()]).find(|&reg| {
            reg != Reg::VCC
                && self.file.is_free(reg, result.class())
                && !self.hints.is_wanted(reg.0.into(), self.now)
        })
    }

    /// Empty registers that no other value hopes for.
    fn search(&mut self, class: RegClass) -> Option<Reg> {
        let unwanted = |register| !self.hints.is_wanted(register, self.now);
        if self.rotation.serves(class)
            && let Some(reg) = self.rotation.take(&self.file, class, unwanted)
        {
            return Some(reg);
        }
        self.file.best_fit(class, unwanted)
    }

    /// Builds a vector where the most of its parts already are.
    pub(super) fn place_vector(&mut self, vector: Temp, parts: &[Operand]) -> Option<()> {
        // Each possible start, with the dwords that would need no move.
        let mut in_place: Vec<(Reg, usize)> = Vec::new();
        let mut offset = 0;
        for part in parts {
            if part.kill
                && let Some(temp) = part.temp()
                && let Some(first) = self.homes[temp.id()].0.checked_sub(offset).map(Reg)
            {
                match in_place.iter_mut().find(|(known, _)| *known == first) {
                    Some((_, dwords)) => *dwords += part.size(),
                    None => in_place.push((first, part.size())),
                }
            }
            offset += part.size() as u16;
        }
        in_place.retain(|&(first, _)| self.file.admits(first, vector.class()));
        let saving = |&(first, dwords): &(Reg, usize)| {
            dwords as isize - self.eviction_cost(first, vector.class()) as isize
        };
        match in_place.iter().max_by_key(|candidate| saving(candidate)) {
            Some(best) if saving(best) > 0 && self.try_at(vector, best.0) => Some(()),
            _ => self.place(vector, None),
        }
    }

    /// A `p_pack` is free in the register that already has both its halves.
    pub(super) fn place_pair(&mut self, pair: Temp, pack: &Instruction) -> Option<()> {
        let [low, high] = [0, 1].map(|index| self.home_of(pack.operands[index]));
        match low {
            Some(reg) if low == high && self.file.is_free(reg, pair.class()) => {
                self.define(pair, reg);
                Some(())
            }
            _ => self.place(pair, Some(pack)),
        }
    }

    fn eviction_cost(&self, first: Reg, class: RegClass) -> usize {
        self.file.size_of_owners(span(first, class))
    }

    /// Tries the places where the fewest dwords would have to move.
    fn evict_for(&mut self, temp: Temp) -> bool {
        let class = temp.class();
        let mut places = Vec::new();
        for first in self.file.on_offer(class) {
            let reg = Reg(first as u16);
            if self.file.admits(reg, class) {
                places.push((self.eviction_cost(reg, class), reg));
            }
        }
        places.sort_unstable();
        for (_, reg) in places.into_iter().take(EVICTION_ATTEMPTS) {
            if self.try_at(temp, reg) {
                return true;
            }
        }
        false
    }

    /// Puts `temp` at `reg` if everything that is there finds another place. Changes nothing
    /// otherwise.
    fn try_at(&mut self, temp: Temp, reg: Reg) -> bool {
        let evicted = self.file.owners_in(span(reg, temp.class()));
        if !evicted.is_empty() {
            let Some(moves) = self.plan_eviction(temp, reg, evicted) else { return false };
            self.apply(&moves);
        }
        self.define(temp, reg);
        true
    }

    /// The file must be in order twice: before the instruction, with its dying operands, and after
    /// it, with its results.
    fn plan_eviction(
        &self,
        temp: Temp,
        reg: Reg,
        mut evicted: Vec<Temp>,
    ) -> Option<Vec<(Temp, Reg)>> {
        if evicted.iter().any(|owner| self.step.results.contains(owner)) {
            return None;
        }
        let home = |temp: Temp| self.homes[temp.id()];
        let mut after = self.file.clone();
        for &owner in &evicted {
            after.remove(home(owner), owner);
        }
        let mut before = after.clone();
        for &result in &self.step.results {
            before.remove(home(result), result);
        }
        for &operand in &self.step.dying {
            before.fill(home(operand), operand);
        }
        after.fill(reg, temp);

        // The largest go first, while there are still large gaps.
        evicted.sort_by_key(|owner| Reverse(owner.size()));
        let mut moves = Vec::new();
        // An evicted value may take the place of a dying operand, which must then move too.
        let mut displaced = Vec::new();
        for owner in evicted {
            let class = owner.class();
            let free_throughout = after.best_fit(class, |register| before.is_empty(register));
            let place = free_throughout.or_else(|| after.best_fit(class, |_| true))?;
            for operand in before.owners_in(span(place, class)) {
                before.remove(home(operand), operand);
                displaced.push(operand);
            }
            before.fill(place, owner);
            after.fill(place, owner);
            moves.push((owner, place));
        }
        displaced.sort_by_key(|operand| Reverse(operand.size()));
        for operand in displaced {
            let place = before.best_fit(operand.class(), |_| true)?;
            before.fill(place, operand);
            moves.push((operand, place));
        }
        Some(moves)
    }

    /// All leave before any arrives, since one may go where another was.
    fn apply(&mut self, moves: &[(Temp, Reg)]) {
        for &(temp, _) in moves {
            self.vacate(temp);
            if !self.step.results.contains(&temp)
                && self.step.moved.iter().all(|&(known, _)| known != temp)
            {
                self.step.moved.push((temp, self.homes[temp.id()]));
            }
        }
        for &(temp, reg) in moves {
            self.homes[temp.id()] = reg;
            if !self.step.dying.contains(&temp) {
                self.file.fill(reg, temp);
            }
        }
    }

    fn compact_for(&mut self, temp: Temp) -> Option<()> {
        self.compact(temp.class())?;
        let reg = self.file.best_fit(temp.class(), |_| true)?;
        self.define(temp, reg);
        Some(())
    }

    /// The last resort: packs one file from its start, with dying operands and results sharing what
    /// comes after.
    fn compact(&mut self, class: RegClass) -> Option<()> {
        let offer = self.file.on_offer(class);
        let (results, lasting): (Vec<Temp>, Vec<Temp>) = self
            .file
            .owners_in(offer.clone())
            .into_iter()
            .partition(|owner| self.step.results.contains(owner));
        let in_file = |operand: &Temp| offer.contains(&self.homes[operand.id()].0.into());
        let dying = self.step.dying.iter().copied().filter(in_file).collect();
        let mut packed = RegisterFile::new(self.file.bound);
        let mut moves = Vec::new();
        pack(&mut packed, lasting, &mut moves)?;
        pack(&mut packed.clone(), dying, &mut moves)?;
        pack(&mut packed, results, &mut moves)?;
        self.apply(&moves);
        Some(())
    }
}

/// The most strictly aligned go first, so that padding leaves few holes.
fn pack(file: &mut RegisterFile, mut temps: Vec<Temp>, moves: &mut Vec<(Temp, Reg)>) -> Option<()> {
    temps.sort_by_key(|temp| Reverse(temp.class().alignment()));
    for temp in temps {
        let reg = file.best_fit(temp.class(), |_| true)?;
        file.fill(reg, temp);
        moves.push((temp, reg));
    }
    Some(())
}
