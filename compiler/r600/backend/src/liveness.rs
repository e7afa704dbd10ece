//! Where each register holds a value that may still be read.
//!
//! Time runs in *steps*: one for each block's start, and one for each instruction or ALU group.
//! Step `s` reads at *point* `2s` and writes at point `2s + 1`, so a result can take the place of a
//! source that is read for the last time.
//!
//! Writes reach active lanes only, so liveness follows the paths of a single lane, and a register
//! that the `else` side needs is free on the `then` side.
//!
//! Registers are taken one at a time, by walking back from each read to the writes that reach it.

use core_listing::Pressure;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::ir::{End, Instr, Op, Program, Reg};

pub type Point = u32;

const POINTS_PER_STEP: Point = 2;

pub fn step_of(point: Point) -> usize {
    (point / POINTS_PER_STEP) as usize
}

/// The points from `start` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interval {
    pub start: Point,
    pub end: Point,
}

/// In order and apart. Most registers have just one.
type Intervals = SmallVec<[Interval; 1]>;

pub struct Liveness {
    intervals: SecondaryMap<Reg, Intervals>,
    /// The first point of each block, and then the end of the program.
    block_starts: Vec<Point>,
}

/// A read or a write of a register.
#[derive(Clone, Copy)]
struct Access {
    block: u32,
    point: Point,
}

impl Access {
    fn is_write(self) -> bool {
        self.point % POINTS_PER_STEP == 1
    }
}

/// Whether the GPR is written even if nothing reads it. Only an ALU instruction with up to two
/// sources has a write mask.
fn always_writes(instr: &Instr) -> bool {
    let has_write_mask = matches!(instr.op, Op::Alu(op) if !op.has_three_sources());
    instr.issue.is_none() || !has_write_mask
}

impl Liveness {
    pub fn of(program: &Program) -> Liveness {
        let mut accesses = program.regs.new_map::<SmallVec<[Access; 3]>>();
        let mut needs_gpr = program.regs.new_map::<bool>();
        let mut block_starts = Vec::new();
        let mut point = 0;
        for (index, block) in (0..).zip(&program.blocks) {
            block_starts.push(point);
            point += POINTS_PER_STEP;
            for group in block.groups() {
                for src in group.iter().flat_map(|instr| &instr.srcs) {
                    if let Some(reg) = src.reg()
                        && src.forwarded.is_none()
                    {
                        accesses[reg].push(Access { block: index, point });
                        needs_gpr[reg] = true;
                    }
                }
                for instr in group {
                    for reg in instr.written() {
                        accesses[reg].push(Access { block: index, point: point + 1 });
                        needs_gpr[reg] |= always_writes(instr);
                    }
                }
                point += POINTS_PER_STEP;
            }
        }
        block_starts.push(point);

        let mut walk = Walk::new(program, &block_starts);
        let mut intervals = program.regs.new_map();
        for reg in program.regs.all().filter(|&reg| needs_gpr[reg]) {
            intervals[reg] = walk.intervals(reg, &accesses[reg]);
        }
        Liveness { intervals, block_starts }
    }

    /// Empty for a register that needs no GPR: one that is only read through `PV` or `PS`, or not
    /// at all.
    pub fn intervals(&self, reg: Reg) -> impl Iterator<Item = Interval> {
        self.intervals[reg].iter().copied()
    }

    pub fn needs_gpr(&self, reg: Reg) -> bool {
        !self.intervals[reg].is_empty()
    }

    /// From the first point at which the register is live to the last.
    pub fn hull(&self, reg: Reg) -> Option<Interval> {
        let intervals = &self.intervals[reg];
        Some(Interval { start: intervals.first()?.start, end: intervals.last()?.end })
    }

    pub fn crosses_blocks(&self, interval: Interval) -> bool {
        let blocks_begun = |point| self.block_starts.partition_point(|&start| start <= point);
        blocks_begun(interval.start) != blocks_begun(interval.end - 1)
    }

    /// How many registers are live after each of the program's instructions.
    pub fn pressure(&self, program: &Program) -> Vec<Pressure> {
        let end = self.block_starts[program.blocks.len()];
        let mut change_in_step = vec![0i32; step_of(end) + 1];
        for interval in self.intervals.values().flatten() {
            change_in_step[step_of(interval.start)] += 1;
            change_in_step[step_of(interval.end)] -= 1;
        }

        let mut pressure = Vec::new();
        let mut live = 0;
        for (block, &start) in program.blocks.iter().zip(&self.block_starts) {
            let first_step = step_of(start);
            live += change_in_step[first_step];
            for (group, change) in block.groups().zip(&change_in_step[first_step + 1..]) {
                live += change;
                let after_group = Pressure { vector: live as u32, scalar: 0 };
                pressure.extend(std::iter::repeat_n(after_group, group.len()));
            }
        }
        pressure
    }
}

