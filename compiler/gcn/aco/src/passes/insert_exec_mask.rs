//! Writes the code that keeps exec equal to the set of lanes that should run.
//!
//! Each open divergent construct has a saved mask: the lanes that wake at its end. A lane that jumps is taken out of
//! the masks of the constructs that it leaves. A pixel shader that needs helper lanes runs in whole-quad mode (WQM)
//! until the last instruction that does, and keeps the mask of the real pixels, the *exact* mask, for what it stores.

use core_pipeline::executable::gcn::HwStage;
use core_session::{PassInfo, pass};
use gcn_isa::Opcode::{self, s_and_b64, s_and_saveexec_b64, s_andn2_b64, s_wqm_b64};

use crate::writer::Writer;
use crate::{Attributes, BlockId, BlockKind, Instruction, Op, Operand, Program, Pseudo};

pub const PASS: PassInfo = pass!(
    "insert_exec_mask",
    "Saves, narrows and restores the exec mask around divergent control flow, and turns helper lanes on and off."
);

pub fn run(program: &mut Program) -> bool {
    let exits = vec![Masks::default(); program.blocks.len()];
    let (writer, wqm_end) = (Writer::new(program), find_wqm_end(program));
    let mut inserter = Inserter {
        program,
        writer,
        masks: Masks::default(),
        exits,
        loops: Vec::new(),
        wqm_end,
        store_masks: None,
    };
    inserter.program.block_ids().for_each(|block| inserter.rewrite(block));
    true
}

/// The instruction before which helper lanes can stop, at the top level. None if they are never needed.
fn find_wqm_end(program: &Program) -> Option<(BlockId, usize)> {
    let last_in = |block: BlockId| {
        program[block].instructions.iter().rposition(|instr| instr.has(Attributes::NEEDS_WQM))
    };
    let pixel_blocks =
        program.block_ids().rev().take_while(|_| program.config.stage == HwStage::Pixel);
    let (block, index) =
        pixel_blocks.into_iter().find_map(|block| Some((block, last_in(block)?)))?;
    let top = program
        .block_ids()
        .skip(block.index())
        .find(|&later| program[later].is(BlockKind::TOP_LEVEL));
    Some(match top {
        Some(top) if top == block => (block, index + 1),
        Some(top) => (top, program[top].phi_count()),
        None => (BlockId(u32::MAX), 0),
    })
}

/// The hardware ignores what helper lanes export, so without these they can run to the end.
fn needs_exact_mask(instr: &Instruction) -> bool {
    instr.has(Attributes::DISABLE_WQM)
        || matches!(instr.op, Op::Pseudo(Pseudo::Discard | Pseudo::Demote | Pseudo::IsHelper))
}

#[derive(Clone, Default)]
struct Masks {
    /// The exact mask if `has_exact`, then the saved masks from the outermost on.
    stack: Vec<Operand>,
    has_exact: bool,
    /// exec is known to have every bit set.
    all_active: bool,
}

struct Loop {
    header: BlockId,
    /// How many masks belong to what is outside the loop.
    outer_masks: usize,
    /// The last of those is exec as it was before the loop.
    restores_exec: bool,
    /// The first mask of its own is that of the lanes that have not left it.
    has_continue: bool,
    /// The outer masks change in the loop, so its header starts with a phi for each.
    has_discard: bool,
}

struct Inserter<'a> {
    program: &'a mut Program,
    writer: Writer,
    masks: Masks,
    exits: Vec<Masks>,
    loops: Vec<Loop>,
    wqm_end: Option<(BlockId, usize)>,
    /// The masks for a store in WQM and for what follows it, as long as they are up to date.
    store_masks: Option<[Operand; 2]>,
}

