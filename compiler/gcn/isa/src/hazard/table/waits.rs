//! The results and sources that a wait counter guards.

use super::*;

const VM_QUEUE: Kind = Kind::VMEM_LOAD.union(SAMPLES).union(Kind::VM_STORE);
const MESSAGES: Kind = Kind::MESSAGE_WITH_RESULT.union(Kind::MESSAGE);

/// From GFX11 on, even the lanes that a load skips must not be used until it is done (ACO's
/// README-ISA).
const fn load(counter: Counter, queue: Kind) -> Window {
    Window::Counter { counter, queue, lanes: AsLoads }
}

/// An export reads its VGPRs, and exec, some time after its issue.
const EXPORT: Rule = Rule { cause: "the export", second: (Kind::ANY, Results(ALL)), ..WAIT };

pub static RULES: &[Rule] = &[
    Rule {
        name: "vector-load",
        chips: |chip| chip.loads_write_in_order,
        first: (Kind::VMEM_LOAD, Results(ALL)),
        second: (Kind::ANY, SourcesAndEarlierResults),
        window: load(Counter::Vm, VM_QUEUE),
        ..WAIT
    },
    // Samples leave the counter in order with other loads, but may write their VGPRs out of order
    // with them.
    Rule {
        name: "image-sample",
        chips: |chip| chip.loads_write_in_order,
        first: (Kind::VMEM_SAMPLE, Results(ALL)),
        second: (Kind::ANY, SourcesAndEarlierResults),
        window: load(Counter::Vm, VM_QUEUE),
        ..WAIT
    },
    Rule {
        name: "image-sample",
        chips: |chip| chip.accelerates_point_samples,
        source: "ACO's get_vmem_type",
        first: (Kind::POINT_SAMPLE, Results(ALL)),
        window: load(Counter::Vm, VM_QUEUE),
        ..WAIT
    },
    // RDNA 4 counts each kind of load apart, and none writes its VGPRs in order.
    Rule {
        name: "vector-load",
        chips: |chip| !chip.loads_write_in_order,
        first: (Kind::VMEM_LOAD, Results(ALL)),
        window: load(Counter::Vm, Kind::VMEM_LOAD),
        ..WAIT
    },
    Rule {
        name: "image-sample",
        chips: |chip| chip.has_counter(Counter::Sample),
        first: (SAMPLES, Results(ALL)),
        window: load(Counter::Sample, SAMPLES),
        ..WAIT
    },
    Rule {
        name: "ray-test",
        chips: |chip| chip.has_counter(Counter::Bvh),
        first: (Kind::RAY_TEST, Results(ALL)),
        window: load(Counter::Bvh, Kind::RAY_TEST),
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
        chips: |chip| !chip.has_counter(Counter::Km),
        first: (Kind::SMEM, Results(ALL)),
        window: counted(Counter::Lgkm, UNORDERED),
        ..WAIT
    },
    Rule {
        name: "message-result",
        chips: |chip| !chip.has_counter(Counter::Km),
        cause: "the message",
        first: (Kind::MESSAGE_WITH_RESULT, Results(ALL)),
        window: counted(Counter::Lgkm, MESSAGES),
        ..WAIT
    },
    Rule {
        name: "scalar-load",
        chips: |chip| chip.has_counter(Counter::Km),
        first: (Kind::SMEM, Results(ALL)),
        window: counted(Counter::Km, UNORDERED),
        ..WAIT
    },
    Rule {
        name: "message-result",
        chips: |chip| chip.has_counter(Counter::Km),
        cause: "the message",
        first: (Kind::MESSAGE_WITH_RESULT, Results(ALL)),
        window: counted(Counter::Km, MESSAGES),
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
];
