//! What the analyses know of a program, as plain data for pictures. No pass calls this.

use core_listing::facts::{Dependence, DependenceKind, Dependences, Operation, Place, Placed};
use cranelift_entity::EntityRef;
use r600_isa::Chip;

pub use crate::ir::Program;
use crate::ir::{Class, Instr, Phase, Spaces};
use crate::schedule::graph;

/// A block's first line is its heading.
const HEADER_LINES: u32 = 1;

pub fn is_allocated(program: &Program) -> bool {
    program.phase == Phase::Allocated
}

/// The graph that the scheduler would work from. `None` once it has cut the blocks into clauses.
pub fn dependences(program: &Program, block: u32) -> Option<Dependences> {
    if program.phase >= Phase::Scheduled {
        return None;
    }
    let instrs = &program.blocks.iter().find(|it| it.id == block)?.instrs;
    let mut dependences = Dependences::default();
    for (line, instr) in (HEADER_LINES..).zip(instrs) {
        dependences.nodes.push(Operation { line, latency: latency(instr) });
    }
    for (from, node) in &graph::build(&instrs.iter().cloned().collect()) {
        for edge in &node.successors {
            let [from, to] = [from.index(), edge.to.index()];
            let kind = kind(&instrs[from], &instrs[from + 1..to], &instrs[to]);
            dependences.edges.push(Dependence { from, to, kind });
        }
    }
    // The scheduler has an edge for each register that two instructions share.
    dependences.edges.sort_unstable();
    dependences.edges.dedup();
    Some(dependences)
}

fn latency(instr: &Instr) -> u32 {
    match instr.class() {
        Class::Alu => Chip::GROUP_CYCLES,
        Class::Tex | Class::Vtx | Class::Gds => Chip::FETCH_LATENCY,
        Class::Cf => 0,
    }
}

/// Names the reason for one of the scheduler's edges.
fn kind(earlier: &Instr, between: &[Instr], later: &Instr) -> DependenceKind {
    let writes = |instr: &Instr, reg| instr.written().any(|written| written == reg);
    let arrives = |reg| writes(earlier, reg) && !between.iter().any(|other| writes(other, reg));
    let is_queued = earlier.pushes_lds_result() && later.pops_lds_result();
    let shared = (earlier.reads | earlier.writes) & (later.reads | later.writes);
    if is_queued || later.read().any(arrives) {
        DependenceKind::Data
    } else if earlier.read().any(|reg| writes(later, reg)) {
        DependenceKind::Anti
    } else if earlier.written().any(|reg| writes(later, reg)) {
        DependenceKind::Output
    } else if shared.intersects(Spaces::LDS | Spaces::MEMORY | Spaces::SCRATCH) {
        DependenceKind::Memory
    } else {
        DependenceKind::Order
    }
}

/// Every register of the IR, with its GPR and channel once it has them. The units are channels.
pub fn values(program: &Program) -> Vec<Placed> {
    let mut values = Vec::new();
    for reg in program.regs.all() {
        let info = program.regs[reg];
        let mut places = Vec::new();
        if is_allocated(program)
            && let Some(gpr) = info.gpr
        {
            let chan = info.chan.unwrap_or_default();
            let name = match gpr.checked_sub(Chip::FIRST_CLAUSE_TEMP) {
                Some(temporary) => format!("T{temporary}.{}", chan.letter()),
                None => format!("R{gpr}.{}", chan.letter()),
            };
            let unit = crate::regalloc::place(gpr, chan) as u32;
            places.push(Place { name, units: unit..unit + 1 });
        }
        let class = if info.clause_local { "local" } else { "" }.to_owned();
        values.push(Placed { value: reg.as_u32(), is_scalar: false, class, places });
    }
    values
}
