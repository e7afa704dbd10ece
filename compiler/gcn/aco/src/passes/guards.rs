//! The work of both `insert_waitcnt` and `insert_nops`: makes a program follow a set of rules.
//!
//! A [`Tracker`] is carried along the machine's branches until no block's entry state grows any
//! more. Wherever the next instruction would break a rule, the least remedy goes before it, and the
//! tracker steps over that as well.

use gcn_isa::hazard::{Access, Kind, Remedy, RuleSet};
use gcn_isa::{Chip, Counter, DepCtr, Fields, Format, Opcode, Reg, WaitCounts};

use crate::writer::Writer;
use crate::{
    Barrier, BlockId, BlockMap, Definition, Instruction, Op, Operand, Program, Pseudo, Scope,
    Storage,
};

/// The least priority at which a wave may export, on a chip that cares.
pub const EXPORT_PRIORITY: u16 = 2;

/// The compiler does not follow lanes: it takes any lane to be active anywhere.
type Tracker<'r> = gcn_isa::hazard::Tracker<'r, ()>;

/// What one instruction needs.
#[derive(Clone)]
struct Guard {
    /// Its place in its block.
    index: usize,
    before: Vec<Instruction>,
    /// Its fields, some of which can wait.
    fields: Fields,
}

/// True if the program needed anything.
pub fn insert(program: &mut Program, rules: &RuleSet) -> bool {
    let mut guards = Search::new(program, rules).run();
    let mut writer = Writer::new(program);
    let mut changed = false;
    for (id, block) in &mut program.blocks {
        if guards[id].is_empty() {
            continue;
        }
        let mut guards = guards[id].drain(..).peekable();
        for (index, mut instr) in writer.start(block).into_iter().enumerate() {
            if let Some(guard) = guards.next_if(|guard| guard.index == index) {
                writer.origin = instr.id;
                for added in guard.before {
                    writer.add(added);
                }
                instr.fields = guard.fields;
            }
            writer.keep(instr);
        }
        writer.finish(block);
        changed = true;
    }
    changed
}

/// A forward dataflow analysis, which always visits the earliest stale block next.
struct Search<'a> {
    program: &'a Program,
    /// For each block, the accesses and hazards that may be pending at its start.
    entries: BlockMap<Option<Tracker<'a>>>,
    /// Whether that has grown since the block's last visit.
    is_stale: BlockMap<bool>,
    /// No block before this one is stale.
    next: BlockId,
}

impl<'a> Search<'a> {
    fn new(program: &'a Program, rules: &'a RuleSet) -> Self {
        let entries = program.block_map(None);
        let is_stale = program.block_map(false);
        let mut search = Search { program, entries, is_stale, next: BlockId::ENTRY };
        let start =
            if program.is_epilog() { Tracker::after_jump(rules) } else { Tracker::new(rules) };
        search.flow_into(BlockId::ENTRY, &start);
        search
    }

    fn run(mut self) -> BlockMap<Vec<Guard>> {
        let mut guards = self.program.block_map(Vec::new());
        while self.next < self.program.end() {
            let block = self.next;
            self.next = block.next();
            if std::mem::take(&mut self.is_stale[block]) {
                guards[block] = self.visit(block);
            }
        }
        guards
    }

    fn visit(&mut self, id: BlockId) -> Vec<Guard> {
        let block = &self.program[id];
        // Only a loop's blocks are visited again.
        let entry =
            if block.loop_depth == 0 { self.entries[id].take() } else { self.entries[id].clone() };
        let Some(mut tracker) = entry else { return Vec::new() };
        let mut guards = Vec::new();
        let mut index = 0;
        for group in block.issue_groups() {
            guards.extend(self.step(&mut tracker, group, index));
            index += group.len();
            // A branch may leave from the middle of a block.
            if let Some(target) = group[0].target() {
                self.flow_into(target, &tracker);
            }
        }
        if block.falls_through() && id.next() < self.program.end() {
            self.flow_into(id.next(), &tracker);
        }
        guards
    }

