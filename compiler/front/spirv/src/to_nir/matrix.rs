//! Matrix arithmetic, column by column.

use nir::{Builder, Src};
use rspirv::spirv::Op;

use super::Translator;
use super::value::Val;
use crate::Result;
use crate::module::Inst;

/// The indices of the rows of the largest matrix.
const ROWS: [u8; 4] = [0, 1, 2, 3];

impl Translator<'_, '_> {
    /// `None` if the instruction is not of this group.
    pub(super) fn matrix(&mut self, inst: &Inst) -> Result<Option<Val>> {
        Ok(Some(match inst.op {
            Op::Transpose => {
                let columns = self.value(inst.arg(0))?.columns()?;
                Val::of_vectors(transpose(&mut self.b, &columns))
            }
            Op::MatrixTimesScalar => {
                let [matrix, factor] = self.factors(inst)?;
                let factor = factor.vector()?;
                let columns = matrix.columns()?;
                Val::of_vectors(columns.into_iter().map(|column| self.b.fmul(column, factor)))
            }
            Op::VectorTimesMatrix => {
                let [vector, matrix] = self.factors(inst)?;
                let rows = transpose(&mut self.b, &matrix.columns()?);
                Val::Vector(transform(&mut self.b, &rows, vector.vector()?))
            }
            Op::MatrixTimesVector => {
                let [matrix, vector] = self.factors(inst)?;
                Val::Vector(transform(&mut self.b, &matrix.columns()?, vector.vector()?))
            }
            Op::MatrixTimesMatrix => {
                let [left, right] = self.factors(inst)?;
                let left = left.columns()?;
                let product = |column| transform(&mut self.b, &left, column);
                Val::of_vectors(right.columns()?.into_iter().map(product))
            }
            Op::OuterProduct => {
                let [column, row] = self.factors(inst)?;
                let column = column.vector()?;
                Val::of_vectors(row.vector()?.scalars().map(|factor| self.b.fmul(column, factor)))
            }
            _ => return Ok(None),
        }))
    }

    fn factors(&mut self, inst: &Inst) -> Result<[Val; 2]> {
        Ok([self.value(inst.arg(0))?, self.value(inst.arg(1))?])
    }
}

fn transpose(b: &mut Builder, columns: &[Src]) -> Vec<Src> {
    let row = |row| {
        b.vec_from(columns.len() as u8, |_, column| columns[usize::from(column)].channel(row))
    };
    (0..columns[0].components).map(row).collect()
}

/// A matrix times a vector: the sum of the columns, each weighted by a component. Starts with the
/// last column, whose weight is often 1, so that the rest become multiply-adds.
fn transform(b: &mut Builder, columns: &[Src], vector: Src) -> Src {
    let last = columns.len() as u8 - 1;
    let mut sum = b.fmul(columns[usize::from(last)], vector.channel(last));
    for index in (0..last).rev() {
        sum = b.multiply_add(columns[usize::from(index)], vector.channel(index), sum);
    }
    sum
}

/// The determinant of the square part of a matrix that has these columns and rows, by Laplace's
/// expansion along its first column.
fn minor(b: &mut Builder, columns: &[Src], rows: &[u8]) -> Src {
    if let [row] = rows {
        return columns[0].channel(*row);
    }
    let term = |b: &mut Builder, position: usize| {
        let rest = minor(b, &columns[1..], &without(rows, position));
        b.fmul(columns[0].channel(rows[position]), rest)
    };
    let mut sum = term(b, 0);
    for position in 1..rows.len() {
        let next = term(b, position);
        sum = if position % 2 == 1 { b.fsub(sum, next) } else { b.fadd(sum, next) };
    }
    sum
}

fn without<T: Copy>(items: &[T], position: usize) -> Vec<T> {
    [&items[..position], &items[position + 1..]].concat()
}

pub fn determinant(b: &mut Builder, columns: &[Src]) -> Src {
    minor(b, columns, &ROWS[..columns.len()])
}

/// The transposed matrix of cofactors, over the determinant.
pub fn inverse(b: &mut Builder, columns: &[Src]) -> Val {
    let size = columns.len();
    let determinant = determinant(b, columns);
    let scale = b.frcp(determinant);
    Val::of_vectors((0..size).map(|column| {
        let cofactors = b.vec_from(size as u8, |b, row| {
            // The row leaves out a column and the column a row, which is the transposition.
            let minor = minor(b, &without(columns, row.into()), &without(&ROWS[..size], column));
            if (column + usize::from(row)) % 2 == 1 { b.fneg(minor) } else { minor }
        });
        b.fmul(cofactors, scale)
    }))
}
