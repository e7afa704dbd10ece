//! The GCN and RDNA chips, in a file for each architecture, and what their rows share.

mod gcn;
mod rdna2;
mod rdna3;
mod rdna3_5;
mod rdna4;

pub use gcn::*;
pub use rdna2::*;
pub use rdna3::*;
pub use rdna3_5::*;
pub use rdna4::*;

use super::{Counter, Latencies, WaitCounter};

const RDNA_LATENCIES: Latencies = Latencies {
    salu: 2,
    scalar_float: 4,
    valu: 5,
    valu64: 6,
    quarter_rate: 8,
    transcendental: 10,
    double: 22,
    smem: 30,
    lds: 20,
    vmem: 320,
    export: 16,
    branch: 4,
    other: 1,
};

/// A counter that `s_waitcnt` waits for.
const fn packed(counter: Counter, max: u8, pieces: &'static [(u8, u8)]) -> WaitCounter {
    WaitCounter { counter, max, pieces }
}

/// A counter that has a wait instruction of its own.
const fn separate(counter: Counter, max: u8) -> WaitCounter {
    WaitCounter { counter, max, pieces: &[] }
}
