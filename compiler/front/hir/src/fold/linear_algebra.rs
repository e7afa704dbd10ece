//! Folds what works on whole vectors and matrices. Matrices are stored by columns.

use rspirv::spirv::{GlslStd450Op as Ext, Op};

use super::operand::Operand;
use crate::intrinsic::Intrinsic::{self, Core, Math};
use crate::types::Numeric;

/// `a * b`, where one at least is a matrix.
pub fn product(a: Operand, b: Operand, result: Numeric) -> Vec<u64> {
    // A vector on the left is a row.
    let rows = if a.shape.is_matrix() { usize::from(a.shape.rows) } else { 1 };
    let terms = usize::from(b.shape.rows);
    let mut cells = Vec::with_capacity(result.count());
    for column in 0..usize::from(b.shape.columns) {
        for row in 0..rows {
            let term = |k| a.real(k * rows + row) * b.real(column * terms + k);
            cells.push(result.scalar.encode_real((0..terms).map(term).sum()));
        }
    }
    cells
}

/// `None` if the function is not one of these.
pub fn evaluate(intrinsic: Intrinsic, arguments: &[Vec<f64>], result: Numeric) -> Option<Vec<f64>> {
    Some(match (intrinsic, arguments) {
        (Core(Op::Dot), [a, b]) => vec![dot(a, b)],
        (Math(Ext::Length), [a]) => vec![length(a)],
        (Math(Ext::Distance), [a, b]) => vec![length(&subtract(a, b))],
        (Math(Ext::Normalize), [a]) => scale(a, 1.0 / length(a)),
        (Math(Ext::Cross), [a, b]) => {
            vec![a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
        }
        (Math(Ext::FaceForward), [normal, incident, reference]) => {
            let sign = if dot(reference, incident) < 0.0 { 1.0 } else { -1.0 };
            scale(normal, sign)
        }
        (Math(Ext::Reflect), [incident, normal]) => {
            subtract(incident, &scale(normal, 2.0 * dot(normal, incident)))
        }
        (Math(Ext::Refract), [incident, normal, eta]) => refract(incident, normal, eta[0]),
        (Core(Op::OuterProduct), [column, row]) => {
            row.iter().flat_map(|&factor| scale(column, factor)).collect()
        }
        (Core(Op::Transpose), [a]) => transpose(a, result),
        (Math(Ext::Determinant), [a]) => vec![determinant(a)],
        (Math(Ext::MatrixInverse), [a]) => inverse(a),
        _ => return None,
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn length(a: &[f64]) -> f64 {
    libm::sqrt(dot(a, a))
}

fn scale(a: &[f64], factor: f64) -> Vec<f64> {
    a.iter().map(|a| a * factor).collect()
}

fn subtract(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// `eta` is the ratio of the indices of refraction.
fn refract(incident: &[f64], normal: &[f64], eta: f64) -> Vec<f64> {
    let cosine = dot(normal, incident);
    let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
    if k < 0.0 {
        // Total internal reflection.
        return vec![0.0; incident.len()];
    }
    subtract(&scale(incident, eta), &scale(normal, eta * cosine + libm::sqrt(k)))
}

fn transpose(cells: &[f64], result: Numeric) -> Vec<f64> {
    let mut transposed = Vec::with_capacity(cells.len());
    for column in 0..result.columns {
        for row in 0..result.rows {
            transposed.push(cells[usize::from(row * result.columns + column)]);
        }
    }
    transposed
}

/// Laplace's expansion along the first column.
fn determinant(cells: &[f64]) -> f64 {
    if let [only] = cells {
        return *only;
    }
    let size = cells.len().isqrt();
    (0..size).map(|row| cells[row] * cofactor(cells, 0, row)).sum()
}

fn cofactor(cells: &[f64], column: usize, row: usize) -> f64 {
    let size = cells.len().isqrt();
    let is_kept = |at: &usize| at / size != column && at % size != row;
    let minor: Vec<f64> = (0..cells.len()).filter(is_kept).map(|at| cells[at]).collect();
    if (column + row).is_multiple_of(2) { determinant(&minor) } else { -determinant(&minor) }
}

/// The transposed matrix of cofactors, divided by the determinant.
fn inverse(cells: &[f64]) -> Vec<f64> {
    let size = cells.len().isqrt();
    let determinant = determinant(cells);
    (0..cells.len()).map(|at| cofactor(cells, at % size, at / size) / determinant).collect()
}
