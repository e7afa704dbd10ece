//! The slots that an ALU instruction can take, and the one-slot instructions that it becomes there.

use r600_isa::{AluOp, Chan, Chip, Slot, Special, Unit};
use smallvec::{SmallVec, smallvec};

use crate::ir::{Instr, Op, Reg, Src, Value};

/// A run of slots, and the channel that the result goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub first: u8,
    pub width: u8,
    pub chan: Chan,
}

const TRANS: u8 = Slot::T as u8;

impl Shape {
    pub fn mask(self) -> u8 {
        ((1 << self.width) - 1) << self.first
    }

    pub fn is_trans(self) -> bool {
        self.first == TRANS
    }
}

/// What one slot does for an instruction.
pub struct Piece {
    pub slot: Slot,
    pub op: Op,
    pub dst: Option<Reg>,
    pub srcs: SmallVec<[Src; 3]>,
}

/// The hardware opcode of an instruction that takes one slot, or the same in several.
pub fn opcode(op: &Op, chip: &'static Chip) -> AluOp {
    match *op {
        Op::Alu(op) | Op::Interpolate(op, _) => op,
        Op::Dot => AluOp::Dot4Ieee,
        Op::Cube => AluOp::Cube,
        Op::Lds(..) => AluOp::LdsIdxOp,
        Op::SetIndex(_) if chip.mova_sets_index => AluOp::MovaInt,
        Op::SetIndex(r600_isa::IndexMode::Index0) => AluOp::SetCfIdx0,
        Op::SetIndex(_) => AluOp::SetCfIdx1,
        _ => AluOp::Mov,
    }
}

/// The index that the instruction needs in the address register.
pub fn address(instr: &Instr, chip: &'static Chip) -> Option<Src> {
    match instr.op {
        Op::ReadArray | Op::WriteArray => Some(instr.srcs[0]),
        Op::SetIndex(_) if !chip.mova_sets_index => Some(instr.srcs[0]),
        _ => None,
    }
}

/// The ways to place `instr` with its result in channel `chan`, the narrowest first.
pub fn shapes(instr: &Instr, chan: Chan, chip: &'static Chip) -> SmallVec<[Shape; 2]> {
    let run = |first: u8, width: u8| Shape { first, width, chan };
    let own = chan as u8;
    let op = opcode(&instr.op, chip);
    let only_x = matches!(instr.op, Op::Lds(..) | Op::SetIndex(_))
        || matches!(op, AluOp::MovaInt | AluOp::GroupBarrier);
    let pairs = instr.srcs.len() as u8 / 2;
    match (instr.op, op.unit(chip)) {
        _ if only_x && chan != Chan::X => smallvec![],
        _ if only_x => smallvec![run(0, 1)],
        (Op::Dot, _) if AluOp::DotIeee.exists_on(chip) && pairs < 4 && own + pairs <= 4 => {
            smallvec![run(own, pairs)]
        }
        (Op::Interpolate(..), Unit::Vector) | (Op::LaneId, _) => smallvec![run(own, 2)],
        (_, Unit::AllFour) => smallvec![run(0, 4)],
        (_, Unit::Replicated) => smallvec![run(0, 3.max(own + 1))],
        (_, Unit::Trans) => smallvec![run(TRANS, 1)],
        (Op::Alu(_), Unit::Any) if chip.trans_slot && !needs_vector_slot(instr, op) => {
            smallvec![run(own, 1), run(TRANS, 1)]
        }
        _ => smallvec![run(own, 1)],
    }
}

fn needs_vector_slot(instr: &Instr, op: AluOp) -> bool {
    op.is_kill()
        || instr.srcs.iter().any(|src| matches!(src.value, Value::Special(Special::LdsPopA)))
}

/// For each of `CUBE`'s slots, the two coordinates that it reads.
const CUBE_SOURCES: [[usize; 2]; 4] = [[2, 1], [2, 0], [0, 2], [1, 2]];

pub fn pieces(instr: &Instr, shape: Shape, chip: &'static Chip) -> impl Iterator<Item = Piece> {
    (0..usize::from(shape.width)).map(move |position| {
        let slot = Slot::ALL[usize::from(shape.first) + position];
        let result = instr.dst().filter(|_| shape.width == 1 || slot == shape.chan.into());
        let srcs = &instr.srcs;
        let (op, dst, srcs) = match instr.op {
            Op::Dot => {
                let pair = srcs.get(2 * position..2 * position + 2).unwrap_or(&[Src::ZERO; 2]);
                let op = match usize::from(shape.width) {
                    4 => AluOp::Dot4Ieee,
                    width if position + 1 < width => AluOp::DotIeee,
                    _ => AluOp::MulIeee,
                };
                (Op::Alu(op), result, pair.into())
            }
            Op::Cube => (
                Op::Alu(AluOp::Cube),
                instr.dsts[position],
                CUBE_SOURCES[position].iter().map(|&at| srcs[at]).collect(),
            ),
            Op::Interpolate(op, param) => {
                let plane = Value::Param(param, Chan::ALL[slot as usize]).into();
                (Op::Alu(op), instr.dsts[slot as usize], smallvec![srcs[1 - position % 2], plane])
            }
            Op::LaneId => {
                let op = [AluOp::Mbcnt32loAccumPrevInt, AluOp::Mbcnt32hiInt][position];
                (Op::Alu(op), result, smallvec![Src::TRUE])
            }
            Op::ReadArray | Op::WriteArray | Op::SetIndex(_) if address(instr, chip).is_some() => {
                (instr.op, result, srcs[1..2.min(srcs.len())].into())
            }
            op => (op, result, srcs[..].into()),
        };
        Piece { slot, op, dst, srcs }
    })
}
