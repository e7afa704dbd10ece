//! Waits for memory, as late and as little as possible.
//!
//! The hardware only counts the operations in flight. Where they finish in order, an access is done once its counter
//! is no higher than the number issued after it. Where they don't, as with scalar loads, only zero tells.

use std::ops::Range;

use base::{PassInfo, pass};
use gcn_isa::immediate::{export_target, message};
use gcn_isa::{Chip, Class, Fields, Format, GfxLevel, Opcode, Reg, Valu, WaitCounts};

use crate::analysis::dataflow;
use crate::writer::Writer;
use crate::{Instruction, Op, Operand, Program, Pseudo, Scope, Storage};

pub const PASS: PassInfo =
    pass!("insert_waitcnt", "Inserts the weakest s_waitcnt that makes each load finish before its result is used.");

/// Indices into [`Counts`].
const VM: usize = 0;
const EXP: usize = 1;
const LGKM: usize = 2;
const VS: usize = 3;

/// The value that each counter must fall to.
type Counts = [u8; 4];
const NO_WAIT: Counts = [u8::MAX; 4];

/// Operations that share a counter and finish in the order of their issue, unless the kind says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Vector,
    VectorStore,
    Lds,
    /// One queue for each kind of target.
    Export(u8),
    ParameterLoad,
    /// In any order, on this counter.
    Unordered(usize),
}

