//! Keeps the windows that are open at one point of a program.
//!
//! For each instruction, ask for its [`conflicts`](Tracker::conflicts) and then
//! [`step`](Tracker::step) over it. Where paths meet, [`join`](Tracker::join) their trackers.

use super::lead_up::LeadUp;
use super::rule::{Ownership, Registers, Window};
use super::{Access, Conflict, Kind, Remedy, Rule, RuleSet};
use crate::{Chip, DepCtr, RegisterSet, WaitCounts};

/// What is known of the lanes that an instruction runs on.
///
/// The two sides of a divergent branch may use one VGPR for different lanes, and then need not wait
/// for each other.
pub trait Lanes: Clone {
    /// Whether one of the lanes may be among those that are `active` now.
    fn meets(&self, active: &Self) -> bool;
    /// Whether it has all the lanes of `other`.
    fn covers(&self, other: &Self) -> bool;
    /// Adds the lanes of `other`.
    fn join(&mut self, other: &Self);
}

/// Nothing is known: any lane may be active anywhere.
impl Lanes for () {
    fn meets(&self, _: &()) -> bool {
        true
    }

    fn covers(&self, _: &()) -> bool {
        true
    }

    fn join(&mut self, _: &()) {}
}

/// The value of exec.
impl Lanes for u64 {
    #[inline]
    fn meets(&self, active: &u64) -> bool {
        self & active != 0
    }

    #[inline]
    fn covers(&self, other: &u64) -> bool {
        other & !self == 0
    }

    #[inline]
    fn join(&mut self, other: &u64) {
        *self |= other;
    }
}

/// No rule counts more transcendentals than this, the first instruction included.
const MAX_TRANSCENDENTALS: u8 = 3;

/// A window that is open.
#[derive(Clone, Debug)]
struct Open<L> {
    rule: &'static Rule,
    registers: RegisterSet,
    storage: u8,
    /// The address of the instruction that opened it.
    origin: u32,
    /// What has passed since, in the unit of the rule's window.
    age: u8,
    /// How many of the first instruction and the VALU instructions since were transcendental.
    transcendentals: u8,
    /// `None` if the window is open for all lanes.
    lanes: Option<L>,
}

#[derive(Clone, Debug)]
pub struct Tracker<'r, L> {
    rules: &'r RuleSet,
    open: Vec<Open<L>>,
    lead_up: LeadUp,
}

impl<'r, L: Lanes> Tracker<'r, L> {
    /// At the start of a wave.
    pub fn new(rules: &'r RuleSet) -> Self {
        Tracker { rules, open: Vec::new(), lead_up: LeadUp::default() }
    }

    /// At the start of code that is jumped to. The jump has closed every window, but any SGPR may
    /// have been a mask, or been read by the VALU.
    pub fn after_jump(rules: &'r RuleSet) -> Self {
        let mut tracker = Self::new(rules);
        tracker.lead_up.lane_masks = RegisterSet::SGPRS | RegisterSet::VCC;
        tracker.lead_up.read_by_valu = RegisterSet::SCALAR_FILE;
        tracker
    }

    pub fn open_windows(&self) -> usize {
        self.open.len()
    }

    /// The rules that `access` would break if it ran next, on the `active` lanes.
    #[inline]
    pub fn conflicts(&self, access: &Access, active: &L) -> impl Iterator<Item = Conflict> {
        self.open.iter().filter_map(move |open| open.conflict(access, active, self.rules.chip))
    }

    /// What is left open if a jump to unknown code comes next.
    pub fn conflicts_of_jump(&self) -> impl Iterator<Item = Conflict> {
        self.open.iter().filter_map(|open| {
            let remedy = match open.remedy() {
                // The jump is a wait state itself.
                Remedy::WaitStates(1) => return None,
                Remedy::WaitStates(count) => Remedy::WaitStates(count - 1),
                Remedy::ValuCount(_) => Remedy::DepCtr(DepCtr::VaVdst),
                remedy => remedy,
            };
            Some(Conflict {
                rule: open.rule,
                chip: self.rules.chip,
                origin: open.origin,
                register: None,
                is_read: false,
                remedy,
            })
        })
    }

    /// The weakest wait after which every access to these kinds of [`storage`](Access::storage) has
    /// finished.
    pub fn counts_to_finish(&self, storage: u8) -> WaitCounts {
        let mut counts = WaitCounts::NONE;
        for open in self.open.iter().filter(|open| open.storage & storage != 0) {
            if let Remedy::Count(counter, count) = open.remedy() {
                counts = counts.and(counter, count);
            }
        }
        counts
    }

    /// Closes the windows that `remedy` is enough for, as if it had been there.
    pub fn assume(&mut self, remedy: Remedy) {
        self.open.retain(|open| !remedy.is_enough_for(open.remedy()));
    }

