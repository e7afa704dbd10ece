//! Carries a tracker along every path, until nothing new reaches any branch target.
//!
//! This is a forward dataflow analysis with a worklist. The state at a branch target is the union
//! of the windows that are open on the paths into it. It only grows, so the walk comes to an end.
//! The lowest address goes first, so code without loops is walked once, and a loop a few times.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use gcn_isa::Opcode;
use gcn_isa::hazard::{Access, Conflict, Kind, Lanes, RuleSet, Tracker};

use crate::code::{Code, Content};
use crate::lanes::{Cases, Effect};
use crate::report::{Finding, Problem, Report};

/// Work is counted in windows and cases that are stepped or compared. Real code takes a small part
/// of this allowance, which keeps the time linear whatever the input.
const WORK_PER_INSTRUCTION: usize = 4_000;
const LEAST_WORK: usize = 50_000_000;
/// The most windows and cases that may wait at branch targets, which bounds memory.
const MAX_HELD: usize = 1_000_000;

/// What the code may count on at its ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Linkage {
    /// Other code jumps to it.
    pub is_jumped_to: bool,
    /// It must close every window before it jumps to other code. Mesa's vertex prologs don't: they
    /// leave loads in flight.
    pub settles_before_jumps: bool,
}

/// What is known at one point of the code.
#[derive(Clone)]
struct State<'r> {
    tracker: Tracker<'r, Cases>,
    /// All lanes of the wave.
    lanes: Cases,
}

impl State<'_> {
    fn size(&self) -> usize {
        self.tracker.open_windows() + self.lanes.len()
    }

    fn update_lanes(&mut self, update: impl Fn(&mut Cases)) {
        update(&mut self.lanes);
        for lanes in self.tracker.lanes_mut() {
            update(lanes);
        }
    }

    /// Adds what is known on another path. True if that is anything new.
    fn join(&mut self, other: &Self) -> bool {
        let has_new_lanes = !self.lanes.covers(&other.lanes);
        self.lanes.join(&other.lanes);
        self.tracker.join(&other.tracker) || has_new_lanes
    }
}

struct Walk<'a> {
    code: &'a Code,
    rules: &'a RuleSet,
    linkage: Linkage,
    /// For each item: whether a branch goes to it, whether one goes back to it, whether a loop holds
    /// it, and whether it has been checked.
    is_target: Vec<bool>,
    is_loop_header: Vec<bool>,
    is_in_loop: Vec<bool>,
    is_reached: Vec<bool>,
    /// What reaches each branch target.
    entries: BTreeMap<usize, State<'a>>,
    /// The targets that something new has reached since they were last followed.
    worklist: BTreeSet<usize>,
    /// See [`WORK_PER_INSTRUCTION`] and [`MAX_HELD`].
    work: usize,
    held: usize,
    /// By item.
    problems: BTreeMap<usize, Vec<Problem>>,
}

impl Code {
    pub fn check(&self, linkage: Linkage) -> Report {
        let accesses = self.items.iter().filter_map(|item| item.content.access(self.chip));
        let kinds = accesses.map(|access| access.kind).collect();
        let rules = RuleSet::new(self.chip, self.wave_size, kinds, |_| true);
        let mut walk = Walk::new(self, &rules, linkage);
        walk.run();
        walk.report()
    }
}

impl<'a> Walk<'a> {
    fn new(code: &'a Code, rules: &'a RuleSet, linkage: Linkage) -> Self {
        let count = code.items.len();
        let mut is_target = vec![false; count];
        let mut is_loop_header = vec![false; count];
        let mut is_in_loop = vec![false; count];
        // The earliest item that a branch from here or later goes to.
        let mut earliest = count;
        for (index, item) in code.items.iter().enumerate().rev() {
            if let Some(target) = item.target.and_then(|address| code.index_at(address)) {
                is_target[target] = true;
                is_loop_header[target] |= target <= index;
                earliest = earliest.min(target);
            }
            is_in_loop[index] = earliest <= index;
        }
        Walk {
            code,
            rules,
            linkage,
            is_target,
            is_loop_header,
            is_in_loop,
            is_reached: vec![false; count],
            entries: BTreeMap::new(),
            worklist: BTreeSet::new(),
            work: 0,
            held: 0,
            problems: BTreeMap::new(),
        }
    }

    fn run(&mut self) {
        if self.code.items.is_empty() {
            return;
        }
        let tracker = if self.linkage.is_jumped_to {
            Tracker::after_jump(self.rules)
        } else {
            Tracker::new(self.rules)
        };
        self.flow_into(0, State { tracker, lanes: Cases::any() });
        while let Some(start) = self.worklist.pop_first() {
            let state = if self.is_in_loop[start] {
                self.entries[&start].clone()
            } else {
                // Outside loops, nothing more can reach this target, so its entry can go.
                let state =
                    self.entries.remove(&start).expect("a target on the worklist has an entry");
                self.held -= state.size();
                state
            };
            self.follow(start, state);
        }
    }

    /// Checks from `start` to the next branch target, or to where the path ends.
    fn follow(&mut self, start: usize, mut state: State<'a>) {
        let allowance = LEAST_WORK + WORK_PER_INSTRUCTION * self.code.items.len();
        for index in start..self.code.items.len() {
            if index > start && self.is_target[index] {
                // ACO looks back past a loop's header along one path only, so Mesa's code has pairs
                // of writes that span one and are not guarded.
                if self.is_loop_header[index] {
                    state.tracker.assume_writes_arrived();
                }
                return self.flow_into(index, state);
            }
            if self.work > allowance || self.held > MAX_HELD {
                self.worklist.clear();
                return self.note(index, Problem::TooManyPaths);
            }
            if !self.step(index, &mut state) {
                return;
            }
        }
        self.note(self.code.items.len() - 1, Problem::RunsOffTheEnd);
    }

