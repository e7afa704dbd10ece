//! Writes the code that keeps exec equal to the set of lanes that should run.
//!
//! The lanes of a wave share one program counter, and an instruction takes effect only in those
//! whose bit is set in exec. So where they disagree at a branch, the wave runs both sides, each with
//! the other's lanes off. The [crate's header](crate) explains these words.
//!
//! Each open divergent construct has a saved mask: the lanes that wake at its end. A lane that
//! jumps is taken out of the masks that would wake it too early. The mask that is restored at a
//! loop's exit counts as outside the loop, so a lane that breaks stays in it.
//!
//! Pixels run in quads of 2x2, which helper lanes fill up so that derivatives work. A shader that
//! needs them runs in whole-quad mode (WQM). If it also stores or discards, it keeps the mask of
//! the real pixels, the *exact* mask, and goes back to that at the first point outside all control
//! flow after which no helper is needed.
//!
//! In the example, `s2:` is a value's size: two scalar registers, for a bit in each of 64 lanes.
//!
//! ```example insert_exec_mask
//! s2: %7 = v_cmp_lt_u32 %6, 4
//! p_cbranch_z %7 BB2, BB1
//! ...
//! p_cbranch_z %0:exec BB5, BB4
//! =>
//! s2: %7 = v_cmp_lt_u32 %6, 4
//! s2: %14,  s1: %15:scc,  s2: %0:exec = s_and_saveexec_b64 %7  // if: save, and narrow
//! p_cbranch_z %0:exec BB2, BB1
//! ...
//! s2: %0:exec,  s1: %16:scc = s_andn2_b64 %14, %0:exec  // else: the other lanes
//! p_cbranch_z %0:exec BB5, BB4
//! ...
//! s2: %0:exec = p_parallelcopy %14  // end of the if: all of them again
//! ```

use core_pipeline::executable::gcn::HwStage;
use core_session::{PassInfo, pass};
use gcn_isa::Opcode::{self, s_and_b64, s_and_saveexec_b64, s_andn2_b64, s_wqm_b64};

use crate::properties::{MASKED, UNMASKED};
use crate::writer::Writer;
use crate::{
    Attributes, BlockId, BlockKind, BlockMap, Definition, Instruction, Op, Operand, Program, Pseudo,
};

pub const PASS: PassInfo = pass!(
    "insert_exec_mask",
    "Saves, narrows and restores the exec mask around divergent control flow, and turns \
     helper lanes on and off."
)
.makes(&[MASKED])
.ends(&[UNMASKED]);

/// The highest priority that `s_setprio` can give a wave.
const TOP_PRIORITY: u16 = 3;

pub fn run(program: &mut Program) -> bool {
    let mut inserter = Inserter {
        writer: Writer::new(program),
        masks: Masks::default(),
        masks_after: program.block_map(Masks::default()),
        loops: Vec::new(),
        wqm_end: find_wqm_end(program),
        store_masks: None,
        program,
    };
    for block in inserter.program.block_ids() {
        inserter.rewrite(block);
    }
    true
}

/// The instruction before which helper lanes can stop, at the top level. None if they are never
/// needed.
fn find_wqm_end(program: &Program) -> Option<(BlockId, usize)> {
    if program.config.stage != HwStage::Pixel {
        return None;
    }
    let mut next_top_level = (program.end(), 0);
    for (id, block) in program.blocks.iter().rev() {
        let is_top_level = block.is(BlockKind::TOP_LEVEL);
        let last_need = block.instructions.iter().rposition(|it| it.has(Attributes::NEEDS_WQM));
        match last_need {
            Some(index) if is_top_level => return Some((id, index + 1)),
            Some(_) => return Some(next_top_level),
            None if is_top_level => next_top_level = (id, block.phi_count()),
            None => {}
        }
    }
    None
}

/// Whether the instruction must tell real pixels from helpers. The hardware ignores the colours
/// that helpers export, so in a shader with no such instruction they can run to the end.
fn needs_exact_mask(instr: &Instruction) -> bool {
    instr.has(Attributes::DISABLE_WQM)
        || matches!(instr.op, Op::Pseudo(Pseudo::Discard | Pseudo::Demote | Pseudo::IsHelper))
}

