//! Where each register holds a value that may still be read.
//!
//! Time runs in *steps*: one for each block's start, and one for each instruction or ALU group. Step `s`
//! reads at point `2s` and writes at point `2s + 1`. Writes reach active lanes only, so liveness follows
//! the paths of a single lane, and a register that the `else` side needs is free on the `then` side.

use std::collections::BTreeMap;

use core_listing::Pressure;
use smallvec::SmallVec;

use crate::ir::{End, Instr, Op, Program, Reg};

/// The points from `.0` up to but not including `.1`.
pub type Interval = (u32, u32);

pub struct Liveness {
    /// For each register, in order and apart.
    intervals: Vec<SmallVec<[Interval; 1]>>,
    /// The first step of each block, and then the number of steps.
    starts: Vec<u32>,
}

/// One register's reads and writes, in order: the block and the point of each.
type Accesses = SmallVec<[(u32, u32); 3]>;

fn is_write(point: u32) -> bool {
    point % 2 == 1
}

/// Whether the GPR is written even if nothing reads it.
fn always_writes(instr: &Instr) -> bool {
    instr.issue.is_none() || !matches!(instr.op, Op::Alu(op) if !op.has_three_sources())
}

impl Liveness {
    pub fn of(program: &Program) -> Liveness {
        let mut accesses = vec![Accesses::new(); program.regs.count()];
        let mut needs_place = vec![false; program.regs.count()];
        let (mut starts, mut step) = (Vec::new(), 0);
        for (index, block) in (0..).zip(&program.blocks) {
            starts.push(step);
            for group in block.instrs.chunk_by(|_, next| next.continues_group()) {
                step += 1;
                let from_gprs = group
                    .iter()
                    .flat_map(|instr| &instr.srcs)
                    .filter(|src| src.forwarded.is_none());
                for reg in from_gprs.filter_map(|src| src.reg()) {
                    accesses[reg.index()].push((index, 2 * step));
                    needs_place[reg.index()] = true;
                }
                for instr in group {
                    for reg in instr.written() {
                        accesses[reg.index()].push((index, 2 * step + 1));
                        needs_place[reg.index()] |= always_writes(instr);
                    }
                }
            }
            step += 1;
        }
        starts.push(step);
        let mut walk = Walk::new(program, &starts);
        let of_reg = |reg: Reg| {
            if needs_place[reg.index()] {
                walk.intervals(reg, &accesses[reg.index()])
            } else {
                SmallVec::new()
            }
        };
        Liveness { intervals: program.regs.all().map(of_reg).collect(), starts }
    }

    /// Empty for a register that needs no GPR: one that is only read through `PV` or `PS`, or not at all.
    pub fn intervals(&self, reg: Reg) -> &[Interval] {
        &self.intervals[reg.index()]
    }

    /// From the first point at which the register is live to the last.
    pub fn hull(&self, reg: Reg) -> Option<Interval> {
        let intervals = self.intervals(reg);
        Some((intervals.first()?.0, intervals.last()?.1))
    }

    pub fn first_step(&self, block: usize) -> u32 {
        self.starts[block]
    }

    /// How many registers are live after each of the program's instructions.
    pub fn pressure(&self, program: &Program) -> Vec<Pressure> {
        let mut changes = vec![0; self.starts.last().map_or(0, |&steps| steps as usize + 1)];
        for &(start, end) in self.intervals.iter().flatten() {
            changes[start as usize / 2] += 1;
            changes[end as usize / 2] -= 1;
        }
        let (mut pressure, mut live, mut changes) = (Vec::new(), 0i32, changes.into_iter());
        for block in &program.blocks {
            live += changes.next().unwrap_or(0);
            for instr in &block.instrs {
                live += if instr.continues_group() { 0 } else { changes.next().unwrap_or(0) };
                pressure.push(Pressure { vector: live as u32, scalar: 0 });
            }
        }
        pressure
    }
}

