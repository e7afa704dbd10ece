//! Adds up the meter's counts: by instruction, by source line and by inlined call.

use std::collections::BTreeMap;

use core_listing::InstrId;
use core_pipeline::{Executable, Part};
use run_data::{Call, Cost, Counters, Cycles, InstructionCost, LineCost, MemoryRules, Profile};
use sim::MeteredProgram;

use crate::model::{self, Priced};
use crate::origins::{Frame, Lines, SourceMap};

/// A program that has no map, such as the stand-in for a missing vertex shader, is left out.
pub fn costs(
    programs: &[MeteredProgram],
    maps: &[(Executable, SourceMap)],
    lines: &Lines,
    memory: MemoryRules,
) -> Profile {
    let mut profile = Profile { memory, ..Profile::default() };
    let mut tree = CallTree::default();
    // By file and line, with the instructions that are charged to each.
    let mut by_line = BTreeMap::new();
    for program in programs {
        let known = maps.iter().find(|(executable, _)| *executable == *program.executable);
        let Some((executable, map)) = known else { continue };
        let part = executable.parts[0];
        for priced in model::instructions(executable) {
            let cost = cost_of(&priced, program, &memory);
            let Some(mapped) = map.get(&priced.offset).filter(|_| cost.counts.issued > 0) else {
                continue;
            };
            if let Some(place) = &mapped.line {
                let new = || {
                    let text = lines.text(place);
                    (LineCost { place: place.clone(), text, cost: Cost::default() }, Vec::new())
                };
                let (line, members) =
                    by_line.entry((place.span.file, place.line)).or_insert_with(new);
                line.cost.add(&cost);
                members.push(profile.instructions.len());
            }
            let accesses = program.accesses.get(&(priced.offset as usize / 4));
            profile.total.add(&cost);
            profile.instructions.push(InstructionCost {
                part,
                offset: priced.offset,
                text: mapped.text.clone(),
                line: None,
                call: tree.charge(part, &mapped.calls, &cost),
                cost,
                sample: accesses.and_then(|accesses| accesses.worst.clone()),
            });
        }
    }
    for (number, (line, members)) in (0..).zip(by_line.into_values()) {
        profile.lines.push(line);
        for member in members {
            profile.instructions[member].line = Some(number);
        }
    }
    Profile { calls: tree.calls, ..profile }
}

fn cost_of(priced: &Priced, program: &MeteredProgram, memory: &MemoryRules) -> Cost {
    let Counters { issued, lanes, .. } = program.counts[priced.issued_at as usize / 4];
    let own = program.counts[priced.offset as usize / 4];
    let wave_size = u64::from(program.executable.wave_size);
    Cost {
        counts: Counters { issued, lanes: if priced.is_vector { lanes } else { 0 }, ..own },
        possible_lanes: if priced.is_vector { issued * wave_size } else { 0 },
        cycles: Cycles {
            issue: issued as f64 * priced.issue,
            memory: own.cache_lines as f64 * memory.cycles_per_line
                + own.lds_passes as f64 * memory.cycles_per_pass,
            latency: issued as f64 * priced.latency,
        },
    }
}

#[derive(Default)]
struct CallTree {
    calls: Vec<Call>,
    roots: BTreeMap<Part, u32>,
    /// By the caller's place and the instruction that calls.
    callees: BTreeMap<(u32, InstrId), u32>,
}

impl CallTree {
    /// Charges the cost to the innermost call, and gives its place.
    fn charge(&mut self, part: Part, frames: &[Frame], cost: &Cost) -> u32 {
        let Self { calls, roots, callees } = self;
        let add = |calls: &mut Vec<Call>, function, caller, site| {
            calls.push(Call {
                function,
                caller,
                site,
                own: Cost::default(),
                total: Cost::default(),
            });
            calls.len() as u32 - 1
        };
        let mut at = *roots.entry(part).or_insert_with(|| add(calls, part.to_string(), None, None));
        calls[at as usize].total.add(cost);
        for Frame { call, function, site } in frames {
            let new = || add(calls, function.clone(), Some(at), site.clone());
            at = *callees.entry((at, *call)).or_insert_with(new);
            calls[at as usize].total.add(cost);
        }
        calls[at as usize].own.add(cost);
        at
    }
}
