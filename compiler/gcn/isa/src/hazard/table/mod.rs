//! Every wait and hazard of every chip.
//!
//! "ACO" is Mesa 25.0's `aco_insert_waitcnt.cpp` for waits and `aco_insert_NOPs.cpp` for hazards,
//! and "LLVM" is LLVM 19's `SIInsertWaitcnts.cpp` and `GCNHazardRecognizer.cpp`. Where they
//! disagree, a row says so and follows ACO, whose code must pass `lint`.
//!
//! Both have rules for instructions that the opcode table lacks (`v_div_fmas`, `s_movrel`, `s_rfe`,
//! scalar stores, loads to LDS, SWMMAC) and for replays after a page fault (XNACK), which graphics
//! drivers leave off. Those have no row.

mod gcn;
mod rdna;
mod waits;

use super::Kind;
use super::rule::Ownership::{ActiveLanes, AsLoads};
use super::rule::Registers::{self, *};
use super::rule::{Rule, Window};
use crate::{Counter, DepCtr, RegisterSet};

const ALL: &RegisterSet = &RegisterSet::ALL;
const VGPRS: &RegisterSet = &RegisterSet::VGPRS;
const SGPRS: &RegisterSet = &RegisterSet::SGPRS;
const SCALARS: &RegisterSet = &RegisterSet::SCALARS;
const VCC: &RegisterSet = &RegisterSet::VCC;
const SCALAR_FILE: &RegisterSet = &RegisterSet::SCALAR_FILE;
const M0: &RegisterSet = &RegisterSet::M0;
const EXEC: &RegisterSet = &RegisterSet::EXEC;

const ALU: Kind = Kind::SALU.union(Kind::VALU);
const SAMPLES: Kind = Kind::VMEM_SAMPLE.union(Kind::POINT_SAMPLE);
const UNORDERED: Kind = Kind::empty();

const fn counted(counter: Counter, queue: Kind) -> Window {
    Window::Counter { counter, queue, lanes: ActiveLanes }
}

/// What most rows for waits have in common: nothing may use the result.
const WAIT: Rule = Rule {
    name: "",
    chips: |_| true,
    source: "ACO; LLVM",
    cause: "the load",
    first: (Kind::empty(), Registers::None),
    second: (Kind::ANY, SourcesAndResults(ALL)),
    window: counted(Counter::Vm, UNORDERED),
    closed_by: Kind::empty(),
    only_wave64: false,
};

const HAZARD: Rule = Rule { cause: "the VALU instruction", ..WAIT };

/// In groups.
pub static RULES: [&[Rule]; 3] = [waits::RULES, gcn::RULES, rdna::RULES];
