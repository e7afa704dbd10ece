//! Which lane and register holds which element of a matrix, for the WMMA instructions.
//!
//! A WMMA instruction ("wave matrix multiply-accumulate") computes `A × B + C` on matrices of 16
//! by 16, each spread over all the lanes of a wave. The compiler loads and stores by this table,
//! the interpreter and the emulator multiply by it, and the page draws it.
//!
//! The lanes come in *groups* of 16. Within a group each lane has one *line* of the matrix: a row
//! of A, or a column of the others. An element's place along its line is its *depth*, and the
//! groups share the depths out. The lane's own elements take those that are left, in order.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::{Chip, Generation};

/// The rows, and the columns, of every matrix.
pub const MATRIX_SIDE: u8 = 16;

/// A design of the hardware that multiplies matrices.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    IntoStaticStr,
    EnumString,
)]
#[strum(serialize_all = "snake_case")]
pub enum MatrixUnit {
    /// RDNA 3's. Every group holds all of A and B, and an element of C has a register to itself.
    #[default]
    Repeating,
    /// RDNA 4's. Each element is held once, and narrow ones always share a register.
    Dense,
}

/// What a matrix is in `A × B + C`. The result lies as C does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixRole {
    A,
    B,
    Accumulator,
}

impl MatrixRole {
    /// In the order of an instruction's sources.
    pub const ALL: [MatrixRole; 3] = [Self::A, Self::B, Self::Accumulator];
}

/// The elements of the factors, and those of the accumulator.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    IntoStaticStr,
    EnumString,
)]
pub enum MatrixTypes {
    #[default]
    #[strum(serialize = "f16_to_f32")]
    HalvesToFloats,
    #[strum(serialize = "f16_to_f16")]
    HalvesToHalves,
    #[strum(serialize = "i8_to_i32")]
    BytesToIntegers,
}

impl MatrixTypes {
    pub fn bits(self, role: MatrixRole) -> u8 {
        let (factor, accumulator) = match self {
            Self::HalvesToFloats => (16, 32),
            Self::HalvesToHalves => (16, 16),
            Self::BytesToIntegers => (8, 32),
        };
        if role == MatrixRole::Accumulator { accumulator } else { factor }
    }
}

/// All that decides what one WMMA instruction computes from its registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MatrixProduct {
    pub unit: MatrixUnit,
    pub wave_size: u8,
    pub types: MatrixTypes,
    /// These three are for integers.
    pub a_is_signed: bool,
    pub b_is_signed: bool,
    pub saturates: bool,
}

impl MatrixProduct {
    pub fn layout(self, role: MatrixRole) -> LaneLayout {
        self.unit.layout(role, self.types.bits(role), self.wave_size)
    }
}

impl Chip {
    pub fn matrix_unit(&self) -> Option<MatrixUnit> {
        match self.generation {
            Generation::Gfx8 | Generation::Gfx9 | Generation::Gfx10_3 => None,
            Generation::Gfx11 => Some(MatrixUnit::Repeating),
            Generation::Gfx12 => Some(MatrixUnit::Dense),
        }
    }
}

impl MatrixUnit {
    /// The layout of a matrix whose elements have `bits` bits: 8, 16 or 32.
    pub fn layout(self, role: MatrixRole, bits: u8, wave_size: u8) -> LaneLayout {
        let (mut group_steps, per_register) = match (self, role) {
            (Self::Repeating, MatrixRole::A | MatrixRole::B) => ([0, 0], 32 / bits),
            (Self::Repeating, MatrixRole::Accumulator) => ([1, 2], 1),
            // AMD's tables number the depths of 16-bit factors in another order. A product only
            // needs A and B to agree, and with one order for all sizes a conversion moves nothing
            // between lanes.
            (Self::Dense, _) => ([8, 4], 32 / bits),
        };
        if wave_size == 32 {
            group_steps[1] = 0;
        }
        LaneLayout { role, bits, wave_size, group_steps, per_register }
    }

