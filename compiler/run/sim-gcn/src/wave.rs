//! The state of one wave, and what it has handed to fixed-function hardware.

use gcn_isa::hazard::Tracker;
use gcn_isa::immediate::{export_target, message};
use gcn_isa::{Export, Reg, RegisterSet};
use run_data::WaveTrace;

use crate::program::Program;
use crate::registers::{Lanes, Registers, Scalar};

pub struct Wave<'p> {
    /// The program that it is in now, and the index of its next instruction there.
    pub program: &'p Program,
    pub next: usize,
    pub ended: bool,
    /// It is between the two halves of a split barrier.
    pub has_signalled: bool,
    pub registers: Registers,
    /// The emulator moves data at once, so a missing wait would do no harm here. Breaking a rule is
    /// an error instead.
    pub hazards: Tracker<'p, u64>,
    /// No path through its program breaks a rule, so the tracker is left idle.
    pub hazards_are_ruled_out: bool,
    /// RDNA: where scratch instructions find the wave's memory.
    pub scratch_base: Scalar,
    /// The lanes that must have no effect on memory.
    pub helpers: u64,
    pub exports: Vec<Exported>,
    pub messages: Vec<Message>,
    /// What the debugger will show, if this is the wave that it watches.
    pub trace: Option<WaveTrace>,
}

/// One export, with the lanes that were active and the values of its sources.
pub struct Exported {
    pub export: Export,
    pub lanes: u64,
    pub sources: [Lanes; 4],
}

/// Each kind of export is ended by its own `done`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExportKind {
    Pixel,
    Position,
    Primitive,
    Param,
}

impl ExportKind {
    pub fn of(export: Export) -> ExportKind {
        match export.target {
            export_target::POS0..export_target::PRIM => ExportKind::Position,
            export_target::PRIM => ExportKind::Primitive,
            export_target::PARAM0.. => ExportKind::Param,
            _ => ExportKind::Pixel,
        }
    }
}

/// One `s_sendmsg`, with the lanes that were active.
pub struct Message {
    pub code: u16,
    pub m0: u32,
    pub lanes: u64,
}
impl Message {
    /// Whether it is a legacy geometry shader's emit or cut, which acts on the active lanes.
    pub fn is_emit_or_cut(&self) -> bool {
        // The low four bits name the message, and the rest are its arguments.
        self.code & 15 == message::GS
    }
}

impl<'p> Wave<'p> {
    pub fn new(program: &'p Program) -> Self {
        Wave {
            program,
            next: 0,
            ended: false,
            has_signalled: false,
            registers: Registers::new(),
            hazards: Tracker::new(&program.rules),
            hazards_are_ruled_out: program.rules.is_empty(),
            scratch_base: Scalar::new(0, true),
            helpers: 0,
            exports: Vec::new(),
            messages: Vec::new(),
            trace: None,
        }
    }

    /// Readies it for a new launch, keeping its allocations.
    pub fn restart(&mut self, program: &'p Program, vgprs: usize) {
        self.program = program;
        self.next = 0;
        self.ended = false;
        self.has_signalled = false;
        self.helpers = 0;
        self.registers.reset(program.wave_size, vgprs);
        self.hazards = Tracker::new(&program.rules);
        self.hazards_are_ruled_out = program.rules.is_empty();
        self.scratch_base = Scalar::new(0, true);
        self.exports.clear();
        self.messages.clear();
    }

    /// The export that ended those of `kind`.
    pub fn done(&self, kind: ExportKind) -> Option<&Exported> {
        self.exports
            .iter()
            .find(|exported| exported.export.done && ExportKind::of(exported.export) == kind)
    }

    /// Copies `written` into the debugger's trace, if this wave has one.
    pub fn record(&mut self, written: &RegisterSet, writes_scc: bool) {
        let Some(trace) = &mut self.trace else { return };
        let registers = &self.registers;
        for reg in written.iter().chain(writes_scc.then_some(Reg::SCC)) {
            if reg.is_vgpr() {
                let vgpr = &registers.vgprs[reg.index()];
                trace.write(&reg.to_string(), &vgpr.values[..registers.wave_size], vgpr.poison);
            } else {
                let sgpr = registers.scalar(reg, 1);
                let name = if reg == Reg::SCC { "scc".to_owned() } else { reg.to_string() };
                let is_poison = sgpr.is_poison_dword() || reg == Reg::SCC && sgpr.poison != 0;
                trace.write(&name, &[sgpr.value as u32], is_poison.into());
            }
        }
    }
}