/// Walks back from each read of a register to the writes that reach it.
struct Walk<'a> {
    preds: Vec<SmallVec<[usize; 2]>>,
    block_starts: &'a [Point],
    /// The last register found live at each block's end, so that no block is visited twice for one.
    live_out: Vec<Option<Reg>>,
    /// The blocks of each side of an `if`, loop body or whole program, without those nested in it.
    /// What follows a `break` or a `continue` is a region of its own.
    regions: Vec<Vec<usize>>,
    region_of: Vec<usize>,
}

/// The last of a register's accesses that lies in a block before `block`.
fn last_access_before(accesses: &[Access], block: usize) -> Option<Access> {
    let count = accesses.partition_point(|access| (access.block as usize) < block);
    accesses[..count].last().copied()
}

impl<'a> Walk<'a> {
    fn new(program: &Program, block_starts: &'a [Point]) -> Walk<'a> {
        let mut regions = vec![Vec::new()];
        let mut region_of = Vec::new();
        let mut open = vec![0];
        for (index, block) in program.blocks.iter().enumerate() {
            let region = open.last().copied().unwrap_or(0);
            regions[region].push(index);
            region_of.push(region);

            let closes_region = !matches!(block.end, End::Next | End::If | End::Loop);
            if closes_region {
                open.pop();
            }
            let opens_region = !matches!(block.end, End::Next | End::Merge | End::Repeat);
            if opens_region {
                open.push(regions.len());
                regions.push(Vec::new());
            }
        }
        let live_out = vec![None; program.blocks.len()];
        Walk { preds: program.predecessors(), block_starts, live_out, regions, region_of }
    }

    /// The first block of the same region from which no access lies before `block`. A register that
    /// is live into `block` is live all the way from there, and taking that in one stride keeps the
    /// analysis linear.
    fn stride_back(&self, block: usize, accesses: &[Access]) -> usize {
        let region = &self.regions[self.region_of[block]];
        let Some(last) = last_access_before(accesses, block) else { return region[0] };
        region[region.partition_point(|&other| other <= last.block as usize)]
    }

    /// `accesses` are all those of `reg`, in program order.
    fn intervals(&mut self, reg: Reg, accesses: &[Access]) -> Intervals {
        let mut found = SmallVec::<[Interval; 4]>::new();
        // The blocks that the register is live into, whose predecessors have yet to be visited.
        let mut live_in = SmallVec::<[usize; 4]>::new();

        // Within a block, a read keeps the register live from the access before it.
        for (index, access) in accesses.iter().enumerate() {
            let start = match accesses[..index].last() {
                _ if access.is_write() => access.point,
                Some(previous) if previous.block == access.block => previous.point,
                _ => {
                    live_in.push(access.block as usize);
                    self.block_starts[access.block as usize]
                }
            };
            found.push(Interval { start, end: access.point + 1 });
        }

        // What is live into a block is live out of its predecessors.
        while let Some(block) = live_in.pop() {
            let first = self.stride_back(block, accesses);
            if first < block {
                let start = self.block_starts[first];
                found.push(Interval { start, end: self.block_starts[block] });
            }
            for &pred in &self.preds[first] {
                if self.live_out[pred] == Some(reg) {
                    continue;
                }
                self.live_out[pred] = Some(reg);
                let start = match last_access_before(accesses, pred + 1) {
                    Some(last) if last.block as usize == pred => last.point,
                    _ => {
                        live_in.push(pred);
                        self.block_starts[pred]
                    }
                };
                found.push(Interval { start, end: self.block_starts[pred + 1] });
            }
        }
        join(&mut found)
    }
}

/// Sorts intervals, and makes one of those that touch or overlap.
fn join(intervals: &mut [Interval]) -> Intervals {
    intervals.sort_unstable();
    let mut joined = Intervals::new();
    for &interval in &*intervals {
        match joined.last_mut() {
            Some(last) if interval.start <= last.end => last.end = last.end.max(interval.end),
            _ => joined.push(interval),
        }
    }
    joined
}
