//! Dual issue (VOPD): which two vector instructions can be packed into one, in wave32.
//!
//! The halves are called X and Y, and run side by side on two ALUs. They share the ways into and
//! out of the register file, which is split into four *banks* by the low bits of a register's
//! number. So sources in the same position must be in different banks, and one result must be even
//! and the other odd. They also share one word for a literal.

use smallvec::SmallVec;

use crate::{Chip, Fields, Instruction, Opcode, Operand, Valu};

/// The tooltip of the `::` between the halves.
pub(crate) const ABOUT: &str = "Dual issue (VOPD): both halves run in one cycle. Their results \
    must be an even and an odd register, and like sources must be in different banks (number mod 4).";

/// The opcodes that a half can have, with their numbers.
const OPCODES: [(Opcode, u32); 15] = [
    (Opcode::v_fmac_f32, 0),
    (Opcode::v_fmaak_f32, 1),
    (Opcode::v_fmamk_f32, 2),
    (Opcode::v_mul_f32, 3),
    (Opcode::v_add_f32, 4),
    (Opcode::v_sub_f32, 5),
    (Opcode::v_subrev_f32, 6),
    (Opcode::v_mul_legacy_f32, 7),
    (Opcode::v_mov_b32, 8),
    (Opcode::v_cndmask_b32, 9),
    (Opcode::v_max_f32, 10),
    (Opcode::v_min_f32, 11),
    (Opcode::v_add_u32, 16),
    (Opcode::v_lshlrev_b32, 17),
    (Opcode::v_and_b32, 18),
];

/// X's opcode field is a bit shorter than Y's, so the numbers from here on are for Y alone.
const FIRST_OF_Y_ALONE: u32 = 16;

/// How many banks each source position tells apart.
const BANKS: [usize; 3] = [4, 4, 2];

pub(crate) fn opcode_of(number: u32) -> Option<Opcode> {
    OPCODES.iter().find(|row| row.1 == number).map(|row| row.0)
}

pub(crate) fn number_of(opcode: Opcode) -> Option<u32> {
    OPCODES.iter().find(|row| row.0 == opcode).map(|row| row.1)
}

/// Why two instructions are no pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("the opcode {0} has no dual form")]
    Opcode(Opcode),
    #[error("the opcodes {0} and {1} can each be only the second half")]
    BothSecond(Opcode, Opcode),
    #[error("{0} needs its long form here, for a modifier or a source that is no VGPR")]
    LongForm(Opcode),
    #[error("{0} reads two scalar values, and a half may read one")]
    Scalars(Opcode),
    #[error("their destinations, v{0} and v{1}, have the same parity")]
    Parity(usize, usize),
    #[error("they need different literals, and a pair has room for one")]
    Literals,
    #[error("their sources v{0} and v{1} are in the same bank")]
    Bank(usize, usize),
    #[error("the first half would overwrite v{0} before the second reads it")]
    Overwrite(usize),
    #[error("there is a dependence between them")]
    Dependence,
}

/// An instruction that can be one half of a pair.
#[derive(Clone, Debug)]
pub struct Half {
    /// The ways to write it, the plainest first. The other has its sources in other positions.
    forms: SmallVec<[Instruction; 2]>,
}

impl Half {
    pub fn new(instruction: Instruction) -> Result<Half, Obstacle> {
        let instruction = with_constant_as_literal(&instruction).unwrap_or(instruction);
        let opcode = instruction.opcode;
        if number_of(opcode).is_none() && opcode != Opcode::v_fma_f32 {
            return Err(Obstacle::Opcode(opcode));
        }
        if opcode == Opcode::v_fma_f32 || instruction.valu() != Valu::default() {
            return Err(Obstacle::LongForm(opcode));
        }
        let is_scalar =
            |source: &&Operand| !source.is_vgpr() && !matches!(source, Operand::Inline(_));
        let mut scalars = instruction.srcs.iter().filter(is_scalar);
        if let Some(first) = scalars.next()
            && scalars.any(|other| other != first)
        {
            return Err(Obstacle::Scalars(opcode));
        }
        let exchanged = with_sources_exchanged(&instruction);
        Ok(Half { forms: [instruction].into_iter().chain(exchanged).collect() })
    }

    pub fn has_odd_result(&self) -> bool {
        result(&self.forms[0]) % 2 == 1
    }

