//! Counts what each instruction of the machine code does while an emulator runs it, for a profile.
//!
//! An emulator names the program that it enters, and then each instruction that it issues. The
//! accesses that it reports belong to the last of those.

mod banks;
mod lines;

use std::collections::BTreeMap;
use std::sync::Arc;

use core_pipeline::Executable;
use run_data::{AccessSample, Counters, MemoryRules};

use crate::mask::lanes;
use crate::simd::{self, Lanes, MAX_LANES};
use crate::{Access, Quad, Space, float};

/// The estimate that the heat of pixels and workgroups is made with.
#[derive(Clone, Copy, Debug)]
pub struct Prices {
    pub memory: MemoryRules,
    /// The cycles of one issue, for each word of the code at which an instruction starts.
    pub instructions: fn(&Executable) -> Vec<f32>,
}

#[derive(Debug)]
pub struct Meter {
    prices: Prices,
    pub programs: Vec<MeteredProgram>,
    /// The running program, and the word at which its running instruction starts.
    program: usize,
    word: usize,
    /// The cycles since the active lanes last changed, and those lanes.
    recent_cycles: f64,
    active: u64,
    /// The cycles for which each lane of the wave was active before that, and their sum over waves.
    lane_cycles: [f32; MAX_LANES],
    group_cycles: f64,
    /// The suspects that have yet to learn their place, with their lanes.
    unplaced: Vec<(Suspect, usize)>,
    /// These three grow until whoever reads the meter empties them.
    pub shaded_quads: Vec<(Quad, [f32; 4])>,
    pub workgroup_cycles: Vec<f32>,
    pub suspects: Vec<Suspect>,
    scratch: lines::LineSet,
}

#[derive(Debug)]
pub struct MeteredProgram {
    pub executable: Arc<Executable>,
    /// By word of the code.
    pub counts: Vec<Counters>,
    cycles: Arc<[f32]>,
    is_suspected: Vec<bool>,
    /// For each memory instruction, by its first word.
    pub accesses: BTreeMap<usize, Accesses>,
}

/// What is kept of one instruction's accesses.
#[derive(Debug, Default)]
pub struct Accesses {
    /// The first of those that cost most.
    pub worst: Option<AccessSample>,
    /// The latest, and what it cost. The next mostly differs only in where it starts.
    latest: Option<(Pattern, u32)>,
}

/// All that the cost of an access depends on.
#[derive(Debug, PartialEq)]
struct Pattern {
    lanes: u64,
    bytes: u32,
    offsets: Lanes,
}

/// Where an instruction first made a NaN or went out of range. The source may be innocent, as when
/// the compiler has computed both sides of a branch.
#[derive(Clone, Copy, Debug)]
pub struct Suspect {
    program: usize,
    word: usize,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// In a stage before the rasteriser.
    Geometry,
    /// The first pixel of a quad.
    Quad([u32; 2]),
    Workgroup(u64),
}

impl Meter {
    pub fn new(prices: Prices) -> Self {
        Self {
            prices,
            programs: Vec::new(),
            program: 0,
            word: 0,
            recent_cycles: 0.0,
            active: 0,
            lane_cycles: [0.0; MAX_LANES],
            group_cycles: 0.0,
            unplaced: Vec::new(),
            shaded_quads: Vec::new(),
            workgroup_cycles: Vec::new(),
            suspects: Vec::new(),
            scratch: lines::LineSet::default(),
        }
    }

    /// Call whenever a wave starts, resumes or jumps to another program.
    pub fn enter(&mut self, executable: &Arc<Executable>) {
        let prices = self.prices.instructions;
        self.program = self.find_or_add(executable, || prices(executable).into());
    }

    fn find_or_add(&mut self, code: &Arc<Executable>, cycles: impl Fn() -> Arc<[f32]>) -> usize {
        let known = self.programs.iter().position(|it| Arc::ptr_eq(&it.executable, code));
        known.unwrap_or_else(|| {
            self.programs.push(MeteredProgram::new(code, cycles()));
            self.programs.len() - 1
        })
    }

    /// The instruction at byte `offset` is issued with these lanes active.
    #[inline]
    pub fn issue(&mut self, offset: u32, active: u64) {
        if active != self.active {
            self.charge_lanes();
            self.active = active;
        }
        self.point_at(offset);
        let program = &mut self.programs[self.program];
        let counts = &mut program.counts[self.word];
        counts.issued += 1;
        counts.lanes += u64::from(active.count_ones());
        self.recent_cycles += f64::from(program.cycles[self.word]);
    }

    /// What follows belongs to the instruction at `offset`, which was issued as part of a group.
    #[inline]
    pub fn point_at(&mut self, offset: u32) {
        self.word = offset as usize / 4;
    }

    fn charge_lanes(&mut self) {
        let cycles = std::mem::take(&mut self.recent_cycles);
        self.group_cycles += cycles;
        let mut is_active = [0; MAX_LANES];
        simd::expand(&mut is_active, self.active);
        for (sum, is_active) in self.lane_cycles.iter_mut().zip(is_active) {
            *sum += f32::from_bits((cycles as f32).to_bits() & is_active);
        }
    }

    /// The running instruction has given these floats.
    #[inline]
    pub fn look_for_nans(&mut self, results: &Lanes, active: u64) {
        self.suspect(simd::mask_where(results, active, float::is_nan));
    }