    /// False if the path does not go on to the next item.
    fn step(&mut self, index: usize, state: &mut State<'a>) -> bool {
        let item = &self.code.items[index];
        self.is_reached[index] = true;
        let Some(access) = item.content.access(self.code.chip) else {
            self.note(index, Problem::Undecoded);
            *state = self.blank_state();
            return matches!(item.content, Content::UnknownLine(_));
        };
        self.check(index, &access, state);
        if let Content::Dual(halves) = &item.content
            && let Err(obstacle) = gcn_isa::dual::check(&halves[0], &halves[1], self.code.chip)
        {
            self.note(index, Problem::IllegalPair(obstacle));
        }
        let Some(instruction) = item.content.single() else { return true };
        if let Some(effect) = Effect::of(instruction, &access, item.address, self.code.wave_size) {
            self.work += state.size() * state.lanes.len();
            state.update_lanes(|lanes| lanes.step(&effect));
        }
        match instruction.opcode {
            Opcode::s_endpgm => false,
            Opcode::v_illegal => {
                self.note(index, Problem::Traps);
                false
            }
            Opcode::s_code_end => {
                self.note(index, Problem::RunsOffTheEnd);
                false
            }
            // A jump to an address that is not known. A call comes back, to the next instruction.
            Opcode::s_setpc_b64 | Opcode::s_swappc_b64 if item.target.is_none() => {
                self.note(index, Problem::Leaves);
                *state = self.blank_state();
                instruction.opcode == Opcode::s_swappc_b64
            }
            opcode if item.is_branch() || item.target.is_some() => {
                self.branch(index, opcode, state)
            }
            _ => true,
        }
    }

    /// After code that is not known, only what follows it can be blamed.
    fn blank_state(&self) -> State<'a> {
        State { tracker: Tracker::new(self.rules), lanes: Cases::any() }
    }

    fn check(&mut self, index: usize, access: &Access, state: &mut State) {
        let item = &self.code.items[index];
        let active = state.lanes.active();
        let mut conflicts: Vec<Conflict> = state.tracker.conflicts(access, &active).collect();
        let leaves = access.kind.contains(Kind::JUMP) && item.target.is_none();
        if leaves && self.linkage.settles_before_jumps {
            conflicts.extend(state.tracker.conflicts_of_jump());
        }
        self.work += state.size() * (1 + conflicts.len());
        // One missing wait should be reported once, not at every later use.
        for conflict in conflicts {
            state.tracker.assume(conflict.remedy);
            self.note(index, Problem::Conflict(conflict));
        }
        state.tracker.step(access, item.address, &active);
    }

    /// False if the branch is always taken.
    fn branch(&mut self, index: usize, opcode: Opcode, state: &mut State<'a>) -> bool {
        match self.code.items[index].target.and_then(|address| self.code.index_at(address)) {
            Some(target) => {
                let mut taken = state.clone();
                taken.update_lanes(|lanes| lanes.follow_branch(opcode, true));
                self.flow_into(target, taken);
            }
            None => self.note(index, Problem::LostBranch),
        }
        state.update_lanes(|lanes| lanes.follow_branch(opcode, false));
        !matches!(opcode, Opcode::s_branch | Opcode::s_setpc_b64)
    }

    /// Hands a state to a branch target, which must be followed again if that brings it anything
    /// new.
    fn flow_into(&mut self, target: usize, state: State<'a>) {
        let Some(entry) = self.entries.get_mut(&target) else {
            self.held += state.size();
            self.entries.insert(target, state);
            self.worklist.insert(target);
            return;
        };
        self.work += entry.size() * state.size();
        self.held -= entry.size();
        if entry.join(&state) {
            self.worklist.insert(target);
        }
        self.held += entry.size();
    }

    /// Keeps one problem of each sort for an item, and of two conflicts with one rule the one that
    /// needs more.
    fn note(&mut self, index: usize, new: Problem) {
        let problems = self.problems.entry(index).or_default();
        let is_same_sort = |old: &&mut Problem| match (&**old, &new) {
            (Problem::Conflict(old), Problem::Conflict(new)) => old.rule.name == new.rule.name,
            (old, new) => discriminant(old) == discriminant(new),
        };
        match (problems.iter_mut().find(is_same_sort), new) {
            (None, _) => problems.push(new),
            (Some(Problem::Conflict(old)), Problem::Conflict(new))
                if !old.remedy.is_enough_for(new.remedy) =>
            {
                *old = new;
            }
            (Some(_), _) => {}
        }
    }

    fn report(self) -> Report {
        let mut report = Report::default();
        for (item, is_reached) in self.code.items.iter().zip(self.is_reached) {
            if !matches!(item.content, Content::Single(_) | Content::Dual(_)) {
                continue;
            }
            let is_padding = matches!(item.opcode(), Some(Opcode::s_nop | Opcode::s_code_end));
            if is_reached {
                report.checked += 1;
            } else if !is_padding {
                report.unreached += 1;
            }
        }
        for (index, problems) in self.problems {
            let item = &self.code.items[index];
            for problem in problems {
                let instruction = item.content.text(self.code.chip);
                report.findings.push(Finding { address: item.address, instruction, problem });
            }
        }
        report
    }
}
