//! Tells an [`Auditor`] what it needs in order to find races, accesses out of range and NaNs.

use nir::{AluOp, BaseType};
use sim::AccessKind;
use sim::mask::lanes;

use super::Machine;
use crate::bytecode::{Place, Scalar, Space, Step, Stop};
use crate::evidence::Invocation;

/// Following an access takes an auditor about as long as a step, for so many lanes.
const LANES_PER_STEP: u32 = 2;

pub trait Auditor {
    /// A workgroup starts, or in another stage a wave.
    fn begin_group(&mut self);
    /// A wave passes a barrier. `index` is that of its first lane.
    fn synchronise(&mut self, index: u32, what: Synchronisation);
    fn note(&mut self, witness: Witness, incident: Incident);
}

/// Who does something, and where.
#[derive(Clone, Copy, Debug)]
pub struct Witness {
    pub instr: core_listing::InstrId,
    pub invocation: Invocation,
    /// Within its group.
    pub index: u32,
}

/// What a barrier orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Synchronisation {
    Workgroup,
    Subgroup,
    /// An invocation's own accesses to buffers, as others see them.
    Buffers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    Shared,
    /// An index of [`sim::Resources`].
    Buffer(usize),
}

pub enum Incident<'a> {
    /// To memory that some invocation may write. Two that overlap have the same offset.
    Access {
        memory: Memory,
        offset: u32,
        kind: AccessKind,
        /// A load or a store may be so too.
        is_atomic: bool,
    },
    OutsideBuffer {
        buffer: usize,
        offset: u32,
        size: usize,
        kind: AccessKind,
    },
    IndexOutOfRange {
        index: u32,
        length: u32,
    },
    Nan {
        op: AluOp,
        operands: &'a [f32],
    },
}

impl Machine<'_, '_> {
    /// Call after the step `at` has run. No step overwrites its own operands.
    pub(super) fn audit(&mut self, at: usize) {
        let Some(auditor) = self.env.auditor else { return };
        let auditor = &mut *auditor.borrow_mut();
        let first_index = self.index_of(0);
        match self.code.steps[at] {
            Step::Stop(Stop::Barrier) => {
                auditor.synchronise(first_index, Synchronisation::Workgroup)
            }
            Step::Fence(what) => auditor.synchronise(first_index, what),
            Step::Load { ref place, bytes, .. } => {
                self.audit_access(auditor, at, place, bytes, AccessKind::Load)
            }
            Step::Store { ref place, bytes, .. } => {
                self.audit_access(auditor, at, place, bytes, AccessKind::Store)
            }
            Step::Atomic(ref place, atomic) => {
                self.audit_access(auditor, at, place, atomic.bits / 8, AccessKind::Atomic)
            }
            Step::Index { dst, src, length } => {
                let strays = self.wave[dst].poison & !self.wave[src].poison;
                if let Some(lane) = lanes(strays & self.audited()).next() {
                    let index = self.wave[src].values[lane];
                    auditor.note(
                        self.witness_of(at, lane),
                        Incident::IndexOutOfRange { index, length },
                    );
                }
            }
            Step::Alu { op, dst, srcs } => {
                self.audit_result(auditor, at, (op, 32), dst.into(), srcs.map(Scalar::from))
            }
            Step::SizedAlu { op, bits, dst, srcs } => {
                self.audit_result(auditor, at, (op, bits), dst, srcs)
            }
            _ => {}
        }
    }

    /// Helpers have no effects, and so no defects.
    fn audited(&self) -> u64 {
        self.wave.exec & self.wave.live
    }

    fn index_of(&self, lane: usize) -> u32 {
        match self.invocation_of(lane) {
            Invocation::Compute { local_index, .. } => local_index,
            _ => lane as u32,
        }
    }

    fn witness_of(&self, at: usize, lane: usize) -> Witness {
        Witness {
            instr: self.code.ids[at],
            invocation: self.invocation_of(lane),
            index: self.index_of(lane),
        }
    }

    fn audit_access(
        &mut self,
        auditor: &mut dyn Auditor,
        at: usize,
        place: &Place,
        bytes: u8,
        kind: AccessKind,
    ) {
        // A control shader's outputs are shared too, but all its invocations may write the same.
        let is_compute = matches!(self.env.first_invocation, Invocation::Compute { .. });
        let is_shared = place.space == Space::Shared && is_compute;
        if !is_shared && !matches!(place.space, Space::Buffer(_) | Space::Global) {
            return;
        }
        let active = self.audited() & !self.address_poison(place);
        let may_race = self.code.written_spaces.contains(&place.space);
        let is_atomic =
            kind == AccessKind::Atomic || self.code.atomic_moves.contains(&self.code.ids[at]);
        if may_race {
            self.steps += u64::from(active.count_ones() / LANES_PER_STEP);
        }
        // An access is told in pieces as small as the smallest in its space, so that a store to a
        // word is seen to meet one to its second byte.
        let narrow = self.code.narrow_accesses.iter().filter(|(space, _)| *space == place.space);
        let piece = narrow.map(|&(_, bytes)| bytes).fold(4, u8::min);
        for lane in lanes(active) {
            let offset = self.wave[place.offset].values[lane].wrapping_add(place.base);
            let mut memory = Memory::Shared;
            if !is_shared {
                let buffer = self.buffer(place, lane);
                let size = self.env.context.resources.buffers[buffer].len();
                if u64::from(offset) + u64::from(bytes) > size as u64 {
                    auditor.note(
                        self.witness_of(at, lane),
                        Incident::OutsideBuffer { buffer, offset, size, kind },
                    );
                    continue;
                }
                memory = Memory::Buffer(buffer);
            }
            if !may_race {
                continue;
            }
            for start in (0..bytes).step_by(piece.into()) {
                let offset = offset.wrapping_add(start.into());
                let incident = Incident::Access { memory, offset, kind, is_atomic };
                auditor.note(self.witness_of(at, lane), incident);
            }
        }
    }

    /// `bits` is the size of the operands and of the result, where the opcode does not fix theirs.
    fn audit_result(
        &self,
        auditor: &mut dyn Auditor,
        at: usize,
        (op, bits): (AluOp, u8),
        dst: Scalar,
        srcs: [Scalar; 4],
    ) {
        let info = op.info();
        if info.output.base != BaseType::Float {
            return;
        }
        let float = |scalar: Scalar, fixed_bits: u8, lane: usize| {
            let value = self.wave.wide(scalar, lane);
            match if fixed_bits == 0 { bits } else { fixed_bits } {
                16 => sim::float::from_half(value as u32),
                32 => f32::from_bits(value as u32),
                _ => f64::from_bits(value) as f32,
            }
        };
        let defined = self.audited() & !self.wave.wide_poison(dst);
        let Some(lane) = lanes(defined).find(|&lane| float(dst, info.output.bits, lane).is_nan())
        else {
            return;
        };
        let inputs = info.inputs.iter().zip(srcs).filter(|(ty, _)| ty.base == BaseType::Float);
        let operands: Vec<f32> = inputs.map(|(ty, src)| float(src, ty.bits, lane)).collect();
        auditor.note(self.witness_of(at, lane), Incident::Nan { op, operands: &operands });
    }
}
