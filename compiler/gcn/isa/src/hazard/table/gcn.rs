//! GCN's hazards, most of which a few idle instructions mend.

use super::*;

pub static RULES: &[Rule] = &[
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
];