impl Queue {
    fn counter(self) -> usize {
        match self {
            Self::Vector => VM,
            Self::VectorStore => VS,
            Self::Lds => LGKM,
            Self::Export(_) | Self::ParameterLoad => EXP,
            Self::Unordered(counter) => counter,
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
enum Effect {
    Writes(Range<usize>),
    /// An export reads its registers, and exec, some time after its issue.
    Reads(Range<usize>),
    Accesses(Storage),
}

#[derive(Clone)]
struct Pending {
    queue: Queue,
    effect: Effect,
    /// How many later operations of its queue there are, at least.
    behind: u8,
}

#[derive(Clone, Default)]
struct InFlight(Vec<Pending>);

impl dataflow::State for InFlight {
    fn join(&mut self, other: &Self) -> bool {
        other.0.iter().fold(false, |grew, pending| self.add(pending.clone()) | grew)
    }
}

impl InFlight {
    fn add(&mut self, new: Pending) -> bool {
        match self.0.iter_mut().find(|old| old.queue == new.queue && old.effect == new.effect) {
            Some(old) if old.behind <= new.behind => return false,
            Some(old) => old.behind = new.behind,
            None => self.0.push(new),
        }
        true
    }

    fn needed_by(&self, instr: &Instruction, has_several_waves: bool) -> Counts {
        let overlap = |a: &Range<usize>, b: Range<usize>| a.start < b.end && b.start < a.end;
        let overwrites = |range| instr.definitions.iter().any(|result| overlap(range, result.range()));
        let mut counts = NO_WAIT;
        for pending in &self.0 {
            let must_finish = match (&pending.effect, instr.op) {
                // The code at the other end knows nothing of what is in flight.
                (_, Op::Machine(Opcode::s_setpc_b64)) => true,
                (Effect::Writes(range), _) => {
                    overwrites(range) || instr.operands.iter().any(|operand| overlap(range, operand.range()))
                }
                (Effect::Reads(range), _) => overwrites(range),
                (&Effect::Accesses(storage), Op::Pseudo(Pseudo::Barrier(barrier))) => {
                    let scope =
                        if storage == Storage::SHARED { barrier.scope.min(Scope::Workgroup) } else { barrier.scope };
                    storage.intersects(barrier.storage)
                        && (scope > Scope::Workgroup || (scope == Scope::Workgroup && has_several_waves))
                }
                (Effect::Accesses(_), _) => false,
            };
            if must_finish {
                let count = &mut counts[pending.queue.counter()];
                *count = pending.behind.min(*count);
            }
        }
        counts
    }

    fn wait(&mut self, counts: Counts) {
        self.0.retain(|pending| pending.behind < counts[pending.queue.counter()]);
    }

    fn issue(&mut self, chip: &Chip, instr: &Instruction, queue: Queue) {
        if !matches!(queue, Queue::Unordered(_)) {
            let WaitCounts { vm, exp, lgkm, vs } = chip.max_counts;
            let most = [vm, exp, lgkm, vs][queue.counter()] - 1;
            self.0.iter_mut().filter(|old| old.queue == queue).for_each(|old| old.behind = most.min(old.behind + 1));
        }
        let is_export = matches!(queue, Queue::Export(_));
        let exec = Operand::register(Reg::EXEC, 2);
        let read = instr.operands.iter().filter(|operand| operand.is_vgpr()).chain([&exec]).filter(|_| is_export);
        let effects = (instr.definitions.iter().map(|result| Effect::Writes(result.range())))
            .chain(read.map(|operand| Effect::Reads(operand.range())))
            .chain(
                Some(instr.storage - Storage::SCRATCH - Storage::SPILL)
                    .filter(|shared| !shared.is_empty())
                    .map(Effect::Accesses),
            );
        for effect in effects {
            self.add(Pending { queue, effect, behind: 0 });
        }
    }

    fn note(&mut self, chip: &Chip, instr: &Instruction) {
        let queue = match (instr.class(), instr.fields) {
            _ if instr.is(Opcode::lds_param_load) => Queue::ParameterLoad,
            // A flat address may be in LDS or in memory.
            _ if instr.format() == Some(Format::Flat) => {
                self.issue(chip, instr, Queue::Unordered(LGKM));
                Queue::Unordered(VM)
            }
            (Some(Class::Vmem), _) if instr.operands.is_empty() => return,
            (Some(Class::Vmem), _) if instr.definitions.is_empty() && chip.has_store_counter() => Queue::VectorStore,
            (Some(Class::Vmem), _) => Queue::Vector,
            (Some(Class::Lds), _) => Queue::Lds,
            (Some(Class::Smem | Class::Message), _) => Queue::Unordered(LGKM),
            (_, Fields::Export(export)) => {
                let first_targets = [export_target::POS0, export_target::PRIM, export_target::PARAM0];
                Queue::Export(first_targets.iter().filter(|&&first| export.target >= first).count() as u8)
            }
            _ => return,
        };
        self.issue(chip, instr, queue);
    }
}

pub fn run(program: &mut Program) -> bool {
    let has_several_waves = program.workgroup_size > program.wave.lanes();
    let mut waits: Vec<Vec<(usize, Counts)>> = vec![Vec::new(); program.blocks.len()];
    dataflow::solve(program, |block, in_flight: &mut InFlight| {
        waits[block.index()].clear();
        for (index, instr) in program[block].instructions.iter().enumerate() {
            let counts = in_flight.needed_by(instr, has_several_waves);
            if counts != NO_WAIT {
                in_flight.wait(counts);
                waits[block.index()].push((index, counts));
            }
            in_flight.note(program.chip, instr);
        }
    });
    let (mut writer, releases_vgprs) = (Writer::new(program), should_release_vgprs(program));
    for (block, waits) in program.block_ids().zip(waits) {
        let releases_vgprs = releases_vgprs && !program[block].is(crate::BlockKind::DISCARD_EARLY_EXIT);
        let is_special = |instr: &Instruction| instr.opcode().is_none_or(|opcode| opcode == Opcode::s_endpgm);
        if waits.is_empty() && !program[block].instructions.iter().any(is_special) {
            continue;
        }
        let mut waits = waits.into_iter().peekable();
        for (index, mut instr) in writer.start(&mut program[block].instructions).into_iter().enumerate() {
            writer.origin = instr.id;
            if let Some((_, counts)) = waits.next_if(|&(at, _)| at == index) {
                write_wait(&mut writer, program.level(), counts, &mut instr);
            }
            if releases_vgprs && instr.is(Opcode::s_endpgm) {
                // The message must not follow an export directly.
                writer.add(Instruction::immediate(Opcode::s_nop, 0));
                writer.add(Instruction::immediate(Opcode::s_sendmsg, message::DEALLOC_VGPRS));
            }
            if instr.opcode().is_some() {
                writer.keep(instr);
            }
        }
        program[block].instructions = writer.finish();
    }
    true
}

/// A GFX11 wave can hand back its VGPRs before its last stores have finished.
fn should_release_vgprs(program: &Program) -> bool {
    program.level() >= GfxLevel::Gfx11 && program.config.scratch_bytes == 0
}

fn write_wait(writer: &mut Writer, level: GfxLevel, mut counts: Counts, waiting: &mut Instruction) {
    if waiting.format() == Some(Format::Vinterp) && counts[EXP] != u8::MAX {
        let wait_exp = std::mem::replace(&mut counts[EXP], u8::MAX);
        waiting.fields = Fields::Valu(Valu { wait_exp, ..waiting.valu() });
    }
    let [vm, exp, lgkm, vs] = counts;
    if vs != u8::MAX {
        let wait = Instruction::new(Opcode::s_waitcnt_vscnt, &[Operand::register(Reg::NULL, 1)]);
        writer.add(wait.with_fields(Fields::Imm(vs.into())));
    }
    if vm & exp & lgkm != u8::MAX {
        writer.add(Instruction::immediate(Opcode::s_waitcnt, WaitCounts { vm, exp, lgkm, vs }.pack(level)));
    }
}
