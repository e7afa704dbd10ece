//! The steps in which lanes see each other: ballots, shuffles and scans.

use nir::{AluOp, eval};
use sim::mask::lanes;

use super::{MAX_LANES, Machine, Register, Wave};
use crate::tape::{Reach, Reg, Scalar};

/// The value that changes nothing when combined by `op`.
fn identity(op: AluOp, bits: u8) -> u64 {
    match op {
        AluOp::Imul => 1,
        AluOp::Iand | AluOp::Umin => eval::mask(bits),
        AluOp::Imin => eval::mask(bits) >> 1,
        AluOp::Imax => 1 << (bits - 1),
        AluOp::Fmul => eval::from_float(1.0, bits),
        AluOp::Fmin => eval::from_float(f32::INFINITY, bits),
        AluOp::Fmax => eval::from_float(f32::NEG_INFINITY, bits),
        _ => 0,
    }
}

impl Wave {
    pub(super) fn ballot(&mut self, dst: Scalar, condition: Reg) {
        let poison = if self[condition].poison & self.exec & self.live != 0 { u64::MAX } else { 0 };
        self.set_wide(dst, &[self[condition].truth() & self.exec; MAX_LANES], poison);
    }

    /// The lanes whose registers others may read.
    pub(super) fn readable(&self) -> u64 {
        self.exec | self.lending
    }

    pub(super) fn shuffle(&mut self, dst: Reg, src: Reg, lane: Reg) {
        let mut result = Register { values: [0; MAX_LANES], poison: self[lane].poison };
        let missing = self[src].poison | !self.readable();
        for (to, &from) in self[lane].values[..self.width].iter().enumerate() {
            result.values[to] = self[src].values[from as usize % MAX_LANES];
            result.poison |= missing.checked_shr(from).map_or(1, |bits| bits & 1) << to;
        }
        self[dst] = result;
    }
}

impl Machine<'_, '_> {
    pub(super) fn scan(&mut self, op: AluOp, bits: u8, reach: Reach, dst: Scalar, src: Scalar) {
        let doubt = self.doubt();
        let wave = &mut *self.wave;
        let (mut results, mut poison) = ([0; MAX_LANES], 0);
        let mut last = (0, identity(op, bits));
        for lane in lanes(wave.exec) {
            let reached = wave.exec
                & match reach {
                    Reach::Cluster(size) => {
                        super::first_lanes(size.min(64).into()) << (lane - lane % usize::from(size))
                    }
                    Reach::Inclusive => super::first_lanes(lane + 1),
                    Reach::Exclusive => super::first_lanes(lane),
                };
            // Neighbouring lanes mostly combine the same values, so carry on from the last result.
            let (done, start) = if last.0 & !reached == 0 { last } else { (0, identity(op, bits)) };
            let combine = |sum, from| {
                let srcs = [sum, wave.wide(src, from), 0, 0];
                let exact = eval::alu(op, bits, srcs);
                doubt.and_then(|doubt| doubt.result(op, bits, srcs, exact)).unwrap_or(exact)
            };
            last = (reached, lanes(reached & !done).fold(start, combine));
            results[lane] = last.1;
            poison |= u64::from(wave.wide_poison(src) & reached != 0) << lane;
        }
        wave.set_wide(dst, &results, poison);
    }
}