/// What is known about the lanes at one point of the program.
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
    masks_after: BlockMap<Masks>,
    /// The open loops, the innermost last.
    loops: Vec<Loop>,
    wqm_end: Option<(BlockId, usize)>,
    /// The masks for a store in WQM and for what follows it, as long as they are up to date.
    store_masks: Option<[Operand; 2]>,
}

impl Inserter<'_> {
    fn rewrite(&mut self, block: BlockId) {
        let is_entry = block == BlockId::ENTRY;
        let needs_exact =
            is_entry && self.wqm_end.is_some() && self.program.instructions().any(needs_exact_mask);
        let old = self.writer.start(&mut self.program[block]);
        self.writer.origin = old.last().map(|instr| instr.id).unwrap_or_default();
        self.store_masks = None;
        self.join_masks(block);

        let body = old.iter().take_while(|instr| instr.is_phi() || instr.is(Pseudo::Start)).count();
        for (index, instr) in old.into_iter().enumerate() {
            if index == body && is_entry {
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
            self.lower(block, instr);
        }
        self.writer.finish(&mut self.program[block]);
        self.masks_after[block] = std::mem::take(&mut self.masks);
    }

    /// Adds an operation on lane masks, and returns its result.
    fn op(&mut self, wide: Opcode, operands: &[Operand]) -> Operand {
        self.writer.mask_op(&mut self.program.temps, wide, operands)
    }

    /// Adds an operation on lane masks, and returns the SCC that tells whether its result has any
    /// lane.
    fn op_into(&mut self, result: Definition, wide: Opcode, operands: &[Operand]) -> Operand {
        self.writer.mask_op_into(&mut self.program.temps, wide, result, operands)
    }

    fn op_into_exec(&mut self, wide: Opcode, operands: &[Operand]) -> Operand {
        self.masks.all_active = false;
        self.op_into(self.program.wave.set_exec(), wide, operands)
    }

    fn set_exec(&mut self, mask: Operand) {
        self.masks.all_active = mask == self.program.wave.constant(true);
        self.writer.add(Instruction::copy(self.program.wave.set_exec(), mask));
    }

    /// A value that keeps what exec is now.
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
        self.op_into(result.into(), s_andn2_b64, &[old, lanes])
    }

    /// Works out the masks at the start of a block, with a phi for each that depends on the path.
    fn join_masks(&mut self, block: BlockId) {
        let preds = self.program[block].linear_preds.clone();
        let Some(first) = preds.first() else { return };
        self.masks = self.masks_after[*first].clone();
        let is_header = self.program[block].is(BlockKind::LOOP_HEADER);
        let changes_in_loop = is_header && self.loops.last().is_some_and(|open| open.has_discard);
        if is_header && !changes_in_loop {
            return;
        }
        self.masks.all_active =
            !is_header && preds.iter().all(|pred| self.masks_after[*pred].all_active);
        self.close_loops_before(block);
        for index in 0..self.masks.stack.len() {
            let own = self.masks.stack[index];
            // `complete_header_phis` fills in the operands of back edges.
            let incoming = |pred: &BlockId| {
                if *pred < block { self.masks_after[*pred].stack[index] } else { own }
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
        let kind = self.program[block].kind;
        let wave = self.program.wave;
        let finished_loop =
            if kind.contains(BlockKind::LOOP_EXIT) { self.loops.pop() } else { None };
        let restores_exec =
            kind.contains(BlockKind::MERGE) || finished_loop.is_some_and(|it| it.restores_exec);

        if kind.contains(BlockKind::LOOP_HEADER)
            && self.loops.last().is_some_and(|open| open.has_continue)
        {
            // The latch wakes these lanes again, less those that break meanwhile.
            let remaining = self.saved_exec();
            self.masks.stack.push(remaining);
        } else if kind.contains(BlockKind::INVERT) {
            let saved = self.masks.stack[self.masks.stack.len() - 1];
            self.op_into_exec(s_andn2_b64, &[saved, wave.exec()]);
        } else if restores_exec {
            let saved = self.masks.stack.pop().unwrap_or(wave.exec());
            self.set_exec(saved);
        } else if self.follows_divergent_jump(block) {
            self.set_exec(wave.constant(false));
        }
    }

    /// Whether the lanes that have just jumped are still active here, and nothing is about to
    /// switch them off.
    fn follows_divergent_jump(&self, block: BlockId) -> bool {
        let program = &self.program;
        let jumps = |pred: BlockId| {
            program[pred].is_divergent(BlockKind::BREAK | BlockKind::CONTINUE)
                && program[pred].linear_succs[0] == block
        };
        let switches = |succ: &BlockId| program[*succ].is(BlockKind::INVERT | BlockKind::MERGE);
        program[block].linear_preds.iter().copied().any(jumps)
            && !program[block].linear_succs.iter().all(switches)
    }

    /// The code at the start of the program.
    fn launch(&mut self, needs_exact: bool) {
        let wave = self.program.wave;
        let config = &self.program.config;
        let is_merged = matches!(config.stage, HwStage::Hull | HwStage::Geometry)
            && self.program.chip.merges_stages;
        if config.stage == HwStage::Ngg {
            // Primitive shaders feed the rasteriser, so they go first.
            self.writer.add(Instruction::immediate(Opcode::s_setprio, TOP_PRIORITY));
        }
        if is_merged || config.stage == HwStage::Ngg {
            // These waves work out for themselves which lanes have an invocation.
            self.set_exec(wave.constant(true));
        } else if config.stage == HwStage::Compute {
            let invocations = config.workgroup_size.iter().product::<u32>().max(1);
            self.masks.all_active = invocations.is_multiple_of(wave.lanes());
        } else if self.wqm_end.is_some() {
            if needs_exact {
                self.masks =
                    Masks { stack: vec![self.saved_exec()], has_exact: true, all_active: false };
            }
            self.op_into_exec(s_wqm_b64, &[wave.exec()]);
        }
    }

    fn lower(&mut self, block: BlockId, mut instr: Instruction) {
        match instr.op {
            Op::Pseudo(Pseudo::Branch | Pseudo::BranchIfZero) => {
                self.leave(block, &mut instr);
                self.writer.keep(instr);
            }
            Op::Pseudo(how @ (Pseudo::Discard | Pseudo::Demote)) => {
                self.discard(how, instr.operands[0])
            }
            Op::Pseudo(Pseudo::IsHelper) => self.find_helpers(instr.definitions[0]),
            _ if self.masks.has_exact && instr.has(Attributes::DISABLE_WQM) => {
                // Lowering switches exec to the exact mask before the store, and back after it.
                instr.operands.extend(self.masks_for_store());
                self.writer.keep(instr.with(Attributes::SWITCHES_EXEC));
            }
            _ => self.writer.keep(instr),
        }
    }

    fn find_helpers(&mut self, result: Definition) {
        let wave = self.program.wave;
        if self.masks.has_exact {
            self.op_into(result, s_andn2_b64, &[wave.exec(), self.masks.stack[0]]);
        } else {
            self.writer.add(Instruction::copy(result, wave.constant(false)));
        }
    }

    /// The active lanes that are real pixels, and all the active lanes.
    fn masks_for_store(&mut self) -> [Operand; 2] {
        if let Some(masks) = self.store_masks {
            return masks;
        }
        let mut real = self.masks.stack[0];
        // Inside a divergent construct, some of the real pixels are asleep.
        if self.masks.stack.len() > 1 {
            real = self.op(s_and_b64, &[real, self.program.wave.exec()]);
        }
        let masks = [real, self.saved_exec()];
        self.store_masks = Some(masks);
        masks
    }

    /// Takes lanes out of exec and out of every saved mask, so that they never wake again. Demoted
    /// lanes leave the exact mask, but go on as helpers.
    fn discard(&mut self, how: Pseudo, condition: Operand) {
        self.store_masks = None;
        let exec = self.program.wave.exec();
        if self.masks.stack.is_empty() {
            let any_left = self.op_into_exec(s_andn2_b64, &[exec, condition]);
            self.writer.add(Instruction::new(Pseudo::ExitEarly, &[any_left]));
            return;
        }
        // The condition's bits for inactive lanes mean nothing, which matters where pixels sleep.
        let lanes = match condition.signed_constant() {
            Some(-1) => exec,
            _ if self.masks.has_exact && self.masks.stack.len() == 1 => condition,
            _ => self.op(s_and_b64, &[condition, exec]),
        };
        // The outermost mask has every pixel that is alive.
        let any_left = self.remove_from(0, lanes);
        self.writer.add(Instruction::new(Pseudo::ExitEarly, &[any_left]));

        let (opcode, operand) = if how == Pseudo::Demote && self.masks.has_exact {
            // A demoted lane goes on for as long as its quad has a real pixel.
            let living_quads = self.op(s_wqm_b64, &[self.masks.stack[0]]);
            (s_and_b64, living_quads)
        } else {
            (s_andn2_b64, lanes)
        };
        for index in 1..self.masks.stack.len() {
            self.masks.stack[index] = self.op(opcode, &[self.masks.stack[index], operand]);
        }
        self.op_into_exec(opcode, &[exec, operand]);
    }

    /// The code between a block's logical part and its `branch`, whose condition it may replace.
    fn leave(&mut self, block: BlockId, branch: &mut Instruction) {
        let kind = self.program[block].kind;
        let exec = self.program.wave.exec();
        let outer_masks = self.loops.last().map_or(0, |open| open.outer_masks);
        let has_continue = self.loops.last().is_some_and(|open| open.has_continue);
        if kind.contains(BlockKind::BRANCH) {
            self.narrow_exec(branch.operands[0]);
            branch.operands[0] = exec;
        } else if kind.contains(BlockKind::LOOP_PREHEADER) {
            self.open_loop(block.next());
        } else if kind.contains(BlockKind::LOOP_LATCH) && has_continue {
            self.set_exec(self.masks.stack[outer_masks]);
        } else if self.program[block].is_divergent(BlockKind::BREAK | BlockKind::CONTINUE) {
            // Lanes that continue stay in the loop's own mask, to be woken by the latch.
            let first = outer_masks + usize::from(kind.contains(BlockKind::CONTINUE));
            // The outermost comes last, because its SCC tells whether any lane is left in the loop.
            for index in (first..self.masks.stack.len()).rev() {
                let any_left = self.remove_from(index, exec);
                if let Some(condition) = branch.operands.first_mut() {
                    *condition = any_left;
                }
            }
        }
        self.complete_header_phis(block);
    }

    /// Starts a divergent `if`.
    fn narrow_exec(&mut self, condition: Operand) {
        let wave = self.program.wave;
        if self.masks.all_active {
            self.masks.stack.push(wave.constant(true));
            self.set_exec(condition);
            return;
        }
        let saved = self.program.temps.make(wave.mask());
        let scc = self.program.temps.scc();
        let instr = Instruction::new(wave.op(s_and_saveexec_b64), &[condition]);
        self.writer.add(instr.defining(saved).defining(scc).defining(wave.set_exec()));
        self.masks.stack.push(saved.into());
    }

    fn open_loop(&mut self, header: BlockId) {
        let body = self.program.loop_blocks(header);
        let depth = self.program[header].loop_depth;
        let has_divergent =
            |jump| body.iter().any(|block| block.loop_depth == depth && block.is_divergent(jump));
        let restores_exec = has_divergent(BlockKind::BREAK);
        let has_continue = has_divergent(BlockKind::CONTINUE);
        let has_discard = body.iter().any(|block| block.is(BlockKind::USES_DISCARD));
        self.loops.truncate(depth as usize - 1);
        if restores_exec {
            let saved = self.saved_exec();
            self.masks.stack.push(saved);
            self.masks.all_active = false;
        }
        let outer_masks = self.masks.stack.len();
        self.loops.push(Loop { header, outer_masks, restores_exec, has_continue, has_discard });
    }

    /// On a back edge, gives the header's phis the masks as they are now.
    fn complete_header_phis(&mut self, block: BlockId) {
        let Some(open) = self.loops.last() else { return };
        let header = &mut self.program[open.header];
        if open.has_discard
            && open.header < block
            && let Some(edge) = header.linear_preds.iter().position(|&pred| pred == block)
        {
            let outer_masks = &self.masks.stack[..open.outer_masks];
            for (phi, &mask) in header.instructions.iter_mut().zip(outer_masks) {
                phi.operands[edge] = mask;
            }
        }
    }
}