    /// Takes the VALU's last writes to have arrived, so that none is half of a forwarded pair.
    pub fn assume_writes_arrived(&mut self) {
        self.lead_up.forget_writes();
    }

    /// Moves past an instruction at `address`.
    #[inline]
    pub fn step(&mut self, access: &Access, address: u32, active: &L) {
        let max_counts = &self.rules.max_counts;
        self.open.retain_mut(|open| open.outlasts(access, max_counts));
        self.lead_up.read_operands(access, self.rules);
        let rules = self.rules;
        if access.kind.intersects(rules.openers) {
            for &rule in &rules.rules {
                if access.kind.intersects(rule.first.0) {
                    self.open_window(rule, access, address, active);
                }
            }
        }
        self.lead_up.finish(access, rules);
    }

    fn open_window(&mut self, rule: &'static Rule, access: &Access, origin: u32, active: &L) {
        let (kind, which) = rule.first;
        let mut registers = which.of(access, kind);
        match which {
            Registers::OverwrittenMasks(_) => registers = registers & self.lead_up.lane_masks,
            Registers::OverwrittenSources(_) => registers = registers & self.lead_up.read_by_valu,
            _ => {}
        }
        let storage = if rule.is_wait() { access.storage } else { 0 };
        if registers.is_empty() && storage == 0 {
            return;
        }
        let transcendentals = access.kind.contains(Kind::TRANSCENDENTAL).into();
        let mut new =
            Open { rule, registers, storage, origin, age: 0, transcendentals, lanes: None };
        match rule.window {
            Window::Counter { lanes, .. } => {
                let owns_all_lanes =
                    lanes == Ownership::AsLoads && self.rules.chip.loads_own_all_lanes;
                let has_lanes =
                    which != Registers::Irrelevant && registers.meets(&RegisterSet::VGPRS);
                if has_lanes && !owns_all_lanes {
                    new.lanes = Some(active.clone());
                }
                self.add(new);
            }
            // A window for each pair of an earlier write and one of this instruction's.
            _ if which == Registers::ForwardedPair => {
                let before_exec = self.lead_up.written_before_exec();
                for earlier in before_exec.filter(|&vgpr| !registers.contains(vgpr)) {
                    for later in registers.iter() {
                        let pair = RegisterSet::single(earlier) | RegisterSet::single(later);
                        self.open.push(Open { registers: pair, ..new.clone() });
                    }
                }
            }
            _ => {
                // Only the latest instruction to touch a register counts.
                self.open.retain_mut(|old| !std::ptr::eq(old.rule, rule) || old.release(registers));
                self.open.push(new);
            }
        }
    }

    /// Adds what may be open on another path. True if that is anything new.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut grew = self.lead_up.join(&other.lead_up);
        for open in &other.open {
            if !self.open.iter().any(|own| own.covers(open)) {
                self.add(open.clone());
                grew = true;
            }
        }
        grew
    }

    /// Adds a window and keeps the list short: it replaces those that it covers, and merges with
    /// one that differs only in its lanes.
    fn add(&mut self, new: Open<L>) {
        self.open.retain(|old| !new.covers(old));
        let twin = self.open.iter_mut().find(|old| old.age == new.age && old.is_like(&new));
        match (twin.and_then(|twin| twin.lanes.as_mut()), &new.lanes) {
            (Some(lanes), Some(more)) => lanes.join(more),
            _ => self.open.push(new),
        }
    }

    /// The lanes of each window that is open for only some, to be brought up to date.
    pub fn lanes_mut(&mut self) -> impl Iterator<Item = &mut L> {
        self.open.iter_mut().filter_map(|open| open.lanes.as_mut())
    }
}

impl<L: Lanes> Open<L> {
    #[inline]
    fn conflict(&self, access: &Access, active: &L, chip: &'static Chip) -> Option<Conflict> {
        let rule = self.rule;
        if !access.kind.intersects(rule.second.0) {
            return None;
        }
        let (first_kind, first_registers) = rule.first;
        let (_, second_registers) = rule.second;
        let mut shared = self.registers & second_registers.of(access, first_kind);
        if shared.is_empty() || self.is_awaited_by(access) {
            return None;
        }
        // Other lanes of the same VGPRs are free to use.
        if self.lanes.as_ref().is_some_and(|lanes| !lanes.meets(active)) {
            shared = shared - RegisterSet::VGPRS;
        }
        let is_half_of_pair =
            first_registers == Registers::ForwardedPair && shared != self.registers;
        if shared.is_empty() || is_half_of_pair {
            return None;
        }

        // The message names a register that is read if there is one, and else one that is written.
        let is_about_writes = matches!(second_registers, Registers::Results(_));
        let read = if is_about_writes { None } else { (shared & access.reads).iter().next() };
        let register = read.or_else(|| (shared & access.writes).iter().next());
        let register = register.filter(|_| second_registers != Registers::Irrelevant);
        Some(Conflict {
            rule,
            chip,
            origin: self.origin,
            register,
            is_read: read.is_some(),
            remedy: self.remedy(),
        })
    }

