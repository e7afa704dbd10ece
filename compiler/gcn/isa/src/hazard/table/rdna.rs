//! RDNA's hazards, most of which a wait for a dependency counter mends.

use super::*;

/// After these, no earlier memory instruction has a VGPR left to read.
const SOURCES_ARE_READ: Kind = Kind::VALU.union(Kind::EXPORT).union(Kind::DRAINS_VM_VSRC);

pub static RULES: &[Rule] = &[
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
        name: "matrix-then-factor",
        chips: |chip| chip.matrix_unit().is_some(),
        source: "ACO's WMMAHazards; LLVM's fixWMMAHazards",
        cause: "the matrix product",
        first: (Kind::MATRIX_PRODUCT, Results(VGPRS)),
        second: (Kind::MATRIX_PRODUCT, Factors),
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
        first: (Kind::VMEM_LOAD, SourcesAndResults(VGPRS)),
        closed_by: SOURCES_ARE_READ.union(Kind::DRAINS_VM),
        ..MEMORY_THEN_PARAM_LOAD
    },
    Rule {
        name: "load-then-parameter-load",
        chips: |chip| chip.has_lds_direct_hazards && !chip.has_counter(Counter::Sample),
        cause: "the load",
        first: (SAMPLES, SourcesAndResults(VGPRS)),
        closed_by: SOURCES_ARE_READ.union(Kind::DRAINS_VM),
        ..MEMORY_THEN_PARAM_LOAD
    },
    Rule {
        name: "load-then-parameter-load",
        chips: |chip| chip.has_lds_direct_hazards && chip.has_counter(Counter::Sample),
        cause: "the load",
        first: (SAMPLES, SourcesAndResults(VGPRS)),
        closed_by: SOURCES_ARE_READ.union(Kind::DRAINS_SAMPLE),
        ..MEMORY_THEN_PARAM_LOAD
    },
    Rule {
        name: "load-then-parameter-load",
        cause: "the load",
        first: (Kind::RAY_TEST, SourcesAndResults(VGPRS)),
        closed_by: SOURCES_ARE_READ.union(Kind::DRAINS_BVH),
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
    // RDNA 3.5's
    Rule {
        name: "export-priority",
        chips: |chip| chip.needs_export_priority,
        source: "ACO's required_export_priority",
        cause: "the export",
        first: (Kind::EXPORT, Irrelevant),
        second: (Kind::ENDS_EXPORTS, Irrelevant),
        window: Window::UntilPriorityDrops,
        closed_by: Kind::DROPS_PRIORITY,
        ..HAZARD
    },
    // RDNA 4's
    Rule {
        second: (Kind::SALU, Sources(SCALAR_FILE)),
        window: Window::Salu(10),
        ..SGPR_WRITE_BY_SALU
    },
    Rule {
        second: (Kind::VALU, Sources(SCALAR_FILE)),
        window: Window::Salu(11),
        ..SGPR_WRITE_BY_SALU
    },
    Rule {
        name: "sgpr-write-by-valu",
        first: (Kind::VALU_TO_SGPR, OverwrittenSources(SGPRS)),
        second: (Kind::VALU, Sources(SGPRS)),
        window: Window::DepCtr(DepCtr::VaSdst),
        closed_by: Kind::DRAINS_VA_SDST,
        ..SGPR_READ_HAZARD
    },
    Rule {
        name: "vcc-write-by-valu",
        first: (Kind::VALU_TO_SGPR, OverwrittenSources(VCC)),
        second: (Kind::VALU, Sources(VCC)),
        window: Window::DepCtr(DepCtr::VaVcc),
        closed_by: Kind::DRAINS_VA_VCC,
        ..SGPR_READ_HAZARD
    },
];

/// Once the VALU has read an SGPR, a later write of its pair may not be there for the next reader.
const SGPR_READ_HAZARD: Rule = Rule {
    chips: |chip| chip.has_sgpr_read_hazard,
    source: "ACO's VALUReadSGPRHazard, which does not count a carry as a write",
    ..HAZARD
};

const SGPR_WRITE_BY_SALU: Rule = Rule {
    name: "sgpr-write-by-salu",
    cause: "the scalar instruction",
    first: (Kind::SALU, OverwrittenSources(SCALAR_FILE)),
    closed_by: Kind::DRAINS_SA_SDST,
    ..SGPR_READ_HAZARD
};

/// `lds_param_load` could overtake a memory instruction that uses its destination.
const MEMORY_THEN_PARAM_LOAD: Rule = Rule {
    chips: |chip| chip.has_lds_direct_hazards,
    source: "ACO's and LLVM's LdsDirectVMEMHazard",
    second: (Kind::PARAM_LOAD, Results(VGPRS)),
    window: Window::DepCtr(DepCtr::VmVsrc),
    ..HAZARD
};
