//! Matrix arithmetic, column by column.

use nir::{Builder, Src};
use rspirv::spirv::Op;

use super::Translator;
use super::value::Val;
use crate::Result;
use crate::module::Inst;

impl Translator<'_, '_> {
    pub(super) fn matrix(&mut self, inst: &Inst) -> Result<Option<Val>> {
        use Op::*;
        if !matches!(
            inst.op,
            Transpose
                | MatrixTimesScalar
                | VectorTimesMatrix
                | MatrixTimesVector
                | MatrixTimesMatrix
                | OuterProduct
        ) {
            return Ok(None);
        }
        let left = self.value(inst.arg(0))?;
        let right = if inst.op == Transpose { left.clone() } else { self.value(inst.arg(1))? };
        let b = &mut self.b;
        Ok(Some(match inst.op {
            Transpose => Val::matrix(transpose(b, &left.columns()?)),
            MatrixTimesScalar => {
                let factor = right.vector()?;
                Val::matrix(left.columns()?.into_iter().map(|column| b.fmul(column, factor)))
            }
            VectorTimesMatrix => {
                let rows = transpose(b, &right.columns()?);
                Val::Vector(transform(b, &rows, left.vector()?))
            }
            MatrixTimesVector => Val::Vector(transform(b, &left.columns()?, right.vector()?)),
            MatrixTimesMatrix => {
                let columns = left.columns()?;
                Val::matrix(
                    right.columns()?.into_iter().map(|column| transform(b, &columns, column)),
                )
            }
            _ => {
                let column = left.vector()?;
                Val::matrix(right.vector()?.scalars().map(|factor| b.fmul(column, factor)))
            }
        }))
    }
}

fn transpose(b: &mut Builder, columns: &[Src]) -> Vec<Src> {
    let row = |row| {
        b.vec_from(columns.len() as u8, |_, column| columns[usize::from(column)].channel(row))
    };
    (0..columns[0].components).map(row).collect()
}

/// Starts with the last column, whose weight is often 1, so that the rest become multiply-adds.
fn transform(b: &mut Builder, columns: &[Src], vector: Src) -> Src {
    let last = columns.len() as u8 - 1;
    let start = b.fmul(columns[usize::from(last)], vector.channel(last));
    (0..last).rev().fold(start, |sum, index| {
        let term = b.fmul(columns[usize::from(index)], vector.channel(index));
        b.fadd(term, sum)
    })
}

/// The determinant of the square part of a matrix that has these columns and rows, expanded along its first column.
fn minor(b: &mut Builder, columns: &[Src], rows: &[u8]) -> Src {
    if let [row] = rows {
        return columns[0].channel(*row);
    }
    let term = |b: &mut Builder, position: usize| {
        let rest = minor(b, &columns[1..], &without(rows, position));
        b.fmul(columns[0].channel(rows[position]), rest)
    };
    (1..rows.len()).fold(term(b, 0), |sum, position| {
        let next = term(b, position);
        if position % 2 == 1 { b.fsub(sum, next) } else { b.fadd(sum, next) }
    })
}

fn without<T: Copy>(items: &[T], position: usize) -> Vec<T> {
    [&items[..position], &items[position + 1..]].concat()
}

pub fn determinant(b: &mut Builder, columns: &[Src]) -> Src {
    minor(b, columns, &[0, 1, 2, 3][..columns.len()])
}

/// The transposed matrix of cofactors, over the determinant.
pub fn inverse(b: &mut Builder, columns: &[Src]) -> Val {
    let (size, determinant) = (columns.len(), determinant(b, columns));
    let scale = b.frcp(determinant);
    Val::matrix((0..size).map(|column| {
        let cofactors = b.vec_from(size as u8, |b, row| {
            let minor =
                minor(b, &without(columns, row.into()), &without(&[0, 1, 2, 3][..size], column));
            if (column + usize::from(row)) % 2 == 1 { b.fneg(minor) } else { minor }
        });
        b.fmul(cofactors, scale)
    }))
}
