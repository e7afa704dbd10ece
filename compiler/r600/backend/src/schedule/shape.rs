//! The slots that an ALU instruction can take, and the one-slot instructions that it becomes there.
//!
//! Most instructions take one slot. A dot product, an interpolation, `CUBE`, an operation on
//! doubles, and on Cayman the transcendentals take a run of neighbouring slots, each of which does
//! one *piece* of the work.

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
    /// A bit for each slot that it takes.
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
pub fn opcode(op: &Op, chip: &Chip) -> AluOp {
    match *op {
        Op::Alu(op) | Op::Double(op) | Op::Interpolate(op, _) => op,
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
pub fn address(instr: &Instr, chip: &Chip) -> Option<Src> {
    match instr.op {
        Op::ReadArray | Op::WriteArray => Some(instr.srcs[0]),
        Op::SetIndex(_) if !chip.mova_sets_index => Some(instr.srcs[0]),
        _ => None,
    }
}

/// The ways to place `instr` with its result in channel `chan`, the narrowest first.
pub fn shapes(instr: &Instr, chan: Chan, chip: &Chip) -> SmallVec<[Shape; 2]> {
    let run = |first: u8, width: u8| Shape { first, width, chan };
    let own = chan as u8;
    let op = opcode(&instr.op, chip);
    let needs_slot_x = matches!(instr.op, Op::Lds(..) | Op::SetIndex(_))
        || matches!(op, AluOp::MovaInt | AluOp::GroupBarrier);
    if needs_slot_x {
        return if chan == Chan::X { smallvec![run(0, 1)] } else { smallvec![] };
    }

    let products = instr.srcs.len() as u8 / 2;
    match (instr.op, op.unit(chip)) {
        // A chain of `DOT_IEEE` takes a slot for each product, and its sum lands in the lowest. As
        // in Mesa it starts at x, so a group has one at most.
        (Op::Dot, _) if AluOp::DotIeee.exists_on(chip) && products < 4 && chan == Chan::X => {
            smallvec![run(0, products)]
        }
        (Op::Interpolate(..) | Op::Double(_), Unit::Vector) | (Op::LaneId, _) => {
            smallvec![run(own, 2)]
        }
        (_, Unit::AllFour) => smallvec![run(0, 4)],
        (_, Unit::Replicated) if chan == Chan::W => smallvec![run(0, 4)],
        (_, Unit::Replicated) => smallvec![run(0, 3)],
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

/// What each slot of the shape does.
pub fn pieces(instr: &Instr, shape: Shape, chip: &Chip) -> impl Iterator<Item = Piece> {
    (0..usize::from(shape.width)).map(move |position| piece(instr, shape, position, chip))
}

fn piece(instr: &Instr, shape: Shape, position: usize, chip: &Chip) -> Piece {
    let slot = Slot::ALL[usize::from(shape.first) + position];
    // Of several slots that make one result, that of the result's channel writes it.
    let writes_result = shape.width == 1 || slot == shape.chan.into();
    let dst = if writes_result { instr.dst() } else { None };
    let srcs = &instr.srcs;
    match instr.op {
        Op::Dot => {
            // `DOT4` adds the products that a shorter vector lacks as 0 times 0.
            let factors = srcs.get(2 * position..2 * position + 2).unwrap_or(&[Src::ZERO; 2]);
            // `DOT_IEEE` adds its product to the next slot's result.
            let op = match usize::from(shape.width) {
                4 => AluOp::Dot4Ieee,
                width if position + 1 < width => AluOp::DotIeee,
                _ => AluOp::MulIeee,
            };
            Piece { slot, op: Op::Alu(op), dst, srcs: factors.into() }
        }
        Op::Double(op) => {
            let (high, low) = srcs.split_at(srcs.len() / 2);
            let read = match op.unit(chip) {
                Unit::Replicated => &srcs[..],
                _ if position + 1 == usize::from(shape.width) => low,
                _ => high,
            };
            Piece { slot, op: Op::Alu(op), dst: instr.dsts[slot as usize], srcs: read.into() }
        }
        Op::Cube => {
            let [a, b] = CUBE_SOURCES[position];
            let dst = instr.dsts[position];
            Piece { slot, op: Op::Alu(AluOp::Cube), dst, srcs: smallvec![srcs[a], srcs[b]] }
        }
        Op::Interpolate(op, param) => {
            // Slots work in pairs, of which the first reads j and the second i.
            let barycentric = srcs[1 - position % 2];
            let plane = Value::Param(param, Chan::ALL[slot as usize]).into();
            let dst = instr.dsts[slot as usize];
            Piece { slot, op: Op::Alu(op), dst, srcs: smallvec![barycentric, plane] }
        }
        Op::LaneId => {
            // Each counts the lower lanes in one half of the wave.
            let op = [AluOp::Mbcnt32loAccumPrevInt, AluOp::Mbcnt32hiInt][position];
            Piece { slot, op: Op::Alu(op), dst, srcs: smallvec![Src::TRUE] }
        }
        // The index is in `AR`. What remains is the value to write, or the array's first register.
        op if address(instr, chip).is_some() => {
            Piece { slot, op, dst, srcs: srcs.get(1).copied().into_iter().collect() }
        }
        op => Piece { slot, op, dst, srcs: srcs[..].into() },
    }
}