    fn flow_into(&mut self, block: BlockId, tracker: &Tracker<'a>) {
        let grew = if let Some(entry) = &mut self.entries[block] {
            entry.join(tracker)
        } else {
            self.entries[block] = Some(tracker.clone());
            true
        };
        if grew {
            self.is_stale[block] = true;
            self.next = self.next.min(block);
        }
    }

    /// Moves the tracker past an instruction or a pair, and past the guard that it needs, if any.
    fn step(&self, tracker: &mut Tracker, group: &[Instruction], index: usize) -> Option<Guard> {
        let chip = self.program.chip;
        let instr = &group[0];
        let mut needs = Needs::NOTHING;
        match instr.op {
            Op::Machine(_) => {
                let access = group_access(group, &instr.fields, chip)?;
                for conflict in tracker.conflicts(&access, &()) {
                    needs.add(conflict.remedy);
                }
                // The code at the other end knows nothing of what is pending.
                if access.kind.contains(Kind::JUMP) {
                    for conflict in tracker.conflicts_of_jump() {
                        needs.add(conflict.remedy);
                    }
                }
                if needs == Needs::NOTHING {
                    tracker.step(&access, 0, &());
                    return None;
                }
            }
            Op::Pseudo(Pseudo::Barrier(barrier)) => {
                needs.counts = tracker.counts_to_finish(self.awaited_storage(barrier).bits());
            }
            Op::Pseudo(_) => return None,
        }
        let fields = needs.move_into_fields(instr, chip);
        let before = needs.instructions(instr, chip);
        let added = before.iter().map(|added| (std::slice::from_ref(added), &added.fields));
        for (group, fields) in added.chain([(group, &fields)]) {
            if let Some(access) = group_access(group, fields, chip) {
                tracker.step(&access, 0, &());
            }
        }
        Some(Guard { index, before, fields })
    }

    /// The memory whose accesses must have finished at a barrier. A wave sees its own in order
    /// without waiting.
    fn awaited_storage(&self, barrier: Barrier) -> Storage {
        // A workgroup that runs on one compute unit has one cache, which keeps accesses in order.
        let has_one_cache = !self.program.chip.has_workgroup_processors;
        match barrier.scope {
            Scope::Workgroup if has_one_cache && self.program.has_several_waves() => {
                barrier.storage - Storage::BUFFER - Storage::IMAGE
            }
            Scope::Workgroup | Scope::Device if self.program.has_several_waves() => barrier.storage,
            // No other workgroup sees LDS.
            Scope::Device => barrier.storage - Storage::SHARED,
            _ => Storage::empty(),
        }
    }
}

/// `fields` stand for those of the first instruction. None for a pseudo-instruction.
fn group_access(group: &[Instruction], fields: &Fields, chip: &Chip) -> Option<Access> {
    let first = access(&group[0], group[0].opcode()?, fields, chip);
    let Some(second) = group.get(1) else { return Some(first) };
    Some(first.paired_with(access(second, second.opcode()?, &second.fields, chip)))
}

/// The instruction as the rules see it.
fn access(instr: &Instruction, opcode: Opcode, fields: &Fields, chip: &Chip) -> Access {
    let results = instr.definitions.iter().map(|result| result.range());
    let sources = instr.operands.iter().map(|operand| operand.range());
    let mut access = Access::new(opcode, fields, results, sources, chip);
    // No barrier waits for memory that is private to a lane.
    access.storage = (instr.storage - Storage::SCRATCH - Storage::SPILL).bits();
    access
}

/// The remedies of all of an instruction's conflicts, merged.
#[derive(PartialEq)]
struct Needs {
    counts: WaitCounts,
    /// How many idle issue slots must come first, as made by `s_nop`.
    wait_states: u8,
    /// The operand of `s_waitcnt_depctr`.
    depctr: u16,
    /// The most vector instructions that may be unfinished.
    valu_count: u8,
    /// Some vector instruction must come first.
    valu: bool,
    /// A scalar write of vcc must come first.
    write_vcc: bool,
    /// The wave has just exported, and must let others go first.
    drop_priority: bool,
}