/// Walks back from each read of a register to the writes that reach it.
struct Walk<'a> {
    preds: Vec<SmallVec<[usize; 2]>>,
    starts: &'a [u32],
    /// The last register found live at each block's end.
    live_out: Vec<Option<Reg>>,
    /// The blocks of each side of an `if`, loop body or whole program, without those nested in it.
    regions: Vec<Vec<usize>>,
    region_of: Vec<usize>,
}

impl<'a> Walk<'a> {
    fn new(program: &Program, starts: &'a [u32]) -> Walk<'a> {
        let (mut regions, mut region_of, mut open) = (vec![Vec::new()], Vec::new(), vec![0]);
        for (index, block) in program.blocks.iter().enumerate() {
            let region = open.last().copied().unwrap_or(0);
            regions[region].push(index);
            region_of.push(region);
            if !matches!(block.end, End::Next | End::If | End::Loop) {
                open.pop();
            }
            if !matches!(block.end, End::Next | End::Merge | End::Repeat) {
                open.push(regions.len());
                regions.push(Vec::new());
            }
        }
        Walk {
            preds: program.predecessors(),
            starts,
            live_out: vec![None; program.blocks.len()],
            regions,
            region_of,
        }
    }

    /// The first block of the same region from which no access lies before `block`. A register that is live into
    /// `block` is live all the way from there, and taking that in one stride keeps the analysis linear.
    fn stride_back(&self, block: usize, accesses: &Accesses) -> usize {
        let last_access =
            accesses[..accesses.partition_point(|access| (access.0 as usize) < block)].last();
        let region = &self.regions[self.region_of[block]];
        region[region
            .partition_point(|&other| last_access.is_some_and(|access| other <= access.0 as usize))]
    }

    fn intervals(&mut self, reg: Reg, accesses: &Accesses) -> SmallVec<[Interval; 1]> {
        let mut found = SmallVec::<[Interval; 4]>::new();
        let mut live_in = SmallVec::<[usize; 4]>::new();
        for (index, &(block, point)) in accesses.iter().enumerate() {
            let earlier = index
                .checked_sub(1)
                .map(|index| accesses[index])
                .filter(|access| access.0 == block);
            found.push(match earlier {
                _ if is_write(point) => (point, point + 1),
                Some((_, earlier)) => (earlier, point + 1),
                None => {
                    live_in.push(block as usize);
                    (2 * self.starts[block as usize], point + 1)
                }
            });
        }
        while let Some(block) = live_in.pop() {
            let first = self.stride_back(block, accesses);
            found.extend((first < block).then(|| (2 * self.starts[first], 2 * self.starts[block])));
            for &pred in &self.preds[first] {
                if self.live_out[pred].replace(reg) == Some(reg) {
                    continue;
                }
                let up_to_end =
                    &accesses[..accesses.partition_point(|access| access.0 as usize <= pred)];
                let last = up_to_end.last().filter(|access| access.0 as usize == pred);
                found.push((
                    last.map_or(2 * self.starts[pred], |access| access.1),
                    2 * self.starts[pred + 1],
                ));
                live_in.extend(last.is_none().then_some(pred));
            }
        }
        found.sort_unstable();
        let mut joined = SmallVec::<[Interval; 1]>::new();
        for (start, end) in found {
            match joined.last_mut() {
                Some(last) if start <= last.1 => last.1 = last.1.max(end),
                _ => joined.push((start, end)),
            }
        }
        joined
    }
}

/// Intervals that don't overlap: when a GPR channel, or a set of merged registers, is in use.
#[derive(Clone, Debug, Default)]
pub struct Occupancy(BTreeMap<u32, u32>);

impl Occupancy {
    pub fn is_free(&self, intervals: impl IntoIterator<Item = Interval>) -> bool {
        intervals.into_iter().all(|(start, end)| {
            self.0.range(..end).next_back().is_none_or(|(_, &last)| last <= start)
        })
    }

    pub fn take(&mut self, intervals: impl IntoIterator<Item = Interval>) {
        self.0.extend(intervals);
    }

    pub fn intervals(&self) -> impl ExactSizeIterator<Item = Interval> {
        self.0.iter().map(|(&start, &end)| (start, end))
    }
}