impl Inserter<'_> {
    fn rewrite(&mut self, block: BlockId) {
        let old = self.writer.start(&mut self.program[block].instructions);
        self.writer.origin = old.last().map(|instr| instr.id).unwrap_or_default();
        self.store_masks = None;
        self.join_masks(block);
        let body = old.iter().take_while(|instr| instr.is_phi() || instr.is(Pseudo::Start)).count();
        let needs_exact = block == BlockId(0)
            && self.wqm_end.is_some()
            && old.iter().chain(self.program.instructions()).any(needs_exact_mask);
        for (index, instr) in old.into_iter().enumerate() {
            if index == body && block == BlockId(0) {
                self.launch(needs_exact);
            } else if index == body {
                self.enter(block);
            }
            if self.wqm_end == Some((block, index)) && self.masks.has_exact {
                let exact = self.masks.stack.remove(0);
                self.masks.has_exact = false;
                self.set_exec(exact);
            }
            self.writer.origin = instr.id;
            if instr.opcode().is_some() && !instr.has(Attributes::DISABLE_WQM) {
                self.writer.keep(instr);
            } else {
                self.lower(block, instr);
            }
        }
        self.program[block].instructions = self.writer.finish();
        self.exits[block.index()] = std::mem::take(&mut self.masks);
    }

    fn op(&mut self, wide: Opcode, operands: &[Operand]) -> Operand {
        self.writer.mask_op(&mut self.program.temps, wide, operands)
    }

    fn op_into_exec(&mut self, wide: Opcode, operands: &[Operand]) -> Operand {
        self.masks.all_active = false;
        self.writer.mask_op_into(
            &mut self.program.temps,
            wide,
            self.program.wave.set_exec(),
            operands,
        )
    }

    fn set_exec(&mut self, mask: Operand) {
        self.masks.all_active = mask == self.program.wave.constant(true);
        self.writer.add(Instruction::copy(self.program.wave.set_exec(), mask));
    }

    fn saved_exec(&mut self) -> Operand {
        let wave = self.program.wave;
        if self.masks.all_active {
            wave.constant(true)
        } else {
            self.writer.copy(self.program.temps.make(wave.mask()), wave.exec())
        }
    }

    /// Takes `lanes` out of mask `index`, and returns the SCC that tells whether any are left.
    fn remove_from(&mut self, index: usize, lanes: Operand) -> Operand {
        let result = self.program.temps.make(self.program.wave.mask());
        let old = std::mem::replace(&mut self.masks.stack[index], result.into());
        self.writer.mask_op_into(&mut self.program.temps, s_andn2_b64, result.into(), &[old, lanes])
    }

    /// Works out the masks at the start of a block, with a phi for each that depends on the path.
    fn join_masks(&mut self, block: BlockId) {
        let preds = self.program[block].linear_preds.clone();
        let Some(first) = preds.first() else { return };
        self.masks = self.exits[first.index()].clone();
        let is_header = self.program[block].is(BlockKind::LOOP_HEADER);
        let changes_in_loop = is_header && self.loops.last().is_some_and(|open| open.has_discard);
        if is_header && !changes_in_loop {
            return;
        }
        self.masks.all_active =
            !is_header && preds.iter().all(|pred| self.exits[pred.index()].all_active);
        self.close_loops_before(block);
        for index in 0..self.masks.stack.len() {
            let own = self.masks.stack[index];
            let incoming = |pred: &BlockId| {
                if *pred < block { self.exits[pred.index()].stack[index] } else { own }
            };
            if changes_in_loop || preds.iter().any(|pred| incoming(pred) != own) {
                let result = self.program.temps.make(self.program.wave.mask());
                let mut phi = Instruction::new(Pseudo::LinearPhi, &[]).defining(result);
                phi.operands.extend(preds.iter().map(incoming));
                self.writer.add(phi);
                self.masks.stack[index] = result.into();
            }
        }
    }

    /// Drops the records of loops that never end, and at an exit the masks of the loop that has.
    fn close_loops_before(&mut self, block: BlockId) {
        let is_exit = self.program[block].is(BlockKind::LOOP_EXIT);
        self.loops.truncate(self.program[block].loop_depth as usize + usize::from(is_exit));
        if let Some(open) = self.loops.last().filter(|_| is_exit) {
            self.masks.stack.truncate(open.outer_masks);
        }
    }

    /// The code between a block's phis and its logical part.
    fn enter(&mut self, block: BlockId) {
        let (kind, wave) = (self.program[block].kind, self.program.wave);
        if kind.contains(BlockKind::LOOP_HEADER)
            && self.loops.last().is_some_and(|open| open.has_continue)
        {
            let remaining = self.saved_exec();
            self.masks.stack.push(remaining);
        } else if kind.contains(BlockKind::INVERT) {
            let saved = self.masks.stack[self.masks.stack.len() - 1];
            self.op_into_exec(s_andn2_b64, &[saved, wave.exec()]);
        } else if self.restores_exec(kind) {
            let saved = self.masks.stack.pop().unwrap_or(wave.exec());
            self.set_exec(saved);
        } else if self.follows_divergent_jump(block) {
            self.set_exec(wave.constant(false));
        }
    }

    fn restores_exec(&mut self, kind: BlockKind) -> bool {
        kind.contains(BlockKind::MERGE)
            || (kind.contains(BlockKind::LOOP_EXIT)
                && self.loops.pop().is_some_and(|open| open.restores_exec))
    }

    /// Whether the lanes that have just jumped are still active here, and nothing is about to switch them off.
    fn follows_divergent_jump(&self, block: BlockId) -> bool {
        let program = &self.program;
        let jumps = |pred: BlockId| {
            program[pred].is(BlockKind::BREAK | BlockKind::CONTINUE)
                && !program[pred].is(BlockKind::UNIFORM)
                && program[pred].linear_succs[0] == block
        };
        let switches = |succ: &BlockId| program[*succ].is(BlockKind::INVERT | BlockKind::MERGE);
        program[block].linear_preds.iter().copied().any(jumps)
            && !program[block].linear_succs.iter().all(switches)
    }

    fn launch(&mut self, needs_exact: bool) {
        let (wave, config) = (self.program.wave, &self.program.config);
        let is_merged = matches!(config.stage, HwStage::Hull | HwStage::Geometry)
            && self.program.chip.merges_stages;
        if config.stage == HwStage::Ngg {
            // Primitive shaders feed the rasteriser, so they go first.
            self.writer.add(Instruction::immediate(Opcode::s_setprio, 3));
        }
        if is_merged || config.stage == HwStage::Ngg {
            self.set_exec(wave.constant(true));
        } else if config.stage == HwStage::Compute {
            self.masks.all_active =
                config.workgroup_size.iter().product::<u32>().max(1) % wave.lanes() == 0;
        } else if self.wqm_end.is_some() {
            if needs_exact {
                self.masks =
                    Masks { stack: vec![self.saved_exec()], has_exact: true, all_active: false };
            }
            self.op_into_exec(s_wqm_b64, &[wave.exec()]);
        }
    }

    fn lower(&mut self, block: BlockId, mut instr: Instruction) {
        let wave = self.program.wave;
        let exact = self.masks.has_exact.then(|| self.masks.stack[0]);
        match (instr.op, exact) {
            (Op::Pseudo(Pseudo::Branch | Pseudo::BranchIfZero), _) => self.leave(block, &mut instr),
            (Op::Pseudo(how @ (Pseudo::Discard | Pseudo::Demote)), _) => {
                return self.discard(how, instr.operands[0]);
            }
            (Op::Pseudo(Pseudo::IsHelper), Some(exact)) => {
                self.writer.mask_op_into(
                    &mut self.program.temps,
                    s_andn2_b64,
                    instr.definitions[0],
                    &[wave.exec(), exact],
                );
                return;
            }
            (Op::Pseudo(Pseudo::IsHelper), None) => {
                return self
                    .writer
                    .add(Instruction::copy(instr.definitions[0], wave.constant(false)));
            }
            (_, Some(exact)) if instr.has(Attributes::DISABLE_WQM) => {
                let masks = self.store_masks.unwrap_or_else(|| {
                    let real = if self.masks.stack.len() == 1 {
                        exact
                    } else {
                        self.op(s_and_b64, &[exact, wave.exec()])
                    };
                    [real, self.saved_exec()]
                });
                self.store_masks = Some(masks);
                instr.operands.extend(masks);
                instr.attributes |= Attributes::SWITCHES_EXEC;
            }
            _ => {}
        }
        self.writer.keep(instr);
    }

    fn discard(&mut self, how: Pseudo, condition: Operand) {
        self.store_masks = None;
        let exec = self.program.wave.exec();
        if self.masks.stack.is_empty() {
            let any_left = self.op_into_exec(s_andn2_b64, &[exec, condition]);
            return self.writer.add(Instruction::new(Pseudo::ExitEarly, &[any_left]));
        }
        let lanes = match condition.signed_constant() {
            Some(-1) => exec,
            _ if self.masks.has_exact && self.masks.stack.len() == 1 => condition,
            _ => self.op(s_and_b64, &[condition, exec]),
        };
        let any_left = self.remove_from(0, lanes);
        self.writer.add(Instruction::new(Pseudo::ExitEarly, &[any_left]));
        // A demoted lane goes on for as long as its quad has a real pixel.
        let (keep, operand) = match how {
            Pseudo::Demote if self.masks.has_exact => {
                (s_and_b64, self.op(s_wqm_b64, &[self.masks.stack[0]]))
            }
            _ => (s_andn2_b64, lanes),
        };
        for index in 1..self.masks.stack.len() {
            self.masks.stack[index] = self.op(keep, &[self.masks.stack[index], operand]);
        }
        self.op_into_exec(keep, &[exec, operand]);
    }

    /// The code between a block's logical part and its `branch`, whose condition it may replace.
    fn leave(&mut self, block: BlockId, branch: &mut Instruction) {
        let (kind, exec) = (self.program[block].kind, self.program.wave.exec());
        let (outer_masks, has_continue) =
            self.loops.last().map_or((0, false), |open| (open.outer_masks, open.has_continue));
        if kind.contains(BlockKind::BRANCH) {
            self.narrow_exec(std::mem::replace(&mut branch.operands[0], exec));
        } else if kind.contains(BlockKind::LOOP_PREHEADER) {
            self.open_loop(BlockId(block.0 + 1));
        } else if kind.contains(BlockKind::LOOP_LATCH) && has_continue {
            self.set_exec(self.masks.stack[outer_masks]);
        } else if kind.intersects(BlockKind::BREAK | BlockKind::CONTINUE)
            && !kind.contains(BlockKind::UNIFORM)
        {
            let first = outer_masks + usize::from(kind.contains(BlockKind::CONTINUE));
            // The outermost comes last, because its SCC tells whether any lane is left in the loop.
            for index in (first..self.masks.stack.len()).rev() {
                let any_left = self.remove_from(index, exec);
                branch.operands.iter_mut().for_each(|condition| *condition = any_left);
            }
        }
        self.complete_header_phis(block);
    }

    fn narrow_exec(&mut self, condition: Operand) {
        let wave = self.program.wave;
        if self.masks.all_active {
            self.masks.stack.push(wave.constant(true));
            return self.set_exec(condition);
        }
        let (saved, scc) = (self.program.temps.make(wave.mask()), self.program.temps.scc());
        let instr = Instruction::new(wave.op(s_and_saveexec_b64), &[condition]);
        self.writer.add(instr.defining(saved).defining(scc).defining(wave.set_exec()));
        self.masks.stack.push(saved.into());
    }

    fn open_loop(&mut self, header: BlockId) {
        let body = &self.program.blocks[header.index()..self.program.loop_exit(header).index()];
        let own = body.iter().filter(|block| {
            block.loop_depth == body[0].loop_depth && !block.is(BlockKind::UNIFORM)
        });
        let jumps = own.fold(BlockKind::empty(), |kinds, block| kinds | block.kind);
        let has_discard = body.iter().any(|block| block.is(BlockKind::USES_DISCARD));
        let restores_exec = jumps.contains(BlockKind::BREAK);
        self.loops.truncate(body[0].loop_depth as usize - 1);
        if restores_exec {
            let saved = self.saved_exec();
            self.masks.stack.push(saved);
            self.masks.all_active = false;
        }
        let (outer_masks, has_continue) =
            (self.masks.stack.len(), jumps.contains(BlockKind::CONTINUE));
        self.loops.push(Loop { header, outer_masks, restores_exec, has_continue, has_discard });
    }

    /// On a back edge, gives the header's phis the masks as they are now.
    fn complete_header_phis(&mut self, block: BlockId) {
        let Some(open) = self.loops.last().filter(|open| open.has_discard && open.header < block)
        else {
            return;
        };
        let header = &mut self.program[open.header];
        if let Some(edge) = header.linear_preds.iter().position(|&pred| pred == block) {
            let phis = header.instructions.iter_mut().zip(&self.masks.stack[..open.outer_masks]);
            phis.for_each(|(phi, &mask)| phi.operands[edge] = mask);
        }
    }
}
