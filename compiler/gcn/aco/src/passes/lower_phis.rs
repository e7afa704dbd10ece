//! Turns the phis of scalar values, which selection writes on the logical graph, into phis of the linear one.
//!
//! Each such phi becomes a variable that its logical predecessors assign and that travels with the wave. A lane mask
//! is assigned only in the active lanes, since the other lanes' bits were set when they passed.

use core_session::{PassInfo, pass};
use gcn_isa::Opcode;

use crate::analysis::dominance::Dominance;
use crate::writer::Writer;
use crate::{
    BlockId, BlockKind, Cfg, Instruction, Operand, Phase, Program, Pseudo, RegClass, Temp,
};

pub const PASS: PassInfo = pass!(
    "lower_phis",
    "Rewrites phis of scalars and lane masks for the path that the whole wave takes, merging masks lane by lane."
);

pub fn run(program: &mut Program) -> bool {
    program.phase = Phase::PhisLowered;
    if program.blocks.iter().all(|block| block.phi_count() == 0) {
        return false;
    }
    let (writer, dominance) = (Writer::new(program), Dominance::new(program, Cfg::Logical));
    let new_phis = vec![Vec::new(); program.blocks.len()];
    let mut lowering = Lowering { program, writer, dominance, new_phis };
    for block in lowering.program.block_ids() {
        let count = lowering.program[block].phi_count();
        let phis: Vec<Instruction> = lowering.program[block].instructions.drain(..count).collect();
        phis.into_iter().for_each(|phi| lowering.lower(block, phi));
    }
    for (block, phis) in lowering.program.blocks.iter_mut().zip(lowering.new_phis) {
        block.instructions.splice(0..0, phis);
    }
    true
}

struct Lowering<'a> {
    program: &'a mut Program,
    writer: Writer,
    dominance: Dominance,
    new_phis: Vec<Vec<Instruction>>,
}

/// The variable that stands for one phi.
struct Variable {
    class: RegClass,
    /// The first block that it is known in, and its value at the end of each block from there.
    first: BlockId,
    values: Vec<Operand>,
    /// For a lane mask: the bit that every lane has until it is assigned, and the value that has only such bits.
    unassigned: Option<(bool, Operand)>,
}

impl Variable {
    fn after(&self, block: BlockId) -> Operand {
        let known =
            block.index().checked_sub(self.first.index()).and_then(|index| self.values.get(index));
        known.copied().unwrap_or(Operand::undefined(self.class))
    }
}