impl Needs {
    const NOTHING: Needs = Needs {
        counts: WaitCounts::NONE,
        wait_states: 0,
        depctr: u16::MAX,
        valu_count: u8::MAX,
        valu: false,
        write_vcc: false,
        drop_priority: false,
    };

    fn add(&mut self, remedy: Remedy) {
        match remedy {
            Remedy::Count(counter, count) => self.counts = self.counts.and(counter, count),
            Remedy::WaitStates(count) => self.wait_states = self.wait_states.max(count),
            Remedy::DepCtr(counter) => self.depctr &= counter.drain(),
            Remedy::ValuCount(count) => self.valu_count = self.valu_count.min(count),
            Remedy::Valu => self.valu = true,
            Remedy::WriteVcc => self.write_vcc = true,
            Remedy::DropPriority => self.drop_priority = true,
        }
    }

    /// GFX11's interpolation and parameter loads can wait by themselves.
    fn move_into_fields(&mut self, instr: &Instruction, chip: &Chip) -> Fields {
        let mut fields = instr.fields;
        match &mut fields {
            Fields::Valu(valu) if instr.format() == Some(Format::Vinterp) => {
                valu.wait_exp = valu.wait_exp.min(self.counts[Counter::Exp]);
                self.counts[Counter::Exp] = WaitCounts::NO_WAIT;
            }
            Fields::Interp(load) => {
                load.wait_vdst = load.wait_vdst.min(self.valu_count);
                if chip.parameter_loads_wait_for_vmem && self.depctr == DepCtr::VmVsrc.drain() {
                    load.waits_for_vmem = true;
                    self.depctr = Self::NOTHING.depctr;
                }
            }
            _ => {}
        }
        fields
    }

    /// What goes before `next`.
    fn instructions(&self, next: &Instruction, chip: &Chip) -> Vec<Instruction> {
        let mut instructions = Vec::new();
        if self.drop_priority {
            instructions.extend(pause_after_exports(!next.is(Opcode::s_endpgm)));
        }
        if self.valu {
            instructions.push(Instruction::new(Opcode::v_nop, &[]));
        }
        if self.write_vcc {
            let copy = Instruction::new(Opcode::s_mov_b64, &[Operand::register(Reg::VCC, 2)]);
            instructions.push(copy.defining(Definition::register(Reg::VCC, 2)));
        }
        if self.depctr != Self::NOTHING.depctr {
            instructions.push(Instruction::immediate(Opcode::s_waitcnt_depctr, self.depctr));
        }
        for (opcode, imm) in self.counts.instructions(chip) {
            instructions.push(wait(opcode, imm));
        }
        if self.wait_states > 0 {
            // `s_nop 0` is one wait state.
            let count = u16::from(self.wait_states) - 1;
            instructions.push(Instruction::immediate(Opcode::s_nop, count));
        }
        instructions
    }
}

fn wait(opcode: Opcode, imm: u16) -> Instruction {
    // Some waits add a register to their constant.
    let null = [Operand::register(Reg::NULL, 1)];
    Instruction::new(opcode, &null[..opcode.info().srcs.len()]).with_fields(Fields::Imm(imm))
}

/// Two idle slots at the lowest priority. A wave that goes on lets its exports finish meanwhile.
fn pause_after_exports(goes_on: bool) -> Vec<Instruction> {
    let set_priority = |priority| Instruction::immediate(Opcode::s_setprio, priority);
    let mut pause = vec![set_priority(0)];
    if goes_on {
        pause.push(wait(Opcode::s_waitcnt_expcnt, 0));
    }
    pause.extend(std::iter::repeat_n(Instruction::immediate(Opcode::s_nop, 0), 2));
    if goes_on {
        pause.push(set_priority(EXPORT_PRIORITY));
    }
    pause
}