    /// X and Y of the pair that the two make, if neither needs the other's result.
    pub fn pair<'a>(
        &'a self,
        other: &'a Half,
        chip: &Chip,
    ) -> Result<[&'a Instruction; 2], Obstacle> {
        let mut first_obstacle = None;
        for own in &self.forms {
            for others in &other.forms {
                // What only Y can be goes there.
                let orders = if can_be_x(own) {
                    [[own, others], [others, own]]
                } else {
                    [[others, own], [own, others]]
                };
                for [x, y] in orders {
                    // ACO does not use the leeway that some chips give with banks.
                    match check(x, y, chip).and_then(|()| check_banks(x, y, false)) {
                        Ok(()) => return Ok([x, y]),
                        Err(obstacle) => first_obstacle.get_or_insert(obstacle),
                    };
                }
            }
        }
        Err(first_obstacle.expect("a half has a form"))
    }
}

/// Whether the chip can run `x` and `y` as the halves of one instruction.
pub fn check(x: &Instruction, y: &Instruction, chip: &Chip) -> Result<(), Obstacle> {
    if !can_be_x(x) {
        return Err(Obstacle::BothSecond(x.opcode, y.opcode));
    }
    if result(x) % 2 == result(y) % 2 {
        return Err(Obstacle::Parity(result(x), result(y)));
    }
    if literal(x).zip(literal(y)).is_some_and(|(of_x, of_y)| of_x != of_y) {
        return Err(Obstacle::Literals);
    }
    if chip.dual_writes_x_first && y.srcs.contains(&x.defs[0]) {
        return Err(Obstacle::Overwrite(result(x)));
    }
    let are_moves = x.opcode == Opcode::v_mov_b32 && y.opcode == Opcode::v_mov_b32;
    if chip.dual_shares_banks && are_moves {
        return Ok(());
    }
    check_banks(x, y, chip.dual_shares_banks)
}

fn check_banks(x: &Instruction, y: &Instruction, may_be_same: bool) -> Result<(), Obstacle> {
    for ((&of_x, &of_y), banks) in x.srcs.iter().zip(&y.srcs).zip(BANKS) {
        if let (Some(first), Some(second)) = (vgpr(of_x), vgpr(of_y))
            && first % banks == second % banks
            && !(may_be_same && first == second)
        {
            return Err(Obstacle::Bank(first, second));
        }
    }
    Ok(())
}

fn can_be_x(half: &Instruction) -> bool {
    number_of(half.opcode).is_some_and(|number| number < FIRST_OF_Y_ALONE)
}

fn vgpr(operand: Operand) -> Option<usize> {
    operand.reg().filter(|reg| reg.is_vgpr()).map(|reg| reg.index())
}

pub(crate) fn result(half: &Instruction) -> usize {
    vgpr(half.defs[0]).unwrap_or(0)
}

pub(crate) fn literal(half: &Instruction) -> Option<u32> {
    half.srcs.iter().find_map(|source| match *source {
        Operand::Literal(word) => Some(word),
        _ => None,
    })
}

/// `v_fma_f32` has no dual form, but its short forms have. Spelling an inline constant out as a
/// literal reaches one of them.
fn with_constant_as_literal(fma: &Instruction) -> Option<Instruction> {
    let is_plain = |source: &Operand| source.is_vgpr() || matches!(source, Operand::Inline(_));
    let has_modifiers = Valu { vop3: false, ..fma.valu() } != Valu::default();
    if fma.opcode != Opcode::v_fma_f32 || has_modifiers || !fma.srcs.iter().all(is_plain) {
        return None;
    }
    let spelt =
        |constant: Operand| Some(Operand::Literal(constant.value(crate::Type::F32)? as u32));
    let [a, b, addend] = [0, 1, 2].map(|index| fma.src(index));
    let (opcode, sources) = match [a, b, addend].map(|source| source.is_vgpr()) {
        [_, true, false] => (Opcode::v_fmaak_f32, [a, b, spelt(addend)?]),
        [true, false, false] => (Opcode::v_fmaak_f32, [b, a, spelt(addend)?]),
        [_, false, true] => (Opcode::v_fmamk_f32, [a, spelt(b)?, addend]),
        [false, true, true] => (Opcode::v_fmamk_f32, [b, spelt(a)?, addend]),
        _ => return None,
    };
    Some(Instruction::new(opcode, &fma.defs, &sources, Fields::None))
}

/// The same operation, with its first source in the second position, which takes only a VGPR.
fn with_sources_exchanged(half: &Instruction) -> Option<Instruction> {
    if !half.src(0).is_vgpr() {
        return None;
    }
    if half.opcode == Opcode::v_mov_b32 {
        let sources = [Operand::constant32(0), half.src(0)];
        return Some(Instruction::new(Opcode::v_add_u32, &half.defs, &sources, Fields::None));
    }
    let opcode = half.opcode.commuted().filter(|&opcode| number_of(opcode).is_some())?;
    let mut exchanged = Instruction { opcode, ..half.clone() };
    exchanged.srcs.swap(0, 1);
    exchanged.src(0).is_vgpr().then_some(exchanged)
}
