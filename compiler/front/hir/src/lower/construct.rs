//! Builds vectors and matrices from parts, and takes values apart.

use rspirv::dr::Operand;
use rspirv::spirv::{Op, Word};

use super::Lowering;
use super::arithmetic::Shaped;
use super::module::{ids, literal};
use crate::{Numeric, Scalar, Type};

impl Lowering<'_> {
    /// One member, element, column or component of a value whose type is `ty`.
    pub(super) fn extract(&mut self, value: Word, ty: &Type, index: u32) -> Word {
        self.extract_as(value, index, &ty.part(index))
    }

    /// The same, given the type of the part.
    pub(super) fn extract_as(&mut self, value: Word, index: u32, part: &Type) -> Word {
        let part = self.type_id(part);
        self.instruction(Op::CompositeExtract, part, vec![Operand::IdRef(value), literal(index)])
    }

    /// The scalar or vector that has these components of `value`.
    pub(super) fn shuffle(&mut self, value: Word, shape: Numeric, components: &[u8]) -> Word {
        let result = Numeric::vector(shape.scalar, components.len() as u8);
        let is_identity = components.iter().copied().eq(0..shape.rows);
        if is_identity {
            return value;
        }
        if shape.is_scalar() {
            return self.splat(value, result);
        }
        if let [only] = *components {
            return self.extract(value, &shape.into(), only.into());
        }
        let ty = self.type_id(&result.into());
        // The instruction picks from two vectors.
        let mut operands = ids(&[value, value]);
        operands.extend(components.iter().map(|&component| literal(component.into())));
        self.instruction(Op::VectorShuffle, ty, operands)
    }

    /// A numeric constructor. A matrix argument may still have another scalar type.
    pub(super) fn construct(&mut self, arguments: &[Shaped], result: Numeric) -> Word {
        if let [only @ Shaped { id, shape }] = *arguments {
            if shape == result {
                return id;
            }
            if result.is_matrix() {
                if shape.is_scalar() || shape.is_matrix() {
                    return self.resize_matrix(only, result);
                }
            } else if shape.is_scalar() {
                return self.splat(id, result);
            } else if !shape.is_matrix() {
                let leading: Vec<u8> = (0..result.rows).collect();
                return self.shuffle(id, shape, &leading);
            }
        }
        if fit_as_they_are(arguments, result) {
            let parts: Vec<Word> = arguments.iter().map(|argument| argument.id).collect();
            return self.op(Op::CompositeConstruct, &result.into(), &parts);
        }
        // Otherwise all are taken apart, and the result has as many scalars as it needs.
        let mut scalars = Vec::new();
        for &argument in arguments {
            scalars.extend(self.scalars_of(argument, result.scalar));
        }
        self.assemble(&scalars[..result.count()], result)
    }

    /// A value from its scalars, column after column.
    fn assemble(&mut self, scalars: &[Word], shape: Numeric) -> Word {
        if shape.is_scalar() {
            return scalars[0];
        }
        if !shape.is_matrix() {
            return self.op(Op::CompositeConstruct, &shape.into(), scalars);
        }
        let columns: Vec<&[Word]> = scalars.chunks(shape.rows.into()).collect();
        self.by_columns(shape, |lowering, index| {
            lowering.assemble(columns[usize::from(index)], shape.column())
        })
    }

    /// The scalars of a value, column after column, each converted to `scalar`.
    fn scalars_of(&mut self, value: Shaped, scalar: Scalar) -> Vec<Word> {
        let mut scalars = Vec::new();
        for index in 0..value.shape.columns {
            let Shaped { id, shape } = self.column(value, index);
            let column = self.convert(id, shape, scalar);
            for row in 0..shape.rows {
                scalars.push(self.shuffle(column, shape.with_scalar(scalar), &[row]));
            }
        }
        scalars
    }

    /// A matrix with a scalar on its diagonal, or with another matrix laid over the identity.
    fn resize_matrix(&mut self, source: Shaped, result: Numeric) -> Word {
        let shape = source.shape;
        let given = self.scalars_of(source, result.scalar);
        let zero = self.number(result.scalar, 0);
        let one = self.number(result.scalar, 1);
        let diagonal = if shape.is_scalar() { given[0] } else { one };
        let mut cells = Vec::new();
        for column in 0..result.columns {
            for row in 0..result.rows {
                let cell = if column < shape.columns && row < shape.rows {
                    given[usize::from(column * shape.rows + row)]
                } else if column == row {
                    diagonal
                } else {
                    zero
                };
                cells.push(cell);
            }
        }
        self.assemble(&cells, result)
    }
}

/// Whether `OpCompositeConstruct` takes the arguments: the columns of a matrix, or scalars and
/// vectors that give exactly the components of a vector.
fn fit_as_they_are(arguments: &[Shaped], result: Numeric) -> bool {
    let shapes = || arguments.iter().map(|argument| argument.shape);
    if result.is_matrix() {
        return shapes().all(|shape| shape == result.column());
    }
    let components: usize = shapes().map(Numeric::count).sum();
    !shapes().any(Numeric::is_matrix) && components == result.count()
}
