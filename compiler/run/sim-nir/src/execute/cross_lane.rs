//! The steps in which lanes see each other: ballots, shuffles and scans.

use nir::{AluOp, eval};
use sim::mask::{first_lanes, lanes};

use super::{MAX_LANES, Machine, Register, Wave};
use crate::bytecode::{Reg, Scalar, ScanRange};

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
        // Every lane gets every lane's bit, so one undefined condition spoils them all.
        let is_spoilt = self[condition].poison & self.exec & self.live != 0;
        let votes = self[condition].nonzero() & self.exec;
        self.set_wide(dst, &[votes; MAX_LANES], if is_spoilt { u64::MAX } else { 0 });
    }

    /// The lanes whose registers others may read.
    pub(super) fn readable(&self) -> u64 {
        self.exec | self.lending
    }

    pub(super) fn shuffle(&mut self, dst: Reg, src: Reg, lane: Reg) {
        let mut result = Register::zeros(self[lane].poison);
        let missing = self[src].poison | !self.readable();
        for (to, &from) in self[lane].values[..self.width].iter().enumerate() {
            result.values[to] = self[src].values[from as usize % MAX_LANES];
            // A lane past the end of the wave is missing too.
            let is_missing = missing.checked_shr(from).map_or(1, |bits| bits & 1);
            result.poison |= is_missing << to;
        }
        self[dst] = result;
    }
}

impl ScanRange {
    /// The lanes that are combined for `lane`, if they are active.
    fn lanes_for(self, lane: usize) -> u64 {
        match self {
            ScanRange::Cluster(size) => {
                let size = usize::from(size);
                first_lanes(size) << (lane - lane % size)
            }
            ScanRange::Inclusive => first_lanes(lane + 1),
            ScanRange::Exclusive => first_lanes(lane),
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn scan(&mut self, op: AluOp, bits: u8, reach: ScanRange, dst: Scalar, src: Scalar) {
        let perturbation = self.perturbation();
        let wave = &mut *self.wave;
        let mut results = [0; MAX_LANES];
        let mut poison = 0;
        // Neighbouring lanes mostly combine the same values, so each goes on from the last total.
        let mut total = identity(op, bits);
        let mut in_total = 0;
        for lane in lanes(wave.exec) {
            let reached = wave.exec & reach.lanes_for(lane);
            if in_total & !reached != 0 {
                total = identity(op, bits);
                in_total = 0;
            }
            for from in lanes(reached & !in_total) {
                let srcs = [total, wave.wide(src, from), 0, 0];
                total = eval::alu_under(self.code.float_controls, op, bits, srcs);
                if let Some(perturbation) = perturbation {
                    total = perturbation.result(op, bits, srcs, total).unwrap_or(total);
                }
            }
            in_total = reached;
            results[lane] = total;
            poison |= u64::from(wave.wide_poison(src) & reached != 0) << lane;
        }
        wave.set_wide(dst, &results, poison);
    }
}
