//! Turns the phis of values in scalar registers, which instruction selection writes on the logical
//! graph, into phis of the linear one.
//!
//! The *logical* graph is the control flow of one lane. The *linear* graph is that of the wave,
//! which runs both sides of a divergent `if`, one after the other. A scalar register belongs to the
//! whole wave, so its phis must follow the wave.
//!
//! Each such phi becomes a variable that its logical predecessors assign and that travels with the
//! wave. A lane mask is assigned only in the active lanes, since the other lanes' bits were set
//! when they passed. Besides, any phi's operand that is in the wrong kind of register is copied.
//!
//! ```example lower_phis
//! s2: (precise)%31 = v_cmp_lt_f32 %30, %15  // in the then side
//! ...
//! s2: %32 = p_boolean_phi %31, 0  // false in the lanes of the else side
//! =>
//! s2: %34 = p_parallelcopy 0  // before the if: false in all lanes
//! ...
//! s2: (precise)%31 = v_cmp_lt_f32 %30, %15
//! s2: %35,  s1: %36:scc = s_and_b64 %31, %0:exec  // assigned in the active lanes
//! ...
//! s2: %37 = p_linear_phi %35, %34  // the wave may have skipped the then side
//! ...
//! s2: %32 = p_linear_phi %37, %37  // the else side assigns false, which %37 holds already
//! ```

use core_session::{PassInfo, pass};
use cranelift_entity::{EntityRef, iter_entity_range};
use gcn_isa::Opcode;

use crate::analysis::dominance::Dominance;
use crate::properties::UNMASKED;
use crate::writer::Writer;
use crate::{
    BlockId, BlockKind, BlockMap, Cfg, Instruction, Operand, Phase, Program, Pseudo, RegClass, Temp,
};

pub const PASS: PassInfo = pass!(
    "lower_phis",
    "Rewrites phis of scalars and lane masks for the path that the whole wave takes, merging \
     masks lane by lane."
)
.makes(&[UNMASKED]);

pub fn run(program: &mut Program) -> bool {
    program.phase = Phase::PhisLowered;
    if program.blocks.values().all(|block| block.phis().is_empty()) {
        return false;
    }
    let writer = Writer::new(program);
    let dominance = Dominance::new(program, Cfg::Logical);
    let new_phis = program.block_map(Vec::new());
    let mut lowering = Lowering { program, writer, dominance, new_phis };
    for block in lowering.program.block_ids() {
        for phi in lowering.program[block].take_phis() {
            lowering.lower(block, phi);
        }
    }
    for (id, block) in &mut lowering.program.blocks {
        block.instructions.splice(0..0, lowering.new_phis[id].drain(..));
    }
    true
}

struct Lowering<'a> {
    program: &'a mut Program,
    writer: Writer,
    dominance: Dominance,
    /// The lowered phis wait here, so that they are not lowered again.
    new_phis: BlockMap<Vec<Instruction>>,
}

/// The variable that stands for one phi.
struct Variable {
    class: RegClass,
    /// The first block that it is known in.
    first: BlockId,
    /// Its value at the end of each block from there.
    values: Vec<Operand>,
    /// Only a lane mask that is put together from several assignments has one.
    initial: Option<InitialMask>,
}

#[derive(Clone, Copy)]
struct InitialMask {
    /// The bit that every lane has until it is assigned.
    bit: bool,
    value: Operand,
}

impl Variable {
    fn after(&self, block: BlockId) -> Operand {
        let index = block.index().checked_sub(self.first.index());
        let known = index.and_then(|index| self.values.get(index));
        known.copied().unwrap_or(Operand::undefined(self.class))
    }
}

