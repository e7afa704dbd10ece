//! Every wait and hazard of every chip.
//!
//! "ACO" is Mesa 25.0's `aco_insert_waitcnt.cpp` for waits and `aco_insert_NOPs.cpp` for hazards,
//! and "LLVM" is LLVM 19's `SIInsertWaitcnts.cpp` and `GCNHazardRecognizer.cpp`. Where they
//! disagree, a row says so and follows ACO, whose code must pass `lint`.
//!
//! Both have rules for instructions that the opcode table lacks (`v_div_fmas`, `s_movrel`, `s_rfe`,
//! scalar stores, loads to LDS, WMMA) and for replays after a page fault (XNACK), which graphics
//! drivers leave off. Those have no row.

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
const M0: &RegisterSet = &RegisterSet::M0;
const EXEC: &RegisterSet = &RegisterSet::EXEC;

const ALU: Kind = Kind::SALU.union(Kind::VALU);
const VM_QUEUE: Kind = Kind::VMEM_LOAD.union(Kind::VMEM_SAMPLE).union(Kind::VM_STORE);
const UNORDERED: Kind = Kind::empty();
/// After these, no earlier memory instruction has a VGPR left to read.
const SOURCES_ARE_READ: Kind = Kind::VALU.union(Kind::EXPORT).union(Kind::DRAINS_VM_VSRC);

/// From GFX11 on, even the lanes that a load skips must not be used until it is done (ACO's
/// README-ISA).
const fn load(counter: Counter, queue: Kind) -> Window {
    Window::Counter { counter, queue, lanes: AsLoads }
}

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

/// An export reads its VGPRs, and exec, some time after its issue.
const EXPORT: Rule = Rule { cause: "the export", second: (Kind::ANY, Results(ALL)), ..WAIT };

const HAZARD: Rule = Rule { cause: "the VALU instruction", ..WAIT };

