//! Finds the point of the source that each machine instruction stands for.
//!
//! A *point* is a site, in one call of its function and in one iteration of each loop that was
//! unrolled. An instruction's ancestry names all three: it ends at an instruction of the source, and
//! passes through the copies that inlining and unrolling made.

use std::collections::BTreeMap;

use core_listing::{CopyOf, InstrId, Lineage};
use run_data::Address;
use rustc_hash::{FxHashMap, FxHashSet};
use sim_nir::{Outline, ScopeKind};

/// Leads from later instructions back to the outline's operations.
pub struct Origins<'a> {
    lineage: &'a Lineage,
    /// The instructions of the source.
    known: FxHashSet<InstrId>,
    /// By the instruction, and the calls that lead to it from the entry point.
    operations: FxHashMap<(InstrId, Vec<InstrId>), u32>,
}

impl<'a> Origins<'a> {
    pub fn new(outline: &Outline, lineage: &'a Lineage) -> Self {
        let call_of = |scope: usize| match outline.scopes[scope].kind {
            ScopeKind::Function(call) => call,
            _ => None,
        };
        let mut operations = FxHashMap::default();
        for (operation, index) in outline.operations.iter().zip(0..) {
            let mut calls: Vec<_> =
                outline.enclosing(operation.scope).filter_map(call_of).collect();
            calls.reverse();
            operations.insert((operation.id, calls), index);
        }
        let known = outline.operations.iter().map(|operation| operation.id).collect();
        Self { lineage, known, operations }
    }

    /// The operation that an instruction was made from, and the copies of loops on the way.
    pub fn of(&self, id: InstrId) -> Option<(u32, Vec<CopyOf>)> {
        let mut calls = Vec::new();
        let mut iterations = Vec::new();
        for ancestor in self.lineage.ancestors(id) {
            if self.known.contains(&ancestor) {
                return Some((*self.operations.get(&(ancestor, calls))?, iterations));
            }
            match self.lineage.copy_of(ancestor) {
                Some(CopyOf::Call(call)) => calls.push(call),
                other => iterations.extend(other),
            }
        }
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Iterations {
    One(u32),
    /// This one and all after it.
    From(u32),
}

impl Iterations {
    /// Those of a loop of the source that some copies stand for.
    fn of(copies: &[CopyOf], source_loop: InstrId, lineage: &Lineage) -> Self {
        let is_it = |repeat| lineage.ancestors(repeat).any(|id| id == source_loop);
        let mut unrolled = None;
        // What rotation copies to the bottom of a loop does the work of the next iteration.
        let mut ahead = 0;
        for &copy in copies {
            match copy {
                CopyOf::Iteration { repeat, number } if is_it(repeat) => {
                    unrolled = unrolled.or(Some(number));
                }
                CopyOf::LaterIterations(repeat) if is_it(repeat) => ahead += 1,
                _ => {}
            }
        }
        unrolled.map_or(Self::From(ahead), |number| Self::One(number + ahead))
    }
}

/// A loop around a site.
#[derive(Clone, Copy, Debug)]
struct Loop {
    id: InstrId,
    depth: usize,
    /// Each iteration before this one has a point of its own, and the rest share one.
    first_shared: u32,
}

impl Loop {
    /// The first iteration of the point that stands for just these iterations, if there is one.
    fn first_of(self, iterations: Iterations) -> Option<u32> {
        match iterations {
            Iterations::One(number) => Some(number),
            Iterations::From(first) => (self.first_shared == first).then_some(first),
        }
    }
}

/// Numbers the points as they are met.
#[derive(Debug, Default)]
pub struct Points {
    /// For each site.
    loops: Vec<Vec<Loop>>,
    /// A key is a site, and then an iteration of each of its loops.
    numbers: FxHashMap<Vec<u32>, u32>,
    /// For each point.
    pub sites: Vec<u32>,
}

impl Points {
    /// Also gives the points of the instructions at each address.
    pub fn new(
        outline: &Outline,
        origins: &Origins,
        code: &BTreeMap<Address, Vec<InstrId>>,
    ) -> (Self, Vec<(Address, u32)>) {
        let as_loop = |scope: usize| match outline.scopes[scope].kind {
            ScopeKind::Loop { id, depth } => Some(Loop { id, depth, first_shared: 0 }),
            _ => None,
        };
        let around =
            |site: &sim_nir::Site| outline.enclosing(site.scope).filter_map(as_loop).collect();
        let mut points =
            Self { loops: outline.sites.iter().map(around).collect(), ..Self::default() };

        // How finely a site is divided depends on all the code that was made of it.
        let mut placed = Vec::new();
        for (&address, ids) in code {
            for (operation, copies) in ids.iter().filter_map(|&id| origins.of(id)) {
                let Some(site) = outline.operations[operation as usize].site else { continue };
                let mut all_iterations = Vec::new();
                for repeat in &mut points.loops[site as usize] {
                    let iterations = Iterations::of(&copies, repeat.id, origins.lineage);
                    repeat.first_shared = repeat.first_shared.max(match iterations {
                        Iterations::One(number) => number + 1,
                        Iterations::From(first) => first,
                    });
                    all_iterations.push(iterations);
                }
                placed.push((address, site, all_iterations));
            }
        }

        let mut links = Vec::new();
        for (address, site, iterations) in placed {
            let loops = points.loops[site as usize].iter().zip(iterations);
            let firsts = loops.map(|(repeat, iterations)| repeat.first_of(iterations));
            if let Some(key) = std::iter::once(Some(site)).chain(firsts).collect() {
                links.push((address, points.number(key)));
            }
        }
        (points, links)
    }

    /// The point of a visit to a site. `iterations` goes by the depths of the loops.
    pub fn of_visit(&mut self, site: u32, iterations: &[u32]) -> u32 {
        let loops = self.loops[site as usize].iter();
        let firsts = loops.map(|repeat| iterations[repeat.depth].min(repeat.first_shared));
        self.number(std::iter::once(site).chain(firsts).collect())
    }

    fn number(&mut self, key: Vec<u32>) -> u32 {
        *self.numbers.entry(key).or_insert_with_key(|key| {
            self.sites.push(key[0]);
            self.sites.len() as u32 - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use core_listing::Trace;

    use super::*;

    #[test]
    fn what_was_rotated_and_then_unrolled_stands_for_the_next_iteration() {
        let trace = Trace::default();
        let [source_loop, other_loop] = [(); 2].map(|()| trace.at(None));
        let repeat = trace.derive(source_loop);
        let lineage = trace.lineage();
        let iterations = |copies: &[CopyOf]| Iterations::of(copies, source_loop, &lineage);
        let unrolled = CopyOf::Iteration { repeat, number: 2 };
        let rotated = CopyOf::LaterIterations(repeat);

        assert_eq!(iterations(&[]), Iterations::From(0));
        assert_eq!(iterations(&[rotated]), Iterations::From(1));
        assert_eq!(iterations(&[unrolled]), Iterations::One(2));
        assert_eq!(iterations(&[unrolled, rotated]), Iterations::One(3));
        let other_rotated = CopyOf::LaterIterations(other_loop);
        assert_eq!(iterations(&[unrolled, other_rotated]), Iterations::One(2));
    }
}
