//! Orders a parallel copy into moves, so that no register is overwritten before it has been read.

use gcn_isa::{Opcode, Reg, Type};
use smallvec::SmallVec;

use super::{Lowering, into};
use crate::{Definition, Instruction, Operand};

/// One dword of the copy.
#[derive(Clone, Copy)]
struct Move {
    to: Reg,
    from: Operand,
}

type Moves = SmallVec<[Move; 8]>;

impl Lowering {
    /// Pairs the dwords of `results` with those of `values` in order, however each side groups them.
    pub(super) fn parallel_copy(&mut self, results: &[Definition], values: &[Operand]) {
        let targets = results
            .iter()
            .flat_map(|result| result.range().map(|register| (Reg(register as u16), result.dead)));
        let sources =
            values.iter().flat_map(|value| (0..value.size()).map(|dword| value.dword(dword)));
        let needed = targets
            .zip(sources)
            .filter(|&((to, dead), from)| !dead && !from.is_undefined() && from.reg != Some(to));
        let mut moves: Moves = needed.map(|((to, _), from)| Move { to, from }).collect();
        let written = self.writer.instructions.len();
        while !moves.is_empty() {
            let is_ready =
                |candidate: &Move| moves.iter().all(|other| other.from.reg != Some(candidate.to));
            let Some(index) = moves.iter().position(is_ready) else {
                self.break_cycle(&mut moves);
                continue;
            };
            let first = moves[index];
            let pair = moves
                .iter()
                .enumerate()
                .find_map(|(other, &second)| Some((other, as_pair(first, second)?)));
            match pair.filter(|&(other, _)| is_ready(&moves[other])) {
                Some((other, (result, value))) => {
                    self.writer.machine(Opcode::s_mov_b64, result, &[value]);
                    moves.remove(index.max(other));
                    moves.remove(index.min(other));
                }
                None => self.move_dword(moves.remove(index)),
            }
        }
        self.copies += (self.writer.instructions.len() - written) as u32;
    }

    fn move_dword(&mut self, Move { to, from }: Move) {
        let opcode = if to.is_vgpr() { Opcode::v_mov_b32 } else { Opcode::s_mov_b32 };
        self.emit(opcode, Operand::register(to, 1), &[from]);
    }

    /// Only cycles are left. Frees one register of one of them.
    fn break_cycle(&mut self, moves: &mut Moves) {
        let Move { to, from } = moves[0];
        let blocked = Operand::register(to, 1);
        let spare = match to.is_vgpr() {
            true if Opcode::v_swap_b32.exists_on(self.chip) => None,
            true => self.spare.free_vgpr(),
            false => Some(self.spare.sgpr),
        };
        let saved = spare.map_or(from, |spare| Operand::register(spare, 1));
        match spare {
            Some(spare) => self.move_dword(Move { to: spare, from: blocked }),
            None => {
                self.swap(blocked, from);
                moves.remove(0);
            }
        }
        moves
            .iter_mut()
            .filter(|other| other.from.reg == Some(to))
            .for_each(|other| other.from = saved);
        moves.retain(|other| other.from.reg != Some(other.to));
    }

    fn swap(&mut self, a: Operand, b: Operand) {
        if Opcode::v_swap_b32.exists_on(self.chip) {
            return self.writer.add(
                Instruction::new(Opcode::v_swap_b32, &[b, a]).defining(into(a)).defining(into(b)),
            );
        }
        for result in [a, b, a] {
            self.emit(Opcode::v_xor_b32, result, &[a, b]);
        }
    }
}

/// The two moves as one of 64 bits, if they fill an aligned pair of SGPRs from another or from an inline constant.
fn as_pair(a: Move, b: Move) -> Option<(Definition, Operand)> {
    let (low, high) = if a.to < b.to { (a, b) } else { (b, a) };
    let is_pair =
        |low: Reg, high: Reg| !low.is_vgpr() && low.0.is_multiple_of(2) && high.0 == low.0 + 1;
    if !is_pair(low.to, high.to) {
        return None;
    }
    let value =
        match (low.from.reg.zip(high.from.reg), low.from.constant().zip(high.from.constant())) {
            (Some((low, high)), _) if is_pair(low, high) => Operand::register(low, 2),
            (_, Some((low, high))) => {
                let value = i32::try_from((u64::from(high) << 32 | u64::from(low)) as i64).ok()?;
                crate::legality::encode_constant(Operand::c64(value), Type::B64)
                    .map(|_| Operand::c64(value))?
            }
            _ => return None,
        };
    Some((Definition::register(low.to, 2), value))
}