impl Lowering<'_> {
    fn lower(&mut self, block: BlockId, mut phi: Instruction) {
        let Some(result) = phi.result() else { return };
        self.writer.origin = phi.id;
        if !phi.is(Pseudo::LinearPhi) {
            for (operand, pred) in
                phi.operands.iter_mut().zip(self.program[block].logical_preds.clone())
            {
                self.match_register_file(operand, result.class(), pred);
            }
            if !result.is_vgpr() {
                if self.program[block].logical_preds != self.program[block].linear_preds {
                    phi.operands = self.trace_variable(block, &phi, result.class()).into();
                }
                phi.op = Pseudo::LinearPhi.into();
            }
        }
        self.new_phis[block.index()].push(phi);
    }

    fn flush(&mut self, block: BlockId) {
        self.program[block].insert_at_end(Cfg::Logical, self.writer.finish());
    }

    fn match_register_file(&mut self, operand: &mut Operand, class: RegClass, pred: BlockId) {
        let temps = &mut self.program.temps;
        if operand.is_sgpr() && class.is_vgpr() {
            *operand = self.writer.copy(temps.make(class), *operand);
        } else if operand.is_vgpr() && !class.is_vgpr() {
            let scalar = temps.make(class);
            self.writer.read_first_lane(temps, scalar, std::mem::replace(operand, scalar.into()));
        } else {
            return;
        }
        self.flush(pred);
    }

    /// Follows the phi's variable to the linear predecessors of `block`, and returns its value in each.
    fn trace_variable(
        &mut self,
        block: BlockId,
        phi: &Instruction,
        class: RegClass,
    ) -> Vec<Operand> {
        let join = &self.program[block];
        let is_header = join.is(BlockKind::LOOP_HEADER);
        let mut edges: Vec<(BlockId, Operand)> =
            join.logical_preds.iter().copied().zip(phi.operands.clone()).collect();
        let entering = is_header.then(|| edges.remove(0).1);
        let is_direct = |(pred, _): &(BlockId, Operand)| join.linear_preds.contains(pred);
        let lanes_leave_early = join.is(BlockKind::LOOP_EXIT) && !edges.iter().all(is_direct);
        let is_masked = phi.is(Pseudo::BooleanPhi)
            && (lanes_leave_early || (edges.len() > 1 && !edges.iter().all(is_direct)));
        let (first, end) = match edges.first() {
            _ if is_header => (block, self.program.loop_exit(block)),
            _ if lanes_leave_early => (self.preheader_before(block), block),
            Some(&(pred, _)) if !is_masked => (pred, block),
            _ => (self.dominance.parent(block), block),
        };
        let mut variable = Variable { class, first, values: Vec::new(), unassigned: None };
        if is_masked {
            let bit = edges.iter().rev().find_map(|(_, value)| value.signed_constant()) == Some(-1);
            let initial =
                self.writer.copy(self.program.temps.make(class), self.program.wave.constant(bit));
            self.flush(first);
            variable.unassigned = Some((bit, initial));
        }
        // What the first lanes to leave a loop have assigned must survive its later iterations.
        let header = BlockId(first.0 + 1);
        let carried = lanes_leave_early.then(|| self.program.temps.make(class));
        let mut edges = edges.into_iter().peekable();
        for current in (first.0..end.0).map(BlockId) {
            let mut value = match (carried, variable.unassigned) {
                (Some(carried), _) if current == header => carried.into(),
                (_, Some((_, initial))) if current == first => initial,
                _ => self.value_on_entry(current, &variable),
            };
            if let Some((_, assigned)) = edges.next_if(|&(pred, _)| pred == current) {
                value = self.assign(&variable, value, assigned);
                self.flush(current);
            }
            variable.values.push(value);
        }
        if let Some(carried) = carried {
            self.add_phi(header, carried, &variable);
        }
        let mut incoming: Vec<Operand> =
            self.program[block].linear_preds.iter().map(|&pred| variable.after(pred)).collect();
        incoming[0] = entering.unwrap_or(incoming[0]);
        incoming
    }

    fn preheader_before(&self, exit: BlockId) -> BlockId {
        let depth = self.program[exit].loop_depth;
        let before = &self.program.blocks[..exit.index()];
        BlockId::new(before.iter().rposition(|block| block.loop_depth == depth).unwrap_or(0))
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
        phi.operands
            .extend(self.program[block].linear_preds.iter().map(|&pred| variable.after(pred)));
        self.new_phis[block.index()]
            .push(phi.with_id(self.program.trace.derive(self.writer.origin)));
    }

    /// The variable's value once the active lanes have been given `assigned`. Each lane is assigned once.
    fn assign(&mut self, variable: &Variable, old: Operand, assigned: Operand) -> Operand {
        use Opcode::{s_and_b64, s_andn2_b64, s_or_b64, s_orn2_b64};
        let (wave, temps) = (self.program.wave, &mut self.program.temps);
        match variable.unassigned {
            _ if assigned.is_undefined() => old,
            None => assigned,
            Some((bit, _)) if assigned == wave.constant(bit) => old,
            Some((bit, _)) if assigned == wave.constant(!bit) => self.writer.mask_op(
                temps,
                if bit { s_andn2_b64 } else { s_or_b64 },
                &[old, wave.exec()],
            ),
            Some((bit, initial)) => {
                let (isolate, merge) =
                    if bit { (s_orn2_b64, s_and_b64) } else { (s_and_b64, s_or_b64) };
                let active = self.writer.mask_op(temps, isolate, &[assigned, wave.exec()]);
                if old == initial {
                    active
                } else {
                    self.writer.mask_op(temps, merge, &[old, active])
                }
            }
        }
    }
}