pub static RULES: &[Rule] = &[
    // Waits
    Rule {
        name: "vector-load",
        first: (Kind::VMEM_LOAD, Results(ALL)),
        second: (Kind::ANY, SourcesAndEarlierResults),
        window: load(Counter::Vm, VM_QUEUE),
        ..WAIT
    },
    // Samples leave the counter in order with other loads, but may write their VGPRs out of order
    // with them.
    Rule {
        name: "image-sample",
        first: (Kind::VMEM_SAMPLE, Results(ALL)),
        second: (Kind::ANY, SourcesAndEarlierResults),
        window: load(Counter::Vm, VM_QUEUE),
        ..WAIT
    },
    Rule {
        name: "vector-store",
        cause: "the store",
        first: (Kind::VM_STORE, Registers::None),
        window: counted(Counter::Vm, VM_QUEUE),
        ..WAIT
    },
    Rule {
        name: "vector-store",
        cause: "the store",
        first: (Kind::VS_STORE, Registers::None),
        window: counted(Counter::Vs, Kind::VS_STORE),
        ..WAIT
    },
    Rule {
        name: "flat-load",
        first: (Kind::FLAT, Results(ALL)),
        window: load(Counter::Vm, UNORDERED),
        ..WAIT
    },
    Rule {
        name: "flat-load",
        first: (Kind::FLAT, Results(ALL)),
        window: load(Counter::Lgkm, UNORDERED),
        ..WAIT
    },
    Rule {
        name: "scalar-load",
        first: (Kind::SMEM, Results(ALL)),
        window: counted(Counter::Lgkm, UNORDERED),
        ..WAIT
    },
    Rule {
        name: "message-result",
        cause: "the message",
        first: (Kind::MESSAGE_WITH_RESULT, Results(ALL)),
        window: counted(Counter::Lgkm, Kind::MESSAGE_WITH_RESULT.union(Kind::MESSAGE)),
        ..WAIT
    },
    Rule {
        name: "lds-load",
        source: "ACO; LLVM, which also waits between two loads into one register",
        first: (Kind::LDS, Results(ALL)),
        second: (Kind::ANY, SourcesAndEarlierResults),
        window: load(Counter::Lgkm, Kind::LDS),
        ..WAIT
    },
    Rule {
        name: "gds-load",
        first: (Kind::GDS, Results(ALL)),
        second: (Kind::ANY, SourcesAndEarlierResults),
        window: load(Counter::Lgkm, Kind::GDS),
        ..WAIT
    },
    Rule {
        name: "gds-sources",
        cause: "the GDS access",
        first: (Kind::GDS, SourcesAndExec),
        window: counted(Counter::Exp, Kind::GDS),
        ..EXPORT
    },
    Rule {
        name: "parameter-load",
        first: (Kind::PARAM_LOAD, Results(ALL)),
        window: counted(Counter::Exp, Kind::PARAM_LOAD),
        ..WAIT
    },
    Rule {
        name: "colour-export",
        first: (Kind::COLOUR_EXPORT, SourcesAndExec),
        window: counted(Counter::Exp, Kind::COLOUR_EXPORT),
        ..EXPORT
    },
    Rule {
        name: "position-export",
        first: (Kind::POSITION_EXPORT, SourcesAndExec),
        window: counted(Counter::Exp, Kind::POSITION_EXPORT),
        ..EXPORT
    },
    Rule {
        name: "parameter-export",
        source: "ACO; LLVM, which queues primitives with colours instead",
        first: (Kind::PARAM_EXPORT, SourcesAndExec),
        window: counted(Counter::Exp, Kind::PARAM_EXPORT),
        ..EXPORT
    },
    // The message gives the wave's scratch memory away too.
    Rule {
        name: "scratch-store-then-dealloc",
        chips: |chip| chip.deallocates_vgprs,
        cause: "the scratch store",
        first: (Kind::SCRATCH_STORE, Irrelevant),
        second: (Kind::DEALLOC_VGPRS, Irrelevant),
        window: counted(Counter::Vs, Kind::VS_STORE),
        ..WAIT
    },
    // GCN's hazards
    Rule {
        name: "valu-sgpr-then-vmem",
        chips: |chip| chip.has_wait_state_hazards,
        source: "ACO; LLVM's checkVMEMHazards, which also counts exec and overwritten SGPRs",
        first: (Kind::VALU, Results(SCALARS)),
        second: (Kind::VMEM, Sources(SCALARS)),
        window: Window::WaitStatesOrOverwrite(5),
        ..HAZARD
    },
    Rule {
        name: "valu-sgpr-then-lane-select",
        chips: |chip| chip.has_wait_state_hazards,
        source: "ACO; LLVM's checkRWLaneHazards",
        first: (Kind::VALU, Results(SCALARS)),
        second: (Kind::PICKS_LANE, KeyOperand),
        window: Window::WaitStatesOrOverwrite(4),
        ..HAZARD
    },
    Rule {
        name: "valu-vgpr-then-dpp",
        chips: |chip| chip.has_wait_state_hazards,
        source: "ACO; LLVM's checkDPPHazards, which counts every source",
        first: (Kind::VALU, Results(VGPRS)),
        second: (Kind::DPP, DppSource),
        window: Window::WaitStatesOrOverwrite(2),
        ..HAZARD
    },
    Rule {
        name: "valu-exec-then-dpp",
        chips: |chip| chip.has_wait_state_hazards,
        source: "ACO; LLVM's checkDPPHazards",
        first: (Kind::VALU, Results(EXEC)),
        second: (Kind::DPP, SourcesAndExec),
        window: Window::WaitStates(5),
        ..HAZARD
    },
    Rule {
        name: "salu-m0-then-message",
        chips: |chip| chip.has_wait_state_hazards,
        source: "ACO; LLVM's checkReadM0Hazards",
        cause: "the scalar instruction",
        first: (Kind::SALU, Results(M0)),
        second: (Kind::MESSAGE.union(Kind::GDS), Sources(M0)),
        window: Window::WaitStates(1),
        ..HAZARD
    },
    Rule {
        name: "salu-m0-then-interp",
        chips: |chip| chip.has_m0_interp_hazard,
        source: "ACO; LLVM's checkReadM0Hazards",
        cause: "the scalar instruction",
        first: (Kind::SALU, Results(M0)),
        second: (Kind::VINTRP, Sources(M0)),
        window: Window::WaitStates(1),
        ..HAZARD
    },
    Rule {
        name: "wide-store-then-overwrite",
        chips: |chip| chip.has_wait_state_hazards,
        source: "ACO; LLVM's createsVALUHazard",
        cause: "the store",
        first: (Kind::WIDE_STORE, KeyOperand),
        second: (Kind::VALU, Results(VGPRS)),
        window: Window::WaitStates(1),
        ..HAZARD
    },
    Rule {
        name: "setreg-then-use",
        chips: |chip| chip.has_wait_state_hazards,
        source: "LLVM's checkGetRegHazards and checkSetRegHazards; ACO, which takes all registers for one",
        cause: "the s_setreg",
        first: (Kind::SETREG, KeyOperand),
        second: (Kind::GETREG.union(Kind::SETREG), KeyOperand),
        window: Window::WaitStates(2),
        ..HAZARD
    },
    Rule {
        name: "vskip-then-vector",
        chips: |chip| chip.has_wait_state_hazards,
        source: "ACO",
        cause: "the write of MODE.vskip",
        first: (Kind::SETS_VSKIP, Irrelevant),
        second: (Kind::VECTOR, Irrelevant),
        window: Window::WaitStates(2),
        ..HAZARD
    },
    // The branch reads the flag vccz, which only a write of both halves updates.
    Rule {
        name: "half-of-vcc-then-branch",
        chips: |chip| chip.has_stale_vccz,
        source: "LLVM's SIInsertWaitcnts",
        cause: "the write of half of vcc",
        first: (Kind::WRITES_HALF_OF_VCC, Irrelevant),
        second: (Kind::BRANCH_ON_VCC, Irrelevant),
        window: Window::UntilVccIsWritten,
        closed_by: Kind::WRITES_VCC,
        ..HAZARD
    },
    // RDNA 2's
    Rule {
        name: "float-atomic-then-denorm-mode",
        chips: |chip| chip.has_float_atomic_denorm_hazard,
        source: "LLVM's checkFPAtomicToDenormModeHazard",
        cause: "the atomic",
        first: (Kind::FLOAT_ATOMIC, Irrelevant),
        second: (Kind::DENORM_MODE, Irrelevant),
        window: Window::WaitStates(3),
        closed_by: Kind::VALU.union(Kind::WAITCNT),
        ..HAZARD
    },
    // RDNA 3's
    Rule {
        name: "trans-use",
        chips: |chip| chip.has_trans_use_hazard,
        source: "ACO's and LLVM's VALUTransUseHazard",
        cause: "the transcendental",
        first: (Kind::TRANSCENDENTAL, Results(VGPRS)),
        second: (Kind::VALU, Sources(VGPRS)),
        window: Window::Valu { instructions: 6, transcendentals: Some(2) },
        closed_by: Kind::DRAINS_VA_VDST,
        ..HAZARD
    },
    Rule {
        name: "partial-forwarding",
        chips: |chip| chip.has_partial_forwarding_hazard,
        source: "ACO's and LLVM's VALUPartialForwardingHazard",
        cause: "the VALU writes on either side of a write of exec, the later one",
        first: (Kind::VALU, ForwardedPair),
        second: (Kind::VALU, Sources(VGPRS)),
        window: Window::Valu { instructions: 5, transcendentals: Option::None },
        closed_by: Kind::DRAINS_VA_VDST,
        only_wave64: true,
    },
    Rule {
        name: "mask-write-by-salu",
        chips: |chip| chip.has_mask_write_hazard,
        source: "ACO's and LLVM's VALUMaskWriteHazard",
        cause: "the overwriting of a lane mask",
        first: (Kind::SALU, OverwrittenMasks(SCALARS)),
        second: (ALU, Sources(SCALARS)),
        window: Window::DepCtr(DepCtr::SaSdst),
        closed_by: Kind::DRAINS_SA_SDST,
        only_wave64: true,
    },
    Rule {
        name: "mask-write-by-valu",
        chips: |chip| chip.has_mask_write_hazard,
        source: "ACO's VALUMaskWriteHazard",
        cause: "the overwriting of a lane mask",
        first: (Kind::VALU, OverwrittenMasks(SGPRS)),
        second: (ALU, Sources(SGPRS)),
        window: Window::DepCtr(DepCtr::VaSdst),
        closed_by: Kind::DRAINS_VA_SDST.union(Kind::DRAINS_VA_VDST),
        only_wave64: true,
    },
    Rule {
        name: "vcc-write-by-valu",
        chips: |chip| chip.has_mask_write_hazard,
        source: "ACO's VALUMaskWriteHazard",
        cause: "the overwriting of a lane mask",
        first: (Kind::VALU, OverwrittenMasks(VCC)),
        second: (ALU, Sources(VCC)),
        window: Window::DepCtr(DepCtr::VaVcc),
        closed_by: Kind::DRAINS_VA_VCC.union(Kind::DRAINS_VA_VDST),
        only_wave64: true,
    },
    Rule {
        name: "cmpx-then-permlane",
        chips: |chip| chip.has_cmpx_permlane_hazard,
        source: "ACO's VcmpxPermlaneHazard; LLVM's, for which v_nop is not enough",
        cause: "the v_cmpx",
        first: (Kind::CMPX, Irrelevant),
        second: (Kind::PERMLANE, Irrelevant),
        window: Window::UntilValu,
        closed_by: Kind::VALU,
        ..HAZARD
    },
    Rule {
        name: "valu-then-parameter-load",
        chips: |chip| chip.has_lds_direct_hazards,
        source: "ACO's and LLVM's LdsDirectVALUHazard",
        first: (Kind::VALU, SourcesAndResults(VGPRS)),
        second: (Kind::PARAM_LOAD, Results(VGPRS)),
        window: Window::ValuCount(15),
        closed_by: Kind::DRAINS_VA_VDST,
        ..HAZARD
    },
    Rule {
        name: "load-then-parameter-load",
        cause: "the load",
        first: (Kind::VMEM_LOAD.union(Kind::VMEM_SAMPLE), SourcesAndResults(VGPRS)),
        closed_by: SOURCES_ARE_READ.union(Kind::DRAINS_VM),
        ..MEMORY_THEN_PARAM_LOAD
    },
    Rule {
        name: "store-then-parameter-load",
        cause: "the store",
        first: (Kind::VS_STORE, SourcesAndResults(VGPRS)),
        closed_by: SOURCES_ARE_READ.union(Kind::DRAINS_VS),
        ..MEMORY_THEN_PARAM_LOAD
    },
    Rule {
        name: "lds-then-parameter-load",
        cause: "the LDS access",
        first: (Kind::LDS.union(Kind::GDS), SourcesAndResults(VGPRS)),
        closed_by: SOURCES_ARE_READ.union(Kind::DRAINS_LGKM),
        ..MEMORY_THEN_PARAM_LOAD
    },
    Rule {
        name: "flat-then-parameter-load",
        cause: "the flat access",
        first: (Kind::FLAT, SourcesAndResults(VGPRS)),
        closed_by: SOURCES_ARE_READ,
        ..MEMORY_THEN_PARAM_LOAD
    },
    Rule {
        name: "nop-before-dealloc",
        chips: |chip| chip.deallocates_vgprs,
        source: "ACO; LLVM's requiresNopBeforeDeallocVGPRs",
        cause: "the instruction",
        first: (Kind::NOT_NOP, Irrelevant),
        second: (Kind::DEALLOC_VGPRS, Irrelevant),
        window: Window::WaitStates(1),
        ..HAZARD
    },
];

/// `lds_param_load` could overtake a memory instruction that uses its destination.
const MEMORY_THEN_PARAM_LOAD: Rule = Rule {
    chips: |chip| chip.has_lds_direct_hazards,
    source: "ACO's and LLVM's LdsDirectVMEMHazard",
    second: (Kind::PARAM_LOAD, Results(VGPRS)),
    window: Window::DepCtr(DepCtr::VmVsrc),
    ..HAZARD
};
