//! Inserts the saves and reloads of the values that were chosen for spilling.
//!
//! A phi whose result or operands are not all in registers passes its value through a slot of its
//! own instead.

use core_listing::InstrId;
use core_listing::decision::{self, Action};

use super::slots::Slots;
use super::survey::Survey;
use super::victims::Victims;
use crate::analysis::lifetimes::Position;
use crate::writer::Writer;
use crate::{BlockId, Cfg, Instruction, Operand, Program, Pseudo, RegClass, Temp, TempMap, Value};

/// Beyond this many VGPRs' worth of lanes, an SGPR is copied to an ordinary VGPR, which can go to
/// memory in turn.
const MAX_LANE_VGPRS: u32 = 16;

/// Where a spilled value can be had from.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Slot(u32),
    /// It is not saved at all, but made again.
    Constant(Operand),
    Vgpr(Temp),
}

/// A phi that has been removed. Its predecessors store to the slot, and its block loads from it.
struct SlotPhi {
    phi: Instruction,
    slot: u32,
}

pub fn rewrite(program: &mut Program, survey: &Survey, victims: &Victims, is_vgpr: bool) {
    let first_byte = program.config.scratch_bytes.next_multiple_of(4);
    let mut rewriter = Rewriter {
        survey,
        victims,
        writer: Writer::new(program),
        homes: program.temps.map(None),
        reloads: program.temps.map(None),
        slots: Slots::default(),
        cfg: if is_vgpr { Cfg::Logical } else { Cfg::Linear },
        first_byte,
        program,
    };
    let mut slot_phis = Vec::new();
    for block in rewriter.program.block_ids() {
        slot_phis.push((block, rewriter.rewrite_block(block)));
    }
    // Only now do the values on back edges have their homes.
    for (block, phis) in slot_phis {
        for SlotPhi { phi, slot } in phis {
            rewriter.fill_phi_slot(block, &phi, slot);
        }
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

pub(super) struct Rewriter<'a> {
    pub program: &'a mut Program,
    survey: &'a Survey,
    victims: &'a Victims,
    pub writer: Writer,
    homes: TempMap<Option<Home>>,
    /// For each temporary, its latest copy and the position at which that was reloaded.
    reloads: TempMap<Option<(Temp, Position)>>,
    slots: Slots,
    /// The graph of the file that is being spilled.
    cfg: Cfg,
    /// Where slot 0 is in scratch memory.
    pub first_byte: u32,
}

impl Rewriter<'_> {
    /// Whether the operand must be reloaded to be read at `position`.
    fn is_away(&self, operand: Operand, position: Position) -> bool {
        operand.temp().is_some_and(|temp| self.victims.spilled_from[temp.id()] <= position)
    }

    /// Returns the phis that it has removed.
    fn rewrite_block(&mut self, block: BlockId) -> Vec<SlotPhi> {
        let start = self.survey.lifetimes.block_starts[block];
        let mut slot_phis = Vec::new();
        // No code may come between the phis, so their results are saved once the block is open.
        let mut unsaved = Vec::new();
        let mut is_open = false;
        let instructions = self.writer.start(&mut self.program[block]);
        for (position, instr) in (start..).zip(instructions) {
            let is_head = instr.is_phi() || instr.is(Pseudo::Start);
            let starts_logical_part = instr.is(Pseudo::LogicalStart);
            if self.cfg == Cfg::Linear && !is_open && !is_head {
                self.open_block(&slot_phis, &unsaved, start);
                is_open = true;
            }

            self.writer.origin = instr.id;
            if instr.is_phi() && self.needs_slot(block, &instr, position) {
                let slot = self.slots.fresh(instr.definitions[0].size());
                slot_phis.push(SlotPhi { phi: instr, slot });
            } else if is_head {
                unsaved.extend(instr.results().map(|result| (result, instr.id)));
                self.writer.keep(instr);
            } else {
                self.rewrite_instruction(instr, start, position);
            }

            // VGPRs can be accessed only once exec is that of the block's own lanes.
            if self.cfg == Cfg::Logical && !is_open && starts_logical_part {
                self.open_block(&slot_phis, &unsaved, start);
                is_open = true;
            }
        }
        self.writer.finish(&mut self.program[block]);
        slot_phis
    }

    fn rewrite_instruction(
        &mut self,
        mut instr: Instruction,
        block_start: Position,
        position: Position,
    ) {
        self.reload_operands(&mut instr, block_start, position);
        let copied = if instr.is(Pseudo::Copy) { instr.operands.first().copied() } else { None };
        let constant = copied.filter(|source| source.is_constant());
        let results: Vec<Temp> = instr.results().collect();
        self.writer.keep(instr);
        for result in results {
            self.save_if_spilled(result, constant, position);
        }
    }

    fn needs_slot(&self, block: BlockId, phi: &Instruction, position: Position) -> bool {
        if Cfg::of_phi(phi) != self.cfg {
            return false;
        }
        let arrives_spilled =
            |(operand, pred)| self.is_away(operand, self.survey.lifetimes.end_of(pred));
        self.is_away(phi.definitions[0].read(), position)
            || self.program[block].phi_edges(phi).any(arrives_spilled)
    }

    /// Saves the spilled results of the block's head, and fetches those of the phis that went
    /// through slots.
    fn open_block(&mut self, slot_phis: &[SlotPhi], unsaved: &[(Temp, InstrId)], start: Position) {
        for &(result, id) in unsaved {
            self.writer.origin = id;
            self.save_if_spilled(result, None, start);
        }
        for SlotPhi { phi, slot } in slot_phis {
            let Some(result) = phi.result() else { continue };
            self.writer.origin = phi.id;
            let first = self.program.trace.next_id();
            self.load(result, Home::Slot(*slot));
            self.note(result, first, Action::LoadForPhi);
            self.save_if_spilled(result, None, start);
        }
    }

    fn fill_phi_slot(&mut self, block: BlockId, phi: &Instruction, slot: u32) {
        self.writer.origin = phi.id;
        let edges: Vec<(Operand, BlockId)> = self.program[block].phi_edges(phi).collect();
        for (operand, pred) in edges {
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
            let first = self.program.trace.next_id();
            self.store(value, slot);
            if let Some(result) = phi.result() {
                self.note(result, first, Action::StoreForPhi);
            }
            self.writer.flush(&mut self.program[pred], self.cfg);
        }
    }

    fn reload_operands(
        &mut self,
        instr: &mut Instruction,
        block_start: Position,
        position: Position,
    ) {
        for index in 0..instr.operands.len() {
            let old = instr.operands[index];
            let Some(temp) = old.temp() else { continue };
            if !self.is_away(old, position) {
                continue;
            }
            let is_still_there =
                |since| since >= block_start && self.victims.survives(temp, since, position);
            let copy = match self.reloads[temp.id()] {
                Some((copy, since)) if is_still_there(since) => copy,
                _ => {
                    let copy = self.reload(temp);
                    self.reloads[temp.id()] = Some((copy, position));
                    copy
                }
            };
            for operand in instr.operands.iter_mut().filter(|operand| operand.value == old.value) {
                operand.value = Value::Temp(copy);
            }
        }
    }

    /// Gives a value that has just been defined its home. `constant` is what it is a copy of, if
    /// anything.
    fn save_if_spilled(&mut self, temp: Temp, constant: Option<Operand>, position: Position) {
        let Some(&why) = self.victims.reasons.get(&temp) else { return };
        let first = self.program.trace.next_id();
        let lanes_are_full = self.slots.count >= MAX_LANE_VGPRS * self.program.wave.lanes()
            && !self.slots.can_reuse(temp.size(), position);
        let home = match constant {
            Some(constant) => Home::Constant(constant),
            None if !temp.is_vgpr() && lanes_are_full && self.survey.is_logical[temp.id()] => {
                let copy = self.program.temps.make(RegClass::vgprs(temp.size()));
                self.writer.copy(copy, temp.into());
                Home::Vgpr(copy)
            }
            None => {
                let until = self.survey.lifetimes.live_until[temp.id()];
                let slot = self.slots.take(temp.size(), position, until);
                self.store(temp.into(), slot);
                Home::Slot(slot)
            }
        };
        if constant.is_none() {
            self.program.statistics.spilled += temp;
            self.program.trace.remark(self.writer.origin, || {
                format!(
                    "spilled: {} are wanted where there is room for {}, and this value is not \
                     needed for the next {} instructions",
                    super::file_of(temp.is_vgpr()).count(why.demand),
                    why.room,
                    why.distance
                )
            });
        }
        self.homes[temp.id()] = Some(home);
        self.note(temp, first, Action::Spill { home: home.kind(temp), why });
    }

    fn reload(&mut self, temp: Temp) -> Temp {
        let copy = self.program.temps.make(temp.class());
        let undefined = Home::Constant(Operand::undefined(temp.class()));
        let home = self.homes[temp.id()].unwrap_or(undefined);
        let first = self.program.trace.next_id();
        self.load(copy, home);
        self.note(temp, first, Action::Reload { home: home.kind(temp), copy: copy.id().as_u32() });
        copy
    }

    /// Records that the instructions from the id `first` on were written for `action`.
    fn note(&mut self, temp: Temp, first: InstrId, action: Action) {
        self.program.note_decision(temp, self.writer.origin, first, action);
    }
}

impl Home {
    fn kind(self, temp: Temp) -> decision::Home {
        match self {
            Self::Slot(_) if temp.is_vgpr() => decision::Home::Scratch,
            Self::Slot(_) => decision::Home::Lanes,
            Self::Constant(_) => decision::Home::Remade,
            Self::Vgpr(_) => decision::Home::Vgpr,
        }
    }
}
