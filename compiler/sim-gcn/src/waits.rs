//! The wait counters: which registers still belong to a memory operation in flight.
//!
//! The emulator moves data at once, so nothing would go wrong here if a wait were missing. Instead, an operation
//! counts as finished only when a wait proves that it must be, and touching its registers earlier is an error.

use gcn_isa::immediate::export_target;
use gcn_isa::{Action, Chip, Fields, Format, Operand, WaitCounts};

use crate::program::Op;
use crate::registers::RegSet;

/// Operations in one queue finish in order, except in the two marked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Vmem,
    Lds,
    /// Unordered.
    Smem,
    /// Unordered: a flat access counts in `lgkm` as well, since it might be to LDS.
    Flat,
    ParamLoad,
    PositionExport,
    ParamExport,
    OtherExport,
}

impl Queue {
    fn counter(self, counts: WaitCounts) -> (&'static str, u8) {
        match self {
            Queue::Vmem => ("vmcnt", counts.vm),
            Queue::Lds | Queue::Smem | Queue::Flat => ("lgkmcnt", counts.lgkm),
            _ => ("expcnt", counts.exp),
        }
    }
}

struct InFlight {
    queue: Queue,
    /// How many operations have joined its queue since.
    later: u8,
    /// What a load will write, or what an export has yet to read.
    registers: RegSet,
    lanes: u64,
    is_export: bool,
    uses_sampler: bool,
}

#[derive(Default)]
pub struct Waits {
    in_flight: Vec<InFlight>,
    /// All their registers together.
    busy: RegSet,
}

fn queue_of(op: &Op, chip: &Chip) -> Option<Queue> {
    Some(match (op.info.format, op.instruction.fields) {
        (Format::Smem, _) => Queue::Smem,
        (Format::Ds, _) => Queue::Lds,
        (Format::Ldsdir, _) => Queue::ParamLoad,
        (_, Fields::Export(export)) => match export.target {
            export_target::PARAM0.. => Queue::ParamExport,
            export_target::POS0.. => Queue::PositionExport,
            _ => Queue::OtherExport,
        },
        // Cache controls are not counted, and RDNA counts stores apart.
        _ if op.info.srcs.is_empty() || chip.max_counts.vs > 0 && op.def(0) == Operand::Off => return None,
        _ => Queue::Vmem,
    })
}

fn uses_sampler(op: &Op) -> bool {
    matches!(op.info.action, Action::Sample | Action::Gather | Action::QueryLod)
}

impl Waits {
    pub fn reset(&mut self) {
        self.in_flight.clear();
        self.busy = RegSet::default();
    }

    /// Notes a memory instruction or an export.
    pub fn issue(&mut self, op: &Op, lanes: u64, chip: &Chip) {
        let Some(queue) = queue_of(op, chip) else { return };
        for earlier in self.in_flight.iter_mut().filter(|earlier| earlier.queue == queue) {
            earlier.later = earlier.later.saturating_add(1);
        }
        let is_export = op.info.format == Format::Exp;
        let registers = if is_export { op.reads } else { op.writes };
        let entry = |queue| InFlight { queue, later: 0, registers, lanes, is_export, uses_sampler: uses_sampler(op) };
        if registers != RegSet::default() {
            self.in_flight.push(entry(queue));
            if op.info.format == Format::Flat {
                self.in_flight.retain(|earlier| earlier.queue != Queue::Flat || earlier.registers != registers);
                self.in_flight.push(entry(Queue::Flat));
            }
        }
        // A full counter holds up the next operation.
        self.wait(chip.max_counts);
    }

    pub fn wait(&mut self, counts: WaitCounts) {
        self.in_flight.retain(|entry| {
            let allowed = entry.queue.counter(counts).1;
            allowed > if matches!(entry.queue, Queue::Smem | Queue::Flat) { 0 } else { entry.later }
        });
        self.busy = self.in_flight.iter().fold(RegSet::default(), |busy, entry| busy | entry.registers);
    }

    /// Checks that `op`, which reads `reads` in `lanes`, touches nothing that is still in flight.
    #[inline]
    pub fn check(&self, op: &Op, reads: &RegSet, lanes: u64, chip: &Chip) -> Result<(), String> {
        if self.in_flight.is_empty() || !self.busy.overlaps(reads) && !self.busy.overlaps(&op.writes) {
            return Ok(());
        }
        self.find_conflict(op, reads, lanes, chip)
    }

    fn find_conflict(&self, op: &Op, reads: &RegSet, lanes: u64, chip: &Chip) -> Result<(), String> {
        let is_load = op.info.format == Format::Ds || op.info.format.is_vmem();
        let own_queue = if is_load { queue_of(op, chip) } else { None };
        // The two sides of a divergent branch may use one VGPR for different lanes.
        for entry in self.in_flight.iter().filter(|entry| entry.lanes & lanes != 0 || entry.registers.scalar != 0) {
            let same_path = !chip.level.is_rdna() || entry.uses_sampler == uses_sampler(op);
            let lands_later = own_queue == Some(entry.queue) && same_path;
            let (verb, touched) = match () {
                () if !entry.is_export && entry.registers.overlaps(reads) => ("reads", reads),
                () if !lands_later && entry.registers.overlaps(&op.writes) => ("overwrites", &op.writes),
                () => continue,
            };
            let reg = touched.iter().find(|&reg| entry.registers.contains(reg)).map(|reg| reg.to_string());
            let what = if entry.is_export { "an export of it" } else { "the load into it" };
            let counter = entry.queue.counter(chip.max_counts).0;
            return Err(format!("it {verb} {} before {what} has been waited for ({counter})", reg.unwrap_or_default()));
        }
        Ok(())
    }
}