    #[inline]
    pub(crate) fn suspect(&mut self, mask: u64) {
        let Some(lane) = lanes(mask).next() else { return };
        if !std::mem::replace(&mut self.programs[self.program].is_suspected[self.word], true) {
            let suspect =
                Suspect { program: self.program, word: self.word, place: Place::Geometry };
            self.unplaced.push((suspect, lane));
        }
    }

    /// Call after each pixel wave.
    pub fn finish_quads(&mut self, quads: &[Quad]) {
        self.charge_lanes();
        self.shaded_quads
            .extend(quads.iter().copied().zip(self.lane_cycles.as_chunks().0.iter().copied()));
        self.finish(|lane| {
            quads.get(lane / 4).map_or(Place::Geometry, |quad| Place::Quad(quad.pixel(0)))
        });
    }

    /// Call after each workgroup of a dispatch.
    pub fn finish_workgroup(&mut self, number: u64) {
        self.charge_lanes();
        self.workgroup_cycles.push(self.group_cycles as f32);
        self.finish(|_| Place::Workgroup(number));
    }

    /// Call after the stages before the rasteriser.
    pub fn finish_geometry(&mut self) {
        self.charge_lanes();
        self.finish(|_| Place::Geometry);
    }

    fn finish(&mut self, place_of: impl Fn(usize) -> Place) {
        for (suspect, lane) in self.unplaced.drain(..) {
            self.suspects.push(Suspect { place: place_of(lane), ..suspect });
        }
        self.lane_cycles = [0.0; MAX_LANES];
        self.group_cycles = 0.0;
    }

    pub(crate) fn count_access(&mut self, access: &Access) {
        let rules = self.prices.memory;
        let is_lds = access.space == Space::Lds;
        // Moving every address by whole banks or by whole lines does not change the cost.
        let unit = if is_lds { MemoryRules::BANK_BYTES } else { rules.line_bytes };
        let origin = access.offsets[access.lanes.trailing_zeros() as usize] & !(unit - 1);
        let mut pattern =
            Pattern { lanes: access.lanes, bytes: access.bytes, offsets: [0; MAX_LANES] };
        simd::blend(&mut pattern.offsets, access.offsets, access.lanes, move |offset| {
            offset.wrapping_sub(origin)
        });

        let accesses = self.programs[self.program].accesses.entry(self.word).or_default();
        let cost = match &accesses.latest {
            Some((latest, cost)) if *latest == pattern => *cost,
            _ => {
                let cost = if is_lds {
                    banks::conflicts(access, &rules)
                } else {
                    self.scratch.lines_of(access, rules.line_bytes)
                };
                accesses.latest = Some((pattern, cost));
                cost
            }
        };
        self.record(access, cost);
    }

    /// `cost` is the access's bank conflicts, or its cache lines.
    fn record(&mut self, access: &Access, cost: u32) {
        let rules = self.prices.memory;
        let program = &mut self.programs[self.program];
        let counts = &mut program.counts[self.word];
        let is_lds = access.space == Space::Lds;
        if is_lds {
            let passes = banks::least_passes(access, &rules) + cost;
            counts.lds_passes += u64::from(passes);
            counts.lds_conflicts += u64::from(cost);
            self.recent_cycles += f64::from(passes) * rules.cycles_per_pass;
        } else {
            counts.cache_lines += u64::from(cost);
            self.recent_cycles += f64::from(cost) * rules.cycles_per_line;
        }

        let worst = &mut program.accesses.entry(self.word).or_default().worst;
        if worst.as_ref().is_none_or(|worst| cost > worst.cost) {
            let wave = 0..usize::from(program.executable.wave_size);
            let address =
                |lane: usize| (access.lanes >> lane & 1 != 0).then_some(access.offsets[lane]);
            let addresses = wave.map(address).collect();
            *worst = Some(AccessSample { is_lds, bytes: access.bytes, addresses, cost });
        }
    }

    /// An empty meter for a share of the work.
    pub fn for_share(&self) -> Self {
        let mut share = Self::new(self.prices);
        for program in &self.programs {
            let cycles = Arc::clone(&program.cycles);
            share.programs.push(MeteredProgram::new(&program.executable, cycles));
        }
        share
    }

    /// Adds the counts of the share that comes next.
    pub fn absorb(&mut self, share: Meter) {
        let mut indices = Vec::new();
        for other in share.programs {
            let index = self.find_or_add(&other.executable, || Arc::clone(&other.cycles));
            indices.push(index);
            let own = &mut self.programs[index];
            for (counts, more) in own.counts.iter_mut().zip(&other.counts) {
                counts.add(more);
            }
            for (word, Accesses { worst, .. }) in other.accesses {
                let own = &mut own.accesses.entry(word).or_default().worst;
                let cost = |sample: &Option<AccessSample>| sample.as_ref().map(|it| it.cost);
                if cost(&worst) > cost(own) {
                    *own = worst;
                }
            }
        }
        for suspect in share.suspects {
            let program = indices[suspect.program];
            if !std::mem::replace(&mut self.programs[program].is_suspected[suspect.word], true) {
                self.suspects.push(Suspect { program, ..suspect });
            }
        }
        self.shaded_quads.extend(share.shaded_quads);
        self.workgroup_cycles.extend(share.workgroup_cycles);
    }
}

impl MeteredProgram {
    fn new(executable: &Arc<Executable>, cycles: Arc<[f32]>) -> Self {
        let words = executable.code.len() / 4;
        Self {
            executable: Arc::clone(executable),
            counts: vec![Counters::default(); words],
            cycles,
            is_suspected: vec![false; words],
            accesses: BTreeMap::new(),
        }
    }
}
