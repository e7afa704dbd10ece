//! Inserts the saves and reloads of the values that were chosen for spilling.
//!
//! A phi whose result or operands are not all in registers passes its value through a slot of its own instead.

use gcn_isa::{Fields, Flat, Opcode};

use super::slots::Slots;
use super::survey::Survey;
use super::victims::{NEVER, Victims};
use crate::writer::Writer;
use crate::{BlockId, Cfg, Instruction, Operand, Program, Pseudo, RegClass, Storage, Temp, Value};

/// Beyond this many VGPRs' worth of lanes, an SGPR is copied to an ordinary VGPR, which can go to memory in turn.
const MAX_LANE_VGPRS: u32 = 16;

const LOADS: [Opcode; 4] = [
    Opcode::scratch_load_dword,
    Opcode::scratch_load_dwordx2,
    Opcode::scratch_load_dwordx3,
    Opcode::scratch_load_dwordx4,
];
const STORES: [Opcode; 4] = [
    Opcode::scratch_store_dword,
    Opcode::scratch_store_dwordx2,
    Opcode::scratch_store_dwordx3,
    Opcode::scratch_store_dwordx4,
];

/// Where a spilled value can be had from.
#[derive(Clone, Copy)]
enum Home {
    Slot(u32),
    Constant(Operand),
    Vgpr(Temp),
}

pub fn rewrite(
    program: &mut Program,
    survey: &Survey,
    victims: &Victims,
    is_vgpr: bool,
    peak: i32,
) {
    let (writer, count) = (Writer::new(program), program.temps.count());
    let (homes, reloads) = (vec![None; count], vec![None; count]);
    let first_byte = program.config.scratch_bytes.next_multiple_of(4);
    let cfg = if is_vgpr { Cfg::Logical } else { Cfg::Linear };
    let mut rewriter = Rewriter {
        program,
        survey,
        victims,
        writer,
        homes,
        reloads,
        slots: Slots::default(),
        cfg,
        first_byte,
        peak,
    };
    let phis: Vec<Vec<(Instruction, u32)>> =
        rewriter.program.block_ids().map(|block| rewriter.rewrite_block(block)).collect();
    for (block, phis) in rewriter.program.block_ids().zip(phis) {
        phis.into_iter().for_each(|(phi, slot)| rewriter.fill_phi_slot(block, &phi, slot));
    }
    let slots = rewriter.slots.count;
    if is_vgpr {
        program.config.scratch_bytes = first_byte + 4 * slots;
    } else {
        program.first_spill_vgpr = program.reserved_vgprs;
        program.reserved_vgprs +=
            slots.div_ceil(program.wave.lanes()).min(program.chip.vgpr_limit.into()) as u16;
    }
}

struct Rewriter<'a> {
    program: &'a mut Program,
    survey: &'a Survey,
    victims: &'a Victims,
    writer: Writer,
    homes: Vec<Option<Home>>,
    /// For each temporary, its latest copy and the place at which that was reloaded.
    reloads: Vec<Option<(Temp, u32)>>,
    slots: Slots,
    /// The graph of the file that is being spilled.
    cfg: Cfg,
    /// Where slot 0 is in scratch memory.
    first_byte: u32,
    peak: i32,
}