    /// For how many cycles one instruction keeps the vector ALU busy, in either wave size.
    pub fn cycles(self, types: MatrixTypes) -> u32 {
        match (self, types) {
            (Self::Repeating, _) => 32,
            (Self::Dense, MatrixTypes::HalvesToFloats | MatrixTypes::HalvesToHalves) => 16,
            (Self::Dense, MatrixTypes::BytesToIntegers) => 8,
        }
    }
}

/// How one matrix lies in a wave's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneLayout {
    pub role: MatrixRole,
    /// Of one element.
    pub bits: u8,
    pub wave_size: u8,
    /// What the low and the high bit of a group's number add to the depth: a power of two, or 0
    /// where the groups hold the same elements.
    pub group_steps: [u8; 2],
    /// How many elements share a register. The first is in its lowest bits.
    pub per_register: u8,
}

/// One element of one lane, and the place in the matrix that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixCell {
    pub row: u8,
    pub column: u8,
    pub lane: u8,
    /// Counted from the operand's first.
    pub register: u8,
    pub first_bit: u8,
}

impl LaneLayout {
    /// The bits of a depth that the lane's group decides.
    fn group_bits(self) -> u8 {
        self.group_steps[0] | self.group_steps[1]
    }

    /// How many elements each lane holds.
    pub fn length(self) -> u8 {
        MATRIX_SIDE >> self.group_bits().count_ones()
    }

    pub fn registers(self) -> u8 {
        self.length() / self.per_register
    }

    /// How many lanes, from the first on, hold the whole matrix. The others repeat them.
    pub fn distinct_lanes(self) -> u8 {
        MATRIX_SIDE << self.group_bits().count_ones()
    }

    /// The depths of the elements of a lane in the first group.
    pub fn depths(self) -> impl Iterator<Item = u8> {
        (0..MATRIX_SIDE).filter(move |depth| depth & self.group_bits() == 0)
    }

    /// Every element of every lane, lane by lane.
    pub fn cells(self) -> impl Iterator<Item = MatrixCell> {
        (0..self.wave_size).flat_map(move |lane| {
            (0..).zip(self.depths()).map(move |(element, depth)| self.cell(lane, element, depth))
        })
    }

    fn cell(self, lane: u8, element: u8, depth_in_first_group: u8) -> MatrixCell {
        let line = lane % MATRIX_SIDE;
        let group = lane / MATRIX_SIDE;
        let [low_step, high_step] = self.group_steps;
        let depth = depth_in_first_group + group % 2 * low_step + group / 2 * high_step;
        let (row, column) = if self.role == MatrixRole::A { (line, depth) } else { (depth, line) };
        let register = element / self.per_register;
        let first_bit = element % self.per_register * self.bits;
        MatrixCell { row, column, lane, register, first_bit }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rows of C that lanes 1, 17, 33 and 49 hold, as AMD's matrix instruction calculator
    /// gives them.
    #[test]
    fn accumulators_lie_as_amd_says() {
        let cases: [(MatrixUnit, u8, &[&[u8]]); 4] = [
            (
                MatrixUnit::Repeating,
                32,
                &[&[0, 2, 4, 6, 8, 10, 12, 14], &[1, 3, 5, 7, 9, 11, 13, 15]],
            ),
            (
                MatrixUnit::Repeating,
                64,
                &[&[0, 4, 8, 12], &[1, 5, 9, 13], &[2, 6, 10, 14], &[3, 7, 11, 15]],
            ),
            (MatrixUnit::Dense, 32, &[&[0, 1, 2, 3, 4, 5, 6, 7], &[8, 9, 10, 11, 12, 13, 14, 15]]),
            (
                MatrixUnit::Dense,
                64,
                &[&[0, 1, 2, 3], &[8, 9, 10, 11], &[4, 5, 6, 7], &[12, 13, 14, 15]],
            ),
        ];
        for (unit, wave_size, groups) in cases {
            let layout = unit.layout(MatrixRole::Accumulator, 32, wave_size);
            let in_column = layout.cells().filter(|cell| cell.column == 1);
            let rows: Vec<u8> = in_column.map(|cell| cell.row).collect();
            assert_eq!(rows, groups.concat(), "{unit:?} in wave{wave_size}");
        }
    }
}
