//! What the analyses know of a program, as plain data for pictures. No pass calls this.
//!
//! The dependences are found with the schedulers' own tests: those of `scheduler` while there are
//! pseudo-instructions, and those of the [window](crate::analysis::window) in machine code.

use std::collections::BTreeMap;

use core_listing::facts::{Dependence, DependenceKind, Dependences, Operation, Place, Placed};
use gcn_isa::{Opcode, Reg};

pub use crate::analysis::dominance::immediate_dominators;
use crate::analysis::timing;
use crate::analysis::window::{Footprint, Role};
use crate::passes::scheduler::{is_fence, must_keep_order};
use crate::print::HEADER_LINES;
use crate::{BlockId, Instruction, Phase, Program, Pseudo, RegClass, Temp};

/// What an instruction can read or write.
#[derive(Clone, Copy, PartialEq)]
enum Location {
    Temp(Temp),
    Register(usize),
}

/// An instruction, or a pair that issues as one.
struct Node<'a> {
    instr: &'a Instruction,
    reads: Vec<Location>,
    writes: Vec<Location>,
    /// Only machine code has one.
    role: Option<Role>,
}

/// Every pair of the block's instructions that must keep its order. That takes quadratic time.
pub fn dependences(program: &Program, block: u32) -> Dependences {
    let mut graph = Dependences::default();
    let mut nodes = Vec::new();
    let mut line = HEADER_LINES;
    for group in program[BlockId::from_u32(block)].issue_groups() {
        let is_marker = group[0].is(Pseudo::LogicalStart) || group[0].is(Pseudo::LogicalEnd);
        if !is_marker {
            let latency = group.iter().map(|instr| timing::latency(program, instr)).max();
            graph.nodes.push(Operation { line, latency: latency.unwrap_or(0) });
            nodes.push(Node::new(program, group));
        }
        line += group.len() as u32;
    }

    for (to, later) in nodes.iter().enumerate() {
        // Walking up from it, the first write to each location is the one that it reads.
        let mut unwritten = later.reads.clone();
        for (from, earlier) in nodes[..to].iter().enumerate().rev() {
            let feeds = meet(&earlier.writes, &unwritten);
            unwritten.retain(|location| !earlier.writes.contains(location));
            let kind = if feeds { Some(DependenceKind::Data) } else { earlier.conflict(later) };
            graph.edges.extend(kind.map(|kind| Dependence { from, to, kind }));
        }
    }
    graph
}

fn meet(a: &[Location], b: &[Location]) -> bool {
    a.iter().any(|location| b.contains(location))
}

impl<'a> Node<'a> {
    fn new(program: &Program, group: &'a [Instruction]) -> Self {
        let instr = &group[0];
        let mut node = Self { instr, reads: Vec::new(), writes: Vec::new(), role: None };
        if program.phase >= Phase::Allocated {
            let Footprint { reads, writes, role } = Footprint::of(program, group);
            node.reads.extend(reads.iter().map(|reg| Location::Register(reg.0.into())));
            node.writes.extend(writes.iter().map(|reg| Location::Register(reg.0.into())));
            node.role = (program.phase == Phase::Machine).then_some(role);
        } else {
            node.reads.extend(instr.sources().map(Location::Temp));
            node.writes.extend(instr.results().map(Location::Temp));
            // Registers such as m0 and exec hold no temporary.
            for operand in instr.operands.iter().filter(|operand| operand.temp().is_none()) {
                node.reads.extend(operand.range().map(Location::Register));
            }
            for result in instr.definitions.iter().filter(|result| result.temp().is_none()) {
                node.writes.extend(result.range().map(Location::Register));
            }
        }
        // A phi reads its operands in the predecessors.
        if instr.is_phi() {
            node.reads.clear();
        }
        node
    }

    /// Why `later` must follow, given that it reads nothing from this one.
    fn conflict(&self, later: &Self) -> Option<DependenceKind> {
        let [a, b] = [self.instr, later.instr];
        let shares_memory = match self.role {
            Some(role) => role == Role::Memory && later.role == Some(Role::Memory),
            None => must_keep_order(a, b) || must_keep_order(b, a),
        };
        let both_act = self.role.is_none() && self.acts() && later.acts();
        if meet(&self.reads, &later.writes) {
            Some(DependenceKind::Anti)
        } else if meet(&self.writes, &later.writes) {
            Some(DependenceKind::Output)
        } else if shares_memory {
            Some(DependenceKind::Memory)
        } else {
            (self.is_fence() || later.is_fence() || both_act).then_some(DependenceKind::Order)
        }
    }

    /// `p_startpgm` only names what is there already.
    fn acts(&self) -> bool {
        self.instr.has_side_effects() && !self.instr.is(Pseudo::Start)
    }

    fn is_fence(&self) -> bool {
        let instr = self.instr;
        let ends_block = instr.is_pseudo_branch()
            || instr.is(Pseudo::JumpToEpilog)
            || instr.is(Opcode::s_endpgm);
        match self.role {
            Some(role) => role == Role::Fence,
            None => ends_block || (is_fence(instr) && !instr.is(Pseudo::Start)),
        }
    }
}

/// The temporaries that need SGPRs or VGPRs, with the registers that they have so far.
pub fn values(program: &Program) -> Vec<Placed> {
    let mut values = BTreeMap::new();
    for definition in program.instructions().flat_map(|instr| &instr.definitions) {
        let Some(temp) = definition.temp().filter(|_| definition.reg != Some(Reg::SCC)) else {
            continue;
        };
        let placed = values.entry(temp.id()).or_insert_with(|| Placed {
            value: temp.id().as_u32(),
            is_scalar: !temp.is_vgpr(),
            class: temp.class().to_string(),
            places: Vec::new(),
        });
        // Before allocation only the wave's arguments have registers.
        if program.phase >= Phase::Allocated
            && let Some(place) = definition.reg.map(|reg| place(reg, temp.class()))
            && !placed.places.contains(&place)
        {
            placed.places.push(place);
        }
    }
    values.into_values().collect()
}

/// Its units are halves of registers.
fn place(reg: Reg, class: RegClass) -> Place {
    let file = if reg.is_vgpr() { 'v' } else { 's' };
    let first = reg.index();
    let last = first + class.size() - 1;
    let halves = class.halves();
    let name = match class.half() {
        _ if reg == Reg::VCC => "vcc".to_owned(),
        Some(_) => format!("{file}[{first}][{}:{}]", 16 * halves.start, 16 * halves.end),
        None if first == last => format!("{file}[{first}]"),
        None => format!("{file}[{first}-{last}]"),
    };
    Place { name, units: (2 * first + halves.start) as u32..(2 * last + halves.end) as u32 }
}
