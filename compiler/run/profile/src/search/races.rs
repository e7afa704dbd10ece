//! Finds two invocations that touch the same memory with nothing to order them.
//!
//! For each address the latest few accesses are kept, each with how many barriers its wave had
//! passed. An earlier access is *ordered* before a later one if
//!
//! - one invocation made both;
//! - they are of one workgroup, and a `barrier()` lies between them;
//! - they are of one wave, and a `subgroupBarrier()` lies between them;
//! - or the first workgroup has since *released* its accesses, by a memory barrier and then an
//!   atomic, and the second has made an atomic of its own. That is how workgroups hand on results.
//!
//! That the lanes of a wave run in step orders nothing, since no language promises it.

use core_listing::InstrId;
use rustc_hash::FxHashMap;
use sim::AccessKind;
use sim_nir::{Invocation, Memory, Synchronisation};
use smallvec::SmallVec;

/// Of two that are unordered, at most one is ordered before a later access by being its own. So two
/// of each kind are enough to show that there is a race.
const KEPT_OF_EACH_KIND: usize = 2;
/// Further addresses of buffers are not followed, so that memory stays under half a gibibyte.
const MAX_ADDRESSES: usize = 1 << 21;

#[derive(Clone, Copy)]
pub struct Touch {
    pub instr: InstrId,
    pub kind: AccessKind,
    is_atomic: bool,
    pub invocation: Invocation,
    /// The workgroup's number among those that have run, and the invocation's within it. In other
    /// stages each wave counts as a workgroup.
    pub group: u32,
    pub index: u32,
    passed: Barriers,
    /// How many memory barriers its workgroup had passed.
    fences: u32,
}

#[derive(Clone, Copy, Default)]
struct Barriers {
    of_workgroup: u32,
    of_subgroup: u32,
}

#[derive(Clone, Copy, Default)]
struct Group {
    fences: u32,
    /// What `fences` was at its latest atomic on a buffer; `None` if it has made none.
    released: Option<u32>,
}

type Touches = SmallVec<[Touch; 1]>;

#[derive(Default)]
pub struct Races {
    wave_size: u32,
    groups: Vec<Group>,
    /// For each wave of the running workgroup.
    waves: Vec<Barriers>,
    shared: FxHashMap<u32, Touches>,
    buffers: FxHashMap<(usize, u32), Touches>,
}

impl Races {
    pub fn new(wave_size: u32) -> Self {
        Self { wave_size, ..Self::default() }
    }

    /// Draws and dispatches are ordered among themselves.
    pub fn begin_pass(&mut self) {
        *self = Self::new(self.wave_size);
    }

    pub fn begin_group(&mut self) {
        self.groups.push(Group::default());
        self.waves.clear();
        self.shared.clear();
    }

    fn wave_of(&mut self, index: u32) -> &mut Barriers {
        let wave = (index / self.wave_size) as usize;
        self.waves.resize(self.waves.len().max(wave + 1), Barriers::default());
        &mut self.waves[wave]
    }

    /// The wave of the invocation `index` passes a barrier.
    pub fn synchronise(&mut self, index: u32, what: Synchronisation) {
        match what {
            Synchronisation::Workgroup => self.wave_of(index).of_workgroup += 1,
            Synchronisation::Subgroup => self.wave_of(index).of_subgroup += 1,
            Synchronisation::Buffers => {
                if let Some(group) = self.groups.last_mut() {
                    group.fences += 1;
                }
            }
        }
    }

    /// Notes an access, and calls `report` with each earlier one that it races with.
    pub fn touch(
        &mut self,
        (instr, kind, is_atomic): (InstrId, AccessKind, bool),
        (invocation, index): (Invocation, u32),
        (memory, offset): (Memory, u32),
        mut report: impl FnMut(&Touch, &Touch),
    ) {
        let passed = *self.wave_of(index);
        let group = self.groups.len() as u32 - 1;
        let own = &mut self.groups[group as usize];
        let fences = own.fences;
        let new = Touch { instr, kind, is_atomic, invocation, group, index, passed, fences };
        if is_atomic && memory != Memory::Shared {
            own.released = Some(own.fences);
        }
        let has_acquired = own.released.is_some();
        let touches = match memory {
            Memory::Shared => self.shared.entry(offset).or_default(),
            Memory::Buffer(buffer) => {
                if self.buffers.len() >= MAX_ADDRESSES
                    && !self.buffers.contains_key(&(buffer, offset))
                {
                    return;
                }
                self.buffers.entry((buffer, offset)).or_default()
            }
        };

        let is_ordered = |old: &Touch| {
            if old.group != group {
                return has_acquired && self.groups[old.group as usize].released > Some(old.fences);
            }
            let is_same_wave = old.index / self.wave_size == index / self.wave_size;
            old.index == index
                || old.passed.of_workgroup < passed.of_workgroup
                || is_same_wave && old.passed.of_subgroup < passed.of_subgroup
        };
        for old in touches.iter() {
            let only_read = old.kind == AccessKind::Load && kind == AccessKind::Load;
            let may_meet = only_read || (old.is_atomic && is_atomic);
            if !may_meet && !is_ordered(old) {
                report(old, &new);
            }
        }
        // Whatever is ordered after the new access is so after those before it.
        let is_alike = |old: &Touch| old.kind == kind && old.is_atomic == is_atomic;
        touches.retain(|old| !is_alike(old) || !is_ordered(old));
        let alike = touches.iter().filter(|old| is_alike(old)).count();
        match touches.iter_mut().rfind(|old| is_alike(old)) {
            Some(latest) if alike >= KEPT_OF_EACH_KIND => *latest = new,
            _ => touches.push(new),
        }
    }
}