impl Lowering<'_> {
    fn lower(&mut self, block: BlockId, mut phi: Instruction) {
        let Some(result) = phi.result() else { return };
        self.writer.origin = phi.id;
        if !phi.is(Pseudo::LinearPhi) {
            let preds = self.program[block].logical_preds.clone();
            for (operand, &pred) in phi.operands.iter_mut().zip(&preds) {
                *operand = self.move_to_file_of(result.class(), *operand, pred);
            }
            if !result.is_vgpr() {
                // After uniform control flow the two graphs agree, and the operands can stay.
                if preds != self.program[block].linear_preds {
                    phi.operands = self.follow_variable(block, &phi, result.class()).into();
                }
                phi.op = Pseudo::LinearPhi.into();
            }
        }
        self.new_phis[block].push(phi);
    }

    fn flush(&mut self, block: BlockId) {
        self.writer.flush(&mut self.program[block], Cfg::Logical);
    }

    /// Copies an operand that is in the other register file, at the end of its predecessor.
    fn move_to_file_of(&mut self, class: RegClass, operand: Operand, pred: BlockId) -> Operand {
        let is_in_other_file = if class.is_vgpr() { operand.is_sgpr() } else { operand.is_vgpr() };
        if !is_in_other_file {
            return operand;
        }
        let copy = self.program.temps.make(class);
        if class.is_vgpr() {
            self.writer.copy(copy, operand);
        } else {
            // The phi is uniform, so any active lane has its value.
            self.writer.read_first_lane(&mut self.program.temps, copy, operand);
        }
        self.flush(pred);
        copy.into()
    }

    /// Follows the phi's variable to the linear predecessors of `block`, and returns its value in
    /// each.
    fn follow_variable(
        &mut self,
        block: BlockId,
        phi: &Instruction,
        class: RegClass,
    ) -> Vec<Operand> {
        let join = &self.program[block];
        let mut assignments: Vec<(Operand, BlockId)> = join.phi_edges(phi).collect();
        // A loop's preheader precedes its header in both graphs, so only the back edges assign.
        let is_header = join.is(BlockKind::LOOP_HEADER);
        let from_preheader = if is_header { Some(assignments.remove(0).0) } else { None };

        // Where the wave does not follow an edge with its lanes, those lanes wait for others.
        let lanes_wait = assignments.iter().any(|(_, pred)| !join.linear_preds.contains(pred));
        let lanes_leave_early = lanes_wait && join.is(BlockKind::LOOP_EXIT);
        // A turn is one group of lanes passing an assignment. A later one must not undo it.
        let has_several_turns = lanes_leave_early || (lanes_wait && assignments.len() > 1);
        let is_masked = phi.is(Pseudo::BooleanPhi) && has_several_turns;

        // The blocks that the variable travels through: the whole loop if it goes round one, and
        // otherwise those from where it gets its first value up to the join.
        let blocks = match assignments.first() {
            _ if is_header => block..self.program.loop_exit(block),
            _ if lanes_leave_early => self.preheader_before(block)..block,
            Some(&(_, pred)) if !is_masked => pred..block,
            _ => self.dominance.parent(block)..block,
        };
        let first = blocks.start;
        let mut variable = Variable { class, first, values: Vec::new(), initial: None };
        if is_masked {
            variable.initial = Some(self.start_mask(first, class, &assignments));
        }
        // What the first lanes to leave a loop have assigned must survive its later iterations.
        let header = first.next();
        let carried = if lanes_leave_early { Some(self.program.temps.make(class)) } else { None };

        let mut assignments = assignments.into_iter().peekable();
        for current in iter_entity_range(blocks) {
            let mut value = match (carried, variable.initial) {
                (Some(carried), _) if current == header => carried.into(),
                (_, Some(initial)) if current == first => initial.value,
                _ => self.value_on_entry(current, &variable),
            };
            if let Some((assigned, _)) = assignments.next_if(|&(_, pred)| pred == current) {
                value = self.assign(&variable, value, assigned);
                self.flush(current);
            }
            variable.values.push(value);
        }
        if let Some(carried) = carried {
            self.add_phi(header, carried, &variable);
        }

        let preds = &self.program[block].linear_preds;
        let mut incoming: Vec<Operand> = preds.iter().map(|&pred| variable.after(pred)).collect();
        if let Some(value) = from_preheader {
            incoming[0] = value;
        }
        incoming
    }

    /// A mask starts as the last constant that is assigned to it, which makes that assignment free.
    fn start_mask(
        &mut self,
        block: BlockId,
        class: RegClass,
        assignments: &[(Operand, BlockId)],
    ) -> InitialMask {
        let last_constant = assignments.iter().rev().find_map(|(value, _)| value.signed_constant());
        let bit = last_constant == Some(-1);
        let mask = self.program.temps.make(class);
        let value = self.writer.copy(mask, self.program.wave.constant(bit));
        self.flush(block);
        InitialMask { bit, value }
    }

    fn preheader_before(&self, exit: BlockId) -> BlockId {
        let depth = self.program[exit].loop_depth;
        let mut earlier = iter_entity_range(BlockId::ENTRY..exit);
        earlier.rfind(|&block| self.program[block].loop_depth == depth).unwrap_or(BlockId::ENTRY)
    }

    /// Inner loops never assign the variable, so their back edges bring nothing new.
    fn value_on_entry(&mut self, block: BlockId, variable: &Variable) -> Operand {
        let forward = self.program[block].linear_preds.iter().filter(|&&pred| pred < block);
        let mut values = forward.map(|&pred| variable.after(pred));
        let first = values.next().unwrap_or(Operand::undefined(variable.class));
        if values.all(|value| value == first) {
            return first;
        }
        let result = self.program.temps.make(variable.class);
        self.add_phi(block, result, variable);
        result.into()
    }

    fn add_phi(&mut self, block: BlockId, result: Temp, variable: &Variable) {
        let mut phi = Instruction::new(Pseudo::LinearPhi, &[]).defining(result);
        for &pred in &self.program[block].linear_preds {
            phi.operands.push(variable.after(pred));
        }
        phi.id = self.program.trace.derive(self.writer.origin);
        self.new_phis[block].push(phi);
    }

    /// The variable's value once the active lanes have been given `assigned`. Each lane is assigned
    /// once, since it reaches the join by one edge.
    fn assign(&mut self, variable: &Variable, old: Operand, assigned: Operand) -> Operand {
        use Opcode::{s_and_b64, s_andn2_b64, s_or_b64, s_orn2_b64};
        if assigned.is_undefined() {
            return old;
        }
        let Some(initial) = variable.initial else { return assigned };
        let wave = self.program.wave;
        if assigned == wave.constant(initial.bit) {
            return old;
        }

        let temps = &mut self.program.temps;
        if assigned == wave.constant(!initial.bit) {
            let flip_active = if initial.bit { s_andn2_b64 } else { s_or_b64 };
            return self.writer.mask_op(temps, flip_active, &[old, wave.exec()]);
        }
        // The inactive lanes of the new value get the initial bit, which the active lanes of the
        // old value still have. So one more operation merges the two.
        let reset_inactive = if initial.bit { s_orn2_b64 } else { s_and_b64 };
        let new = self.writer.mask_op(temps, reset_inactive, &[assigned, wave.exec()]);
        if old == initial.value {
            return new;
        }
        let merge = if initial.bit { s_and_b64 } else { s_or_b64 };
        self.writer.mask_op(temps, merge, &[old, new])
    }
}
