//! The product of cooperative matrices, from the registers of a wave and back into them.
//!
//! AMD does not say in which order the hardware adds, or where it rounds. Here each sum starts
//! with C's element, goes along the row of A in 32-bit floats, and is narrowed once at the end.

use core_pipeline::chips::gcn::{
    LaneLayout, MATRIX_SIDE, MatrixCell, MatrixProduct, MatrixRole, MatrixTypes,
};

use crate::float::{from_half, to_half};
use crate::simd::{Lanes, MAX_LANES};

const SIDE: usize = MATRIX_SIDE as usize;

/// One register of every lane, with a bit for each lane in which it is undefined.
#[derive(Clone, Copy)]
pub struct Register {
    pub values: Lanes,
    pub poison: u64,
}

/// The bits of each element, by row and column; `None` for one that is undefined.
type Matrix = [[Option<u32>; SIDE]; SIDE];

/// The registers of `A × B + C`, given those of A, B and C.
pub fn multiply(product: MatrixProduct, operands: [&[Register]; 3]) -> Vec<Register> {
    let [a, b, c] =
        MatrixRole::ALL.map(|role| gather(product.layout(role), operands[role as usize]));
    let layout = product.layout(MatrixRole::Accumulator);
    let mut result =
        vec![Register { values: [0; MAX_LANES], poison: 0 }; layout.registers().into()];
    for MatrixCell { row, column, lane, register, first_bit } in layout.cells() {
        let row = usize::from(row);
        let column = usize::from(column);
        let of_b = b.map(|row| row[column]);
        let register = &mut result[usize::from(register)];
        match element(product, &a[row], &of_b, c[row][column]) {
            Some(bits) => register.values[usize::from(lane)] |= bits << first_bit,
            None => register.poison |= 1 << lane,
        }
    }
    result
}

fn gather(layout: LaneLayout, registers: &[Register]) -> Matrix {
    let mut matrix = [[None; SIDE]; SIDE];
    let mask = u32::MAX >> (32 - layout.bits);
    for cell in layout.cells().take_while(|cell| cell.lane < layout.distinct_lanes()) {
        let register = &registers[usize::from(cell.register)];
        let bits = register.values[usize::from(cell.lane)] >> cell.first_bit & mask;
        let is_defined = register.poison >> cell.lane & 1 == 0;
        matrix[usize::from(cell.row)][usize::from(cell.column)] = is_defined.then_some(bits);
    }
    matrix
}

/// A row of A times a column of B, plus an element of C.
fn element(
    product: MatrixProduct,
    row: &[Option<u32>; SIDE],
    column: &[Option<u32>; SIDE],
    addend: Option<u32>,
) -> Option<u32> {
    let addend = addend?;
    if product.types == MatrixTypes::BytesToIntegers {
        let widen =
            |byte: u32, is_signed| if is_signed { (byte as i8).into() } else { byte as i32 };
        let mut sum = 0i32;
        for (&a, &b) in row.iter().zip(column) {
            sum += widen(a?, product.a_is_signed) * widen(b?, product.b_is_signed);
        }
        let add = if product.saturates { i32::saturating_add } else { i32::wrapping_add };
        return Some(add(sum, addend as i32) as u32);
    }
    let gives_halves = product.types == MatrixTypes::HalvesToHalves;
    let mut sum = if gives_halves { from_half(addend) } else { f32::from_bits(addend) };
    for (&a, &b) in row.iter().zip(column) {
        // The product of two halves is exact in 32 bits.
        sum += from_half(a?) * from_half(b?);
    }
    Some(if gives_halves { to_half(sum) } else { sum.to_bits() })
}