impl Rewriter<'_> {
    fn is_away(&self, operand: Operand, place: u32) -> bool {
        operand.temp().is_some_and(|temp| self.victims.spilled_from[temp.index()] <= place)
    }

    /// Returns the phis that it has removed, each with its slot.
    fn rewrite_block(&mut self, block: BlockId) -> Vec<(Instruction, u32)> {
        let start = self.survey.lifetimes.block_starts[block.index()];
        let (mut through_slots, mut unsaved) = (Vec::new(), Vec::new());
        let mut is_open = false;
        for (place, mut instr) in
            (start..).zip(self.writer.start(&mut self.program[block].instructions))
        {
            let is_head = instr.is_phi() || instr.is(Pseudo::Start);
            // VGPRs can be accessed only once exec is that of the block's own lanes.
            let opens = !is_open
                && if self.cfg == Cfg::Linear { !is_head } else { instr.is(Pseudo::LogicalStart) };
            if opens && self.cfg == Cfg::Linear {
                self.open_block(&through_slots, &unsaved, start);
            }
            self.writer.origin = instr.id;
            if instr.is_phi() && self.needs_slot(block, &instr, place) {
                let slot = self.slots.fresh(instr.definitions[0].size());
                through_slots.push((instr, slot));
            } else if is_head {
                unsaved.extend(instr.results().map(|result| (result, instr.id)));
                self.writer.keep(instr);
            } else {
                self.reload_operands(&mut instr, start, place);
                let constant = instr
                    .operands
                    .first()
                    .copied()
                    .filter(|source| instr.is(Pseudo::Copy) && source.is_constant());
                let results: Vec<Temp> = instr.results().collect();
                self.writer.keep(instr);
                results
                    .into_iter()
                    .for_each(|result| self.save_if_spilled(result, constant, place));
            }
            if opens && self.cfg == Cfg::Logical {
                self.open_block(&through_slots, &unsaved, start);
            }
            is_open |= opens;
        }
        self.program[block].instructions = self.writer.finish();
        through_slots
    }

    fn needs_slot(&self, block: BlockId, phi: &Instruction, place: u32) -> bool {
        let mut edges = phi.operands.iter().zip(self.program[block].preds(self.cfg));
        Cfg::of_phi(phi) == self.cfg
            && (self.is_away(phi.definitions[0].read(), place)
                || edges.any(|(&operand, &pred)| {
                    self.is_away(operand, self.survey.lifetimes.end_of(pred))
                }))
    }

    /// Saves the spilled results of the block's head, and fetches those of the phis that went through slots.
    fn open_block(
        &mut self,
        through_slots: &[(Instruction, u32)],
        unsaved: &[(Temp, core_listing::InstrId)],
        start: u32,
    ) {
        for &(result, id) in unsaved {
            self.writer.origin = id;
            self.save_if_spilled(result, None, start);
        }
        for (phi, slot) in through_slots {
            let Some(result) = phi.result() else { continue };
            self.writer.origin = phi.id;
            self.load(result, Home::Slot(*slot));
            self.save_if_spilled(result, None, start);
        }
    }

    fn fill_phi_slot(&mut self, block: BlockId, phi: &Instruction, slot: u32) {
        self.writer.origin = phi.id;
        for (&operand, pred) in
            phi.operands.iter().zip(self.program[block].preds(self.cfg).to_vec())
        {
            let value = match operand.temp() {
                Some(temp) if self.is_away(operand, self.survey.lifetimes.end_of(pred)) => {
                    self.reload(temp).into()
                }
                Some(_) => operand,
                None if operand.is_undefined() => continue,
                None => {
                    self.writer.copy(self.program.temps.make(phi.definitions[0].class()), operand)
                }
            };
            self.store(value, slot);
            self.program[pred].insert_at_end(self.cfg, self.writer.finish());
        }
    }

    fn reload_operands(&mut self, instr: &mut Instruction, block_start: u32, place: u32) {
        for index in 0..instr.operands.len() {
            let old = instr.operands[index];
            if let Some(temp) = old
                .temp()
                .filter(|temp| temp.index() < self.homes.len() && self.is_away(old, place))
            {
                let is_there = |&(_, since): &(Temp, u32)| {
                    since >= block_start && self.victims.survives(temp, since, place)
                };
                let reload = self.reloads[temp.index()]
                    .filter(is_there)
                    .unwrap_or_else(|| (self.reload(temp), place));
                self.reloads[temp.index()] = Some(reload);
                let new = Value::Temp(reload.0);
                instr
                    .operands
                    .iter_mut()
                    .filter(|operand| operand.value == old.value)
                    .for_each(|operand| operand.value = new);
            }
        }
    }

    fn save_if_spilled(&mut self, temp: Temp, constant: Option<Operand>, place: u32) {
        if self.victims.spilled_from[temp.index()] == NEVER {
            return;
        }
        let lanes_are_full = self.slots.count >= MAX_LANE_VGPRS * self.program.wave.lanes()
            && !self.slots.can_reuse(temp.size(), place);
        let home = match constant {
            Some(constant) => Home::Constant(constant),
            None if !temp.is_vgpr() && lanes_are_full && self.survey.is_logical[temp.index()] => {
                let copy = self.program.temps.make(RegClass::vgprs(temp.size()));
                self.writer.copy(copy, temp.into());
                Home::Vgpr(copy)
            }
            None => {
                let slot = self.slots.take(
                    temp.size(),
                    place,
                    self.survey.lifetimes.live_until[temp.index()],
                );
                self.store(temp.into(), slot);
                Home::Slot(slot)
            }
        };
        if constant.is_none() {
            self.program.statistics.spilled += temp;
            let (peak, file) = (self.peak, if temp.is_vgpr() { "VGPRs" } else { "SGPRs" });
            self.program.trace.remark(self.writer.origin, || {
                format!("spilled: {peak} {file} are live at the peak, and this value is not needed for a long time")
            });
        }
        self.homes[temp.index()] = Some(home);
    }

    fn reload(&mut self, temp: Temp) -> Temp {
        let copy = self.program.temps.make(temp.class());
        self.load(
            copy,
            self.homes[temp.index()].unwrap_or(Home::Constant(Operand::undefined(temp.class()))),
        );
        copy
    }

    fn load(&mut self, result: Temp, home: Home) {
        match home {
            Home::Constant(constant) => self.writer.add(Instruction::copy(result, constant)),
            Home::Vgpr(copy) => {
                self.writer.read_first_lane(&mut self.program.temps, result, copy.into())
            }
            Home::Slot(slot) if !result.is_vgpr() => {
                self.writer.add(Instruction::new(Pseudo::Reload, &[slot.into()]).defining(result))
            }
            Home::Slot(slot) if self.is_one_access(result.size()) => {
                let load = self.access(LOADS[result.size() - 1], slot);
                self.writer.add(load.defining(result));
            }
            Home::Slot(slot) => {
                let mut vector = Instruction::new(Pseudo::CreateVector, &[]).defining(result);
                for slot in (slot..).take(result.size()) {
                    let part = self.program.temps.make(RegClass::V1);
                    self.load(part, Home::Slot(slot));
                    vector.operands.push(part.into());
                }
                self.writer.add(vector);
            }
        }
    }

    fn store(&mut self, value: Operand, slot: u32) {
        if !value.is_vgpr() {
            self.writer.add(Instruction::new(Pseudo::Spill, &[slot.into(), value]));
        } else if self.is_one_access(value.size()) {
            let mut store = self.access(STORES[value.size() - 1], slot);
            store.operands.push(value);
            self.writer.add(store);
        } else {
            let parts = self.writer.split(&mut self.program.temps, value);
            parts.into_iter().zip(slot..).for_each(|(part, slot)| self.store(part.into(), slot));
        }
    }

    fn is_one_access(&self, dwords: usize) -> bool {
        dwords == 1 || LOADS.get(dwords - 1).is_some_and(|load| load.exists_on(self.program.chip))
    }

    /// An offset that the instruction cannot hold needs a register, and GFX9 needs one in any case.
    fn access(&mut self, opcode: Opcode, slot: u32) -> Instruction {
        const REACH: u32 = 2048;
        let chip = self.program.chip;
        let byte = self.first_byte + 4 * slot;
        let needs_address = chip.has_scratch_instructions && !chip.has_addressless_scratch;
        let mut operands = [Operand::OFF, Operand::undefined(RegClass::S1)];
        if byte >= REACH || needs_address {
            let base = self.program.temps.make(RegClass::new(!chip.has_scratch_instructions, 1));
            operands[usize::from(!base.is_vgpr())] =
                self.writer.copy(base, (byte - byte % REACH).into());
        }
        let fields = Fields::Flat(Flat { offset: (byte % REACH) as i16, ..Flat::default() });
        Instruction::new(opcode, &operands).with_fields(fields).with_storage(Storage::SPILL)
    }
}
