//! Orders a parallel copy into moves, so that no register is overwritten before it has been read.
//!
//! A move is ready once no other move reads its target. When none is ready, the rest form cycles,
//! and a swap or a spare register breaks one. A value in half a register stays in the same half, so
//! the low halves and the high ones never form a cycle together.

use gcn_isa::{Opcode, Reg, Type};
use smallvec::SmallVec;

use super::halves::in_half;
use super::{Lowering, into};
use crate::legality::encode_constant;
use crate::{Definition, Half, Instruction, Operand};

/// One dword of the copy, or one half of a dword.
#[derive(Clone, Copy)]
struct Move {
    to: Reg,
    from: Operand,
    half: Option<Half>,
}

impl Move {
    /// Whether it reads anything that `other` writes.
    fn reads_target_of(self, other: Move) -> bool {
        let are_apart = self.half.is_some() && other.half.is_some() && self.half != other.half;
        self.from.reg == Some(other.to) && !are_apart
    }
}

type Moves = SmallVec<[Move; 8]>;

impl Lowering {
    /// Pairs the dwords of `results` with those of `values` in order, however each side groups
    /// them.
    pub(super) fn parallel_copy(&mut self, results: &[Definition], values: &[Operand]) {
        let mut moves = needed_moves(results, values);
        let length_before = self.writer.instructions.len();
        while !moves.is_empty() {
            match moves.iter().position(|&candidate| is_ready(candidate, &moves)) {
                Some(index) => self.do_move(&mut moves, index),
                None => self.break_cycle(&mut moves),
            }
        }
        self.copies += (self.writer.instructions.len() - length_before) as u32;
    }

    /// Does a move that is ready, together with its neighbour if one instruction can do both.
    fn do_move(&mut self, moves: &mut Moves, index: usize) {
        let first = moves[index];
        for (other, &second) in moves.iter().enumerate() {
            if let Some((result, value)) = as_pair(first, second)
                && is_ready(second, moves)
            {
                self.writer.machine(Opcode::s_mov_b64, result, &[value]);
                moves.remove(index.max(other));
                moves.remove(index.min(other));
                return;
            }
        }
        match moves.remove(index) {
            Move { to, from, half: None } => self.move_dword(to, from),
            Move { to, from, half: Some(half) } => self.move_half(to, half, in_half(from, half)),
        }
    }

    fn move_dword(&mut self, to: Reg, from: Operand) {
        let opcode = if to.is_vgpr() { Opcode::v_mov_b32 } else { Opcode::s_mov_b32 };
        self.emit(opcode, Operand::register(to, 1), &[from]);
    }

    /// Only cycles are left. Frees one register of one of them.
    fn break_cycle(&mut self, moves: &mut Moves) {
        if moves.iter().any(|other| other.half.is_some()) {
            return self.break_cycle_of_halves(moves);
        }
        let Move { to, from, .. } = moves[0];
        let blocked = Operand::register(to, 1);
        let spare = if !to.is_vgpr() {
            Some(self.spare.sgpr)
        } else if Opcode::v_swap_b32.exists_on(self.chip) {
            None
        } else {
            self.spare.vgpr
        };
        // Where the old value of the blocked register is afterwards.
        let saved = if let Some(spare) = spare {
            self.move_dword(spare, blocked);
            Operand::register(spare, 1)
        } else {
            self.swap(blocked, from);
            moves.remove(0);
            from
        };
        for reader in moves.iter_mut().filter(|other| other.from.reg == Some(to)) {
            reader.from = saved;
        }
        // A swap also does the last move of its cycle.
        moves.retain(|other| other.from.reg != Some(other.to));
    }

    /// Splits the moves of whole VGPRs, so that each half is in at most one cycle, and breaks one.
    fn break_cycle_of_halves(&mut self, moves: &mut Moves) {
        let is_whole_vgpr = |it: &Move| it.half.is_none() && it.to.is_vgpr();
        if let Some(index) = moves.iter().position(is_whole_vgpr) {
            let whole = moves.remove(index);
            moves.extend(Half::BOTH.map(|half| Move { half: Some(half), ..whole }));
            return;
        }
        let Some((index, half)) =
            moves.iter().enumerate().find_map(|(at, it)| Some((at, it.half?)))
        else {
            return;
        };
        let swapped = moves.remove(index);
        self.swap_halves(Operand::register(swapped.to, 1), swapped.from, half);
        for reader in moves.iter_mut().filter(|other| other.reads_target_of(swapped)) {
            reader.from = swapped.from;
        }
        moves.retain(|other| other.from.reg != Some(other.to));
    }

    fn swap(&mut self, a: Operand, b: Operand) {
        if Opcode::v_swap_b32.exists_on(self.chip) {
            let swap = Instruction::new(Opcode::v_swap_b32, &[b, a]);
            self.writer.add(swap.defining(into(a)).defining(into(b)));
        } else {
            // Three exclusive ors exchange two values without a third register.
            for result in [a, b, a] {
                self.emit(Opcode::v_xor_b32, result, &[a, b]);
            }
        }
    }
}

fn needed_moves(results: &[Definition], values: &[Operand]) -> Moves {
    let mut sources = values.iter().flat_map(|value| value.dwords());
    let mut moves = Moves::new();
    for result in results {
        for (register, from) in result.range().zip(&mut sources) {
            let to = Reg(register as u16);
            if !result.dead && !from.is_undefined() && from.reg != Some(to) {
                moves.push(Move { to, from, half: result.class().half() });
            }
        }
    }
    join_halves(&mut moves);
    moves
}

/// Two halves that move together are one move.
fn join_halves(moves: &mut Moves) {
    for index in (0..moves.len()).rev() {
        let Move { to, from, half: Some(_) } = moves[index] else { continue };
        let is_other_half = |other: &Move| other.to == to && other.from == from;
        if let Some(other) = moves[..index].iter().position(is_other_half) {
            moves[other].half = None;
            moves.remove(index);
        }
    }
}

fn is_ready(candidate: Move, moves: &[Move]) -> bool {
    moves.iter().all(|other| !other.reads_target_of(candidate))
}

/// The two moves as one of 64 bits, if they fill an aligned pair of SGPRs from another or from an
/// inline constant.
fn as_pair(a: Move, b: Move) -> Option<(Definition, Operand)> {
    let (low, high) = if a.to < b.to { (a, b) } else { (b, a) };
    let is_pair =
        |low: Reg, high: Reg| !low.is_vgpr() && low.0.is_multiple_of(2) && high.0 == low.0 + 1;
    if !is_pair(low.to, high.to) {
        return None;
    }
    let result = Definition::register(low.to, 2);
    if let Some((from_low, from_high)) = low.from.reg.zip(high.from.reg) {
        return is_pair(from_low, from_high).then_some((result, Operand::register(from_low, 2)));
    }
    let bits = u64::from(high.from.constant()?) << 32 | u64::from(low.from.constant()?);
    let value = Operand::c64(i32::try_from(bits as i64).ok()?);
    encode_constant(value, Type::B64).is_some().then_some((result, value))
}
