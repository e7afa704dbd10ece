//! Linear algebra on constants. Matrices are stored by columns.

use super::Operand;
use crate::types::Numeric;

pub fn product(a: Operand, b: Operand, result: Numeric) -> Vec<u64> {
    // A vector on the left is a row.
    let (rows, inner) = (
        if a.shape.is_matrix() { usize::from(a.shape.rows) } else { 1 },
        usize::from(b.shape.rows),
    );
    let cell = |index: usize| {
        (0..inner).map(|k| a.real(k * rows + index % rows) * b.real(index / rows * inner + k)).sum()
    };
    (0..result.count()).map(|index| result.scalar.encode_real(cell(index))).collect()
}

pub fn determinant(cells: &[f64]) -> f64 {
    match cells {
        [only] => *only,
        _ => (0..cells.len().isqrt()).map(|row| cells[row] * cofactor(cells, 0, row)).sum(),
    }
}

fn cofactor(cells: &[f64], column: usize, row: usize) -> f64 {
    let size = cells.len().isqrt();
    let minor: Vec<f64> = (0..cells.len())
        .filter(|at| at / size != column && at % size != row)
        .map(|at| cells[at])
        .collect();
    if (column + row).is_multiple_of(2) { determinant(&minor) } else { -determinant(&minor) }
}

pub fn inverse(cells: &[f64]) -> Vec<f64> {
    let (size, determinant) = (cells.len().isqrt(), determinant(cells));
    (0..cells.len()).map(|at| cofactor(cells, at % size, at / size) / determinant).collect()
}