    #[inline]
    fn remedy(&self) -> Remedy {
        match self.rule.window {
            Window::Counter { counter, .. } => Remedy::Count(counter, self.age),
            Window::WaitStates(count) | Window::WaitStatesOrOverwrite(count) => {
                Remedy::WaitStates(count - self.age)
            }
            Window::Valu { .. } => Remedy::DepCtr(DepCtr::VaVdst),
            // Transcendentals finish out of order with the rest, so then only zero tells.
            Window::ValuCount(_) => {
                Remedy::ValuCount(if self.transcendentals > 0 { 0 } else { self.age })
            }
            Window::DepCtr(counter) => Remedy::DepCtr(counter),
            Window::UntilValu => Remedy::Valu,
            Window::UntilVccIsWritten => Remedy::WriteVcc,
            Window::Salu(_) => Remedy::DepCtr(DepCtr::SaSdst),
            Window::UntilPriorityDrops => Remedy::DropPriority,
        }
    }

    /// Whether the instruction's own operands make it wait long enough.
    #[inline]
    fn is_awaited_by(&self, access: &Access) -> bool {
        match self.remedy() {
            Remedy::Count(counter, count) => access.counts[counter] <= count,
            Remedy::ValuCount(count) => access.va_vdst <= count,
            Remedy::DepCtr(DepCtr::VmVsrc) => access.kind.contains(Kind::DRAINS_VM_VSRC),
            _ => false,
        }
    }

    /// Ages the window by an instruction. False if that closes it.
    #[inline]
    fn outlasts(&mut self, access: &Access, max_counts: &WaitCounts) -> bool {
        if access.kind.intersects(self.rule.closed_by) || self.is_awaited_by(access) {
            return false;
        }
        match self.rule.window {
            Window::Counter { counter, queue, .. } => {
                // A wait for a counter's highest value would wait for nothing.
                if access.kind.intersects(queue) && self.age + 1 < max_counts[counter] {
                    self.age += 1;
                }
                true
            }
            Window::WaitStates(count) => self.grows_older(access.wait_states, count),
            Window::WaitStatesOrOverwrite(count) => {
                self.grows_older(access.wait_states, count) && self.release(access.writes)
            }
            Window::Valu { .. } | Window::ValuCount(_) if !access.kind.contains(Kind::VALU) => true,
            Window::Valu { instructions, transcendentals } => {
                self.count_transcendental(access);
                let is_broken_pair = self.rule.first.1 == Registers::ForwardedPair
                    && self.registers.meets(&access.writes);
                self.grows_older(1, instructions)
                    && transcendentals.is_none_or(|between| self.transcendentals <= between)
                    && !is_broken_pair
            }
            Window::ValuCount(instructions) => {
                self.count_transcendental(access);
                self.grows_older(1, instructions)
            }
            Window::Salu(instructions) => {
                self.grows_older(access.kind.contains(Kind::SALU).into(), instructions)
            }
            Window::DepCtr(_)
            | Window::UntilValu
            | Window::UntilVccIsWritten
            | Window::UntilPriorityDrops => true,
        }
    }

    /// False once it has reached the limit.
    #[inline]
    fn grows_older(&mut self, by: u8, limit: u8) -> bool {
        self.age += by;
        self.age < limit
    }

    #[inline]
    fn count_transcendental(&mut self, access: &Access) {
        if access.kind.contains(Kind::TRANSCENDENTAL) && self.transcendentals < MAX_TRANSCENDENTALS
        {
            self.transcendentals += 1;
        }
    }

    /// Takes registers out of the window. False if none are left.
    #[inline]
    fn release(&mut self, registers: RegisterSet) -> bool {
        self.registers = self.registers - registers;
        !self.registers.is_empty()
    }

    /// Whether two windows differ in nothing that matters but their age and their lanes.
    #[inline]
    fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self.rule, other.rule)
            && self.transcendentals == other.transcendentals
            && self.storage == other.storage
            && self.registers == other.registers
    }

    /// Whether every conflict with `other` is one with this window too, with no weaker a remedy.
    #[inline]
    fn covers(&self, other: &Self) -> bool {
        if self.age > other.age || !self.is_like(other) {
            return false;
        }
        match (&self.lanes, &other.lanes) {
            (Some(own), Some(other)) => own.covers(other),
            _ => true,
        }
    }
}
