//! Constants and specialisation constants.
//!
//! All are worked out to plain numbers as they are declared, with the user's values in place of
//! the defaults. They become instructions only where a function uses them.

use std::rc::Rc;

use core_source::Diagnostic;
use nir::eval::{from_double, to_double};
use nir::{AluOp, BaseType, ScalarType, Type};
use rspirv::spirv::{Decoration, Op};

use super::Translator;
use super::alu::{conversion, simple_op};
use super::types::child_of;
use super::value::Val;
use crate::Result;
use crate::module::{Id, Inst, grammar_of};

#[derive(Clone)]
pub struct Constant {
    pub ty: Type,
    /// The bits of every scalar, in declaration order.
    pub scalars: Rc<[u64]>,
}

impl Translator<'_, '_> {
    pub(super) fn declare_constant(&mut self, inst: &Inst) -> Result<()> {
        let ty = self.value_type(inst.ty)?;
        let mut scalars = match inst.op {
            Op::ConstantTrue | Op::SpecConstantTrue => vec![1],
            Op::ConstantFalse | Op::SpecConstantFalse => vec![0],
            Op::Constant | Op::SpecConstant => vec![inst.constant_bits()],
            Op::ConstantNull | Op::Undef => vec![0; ty.scalar_count() as usize],
            Op::ConstantComposite | Op::SpecConstantComposite
                if self.matrices.contains_key(&inst.ty) =>
            {
                let element = self.constant(inst.arg(0))?.scalars.first().copied().unwrap_or(0);
                self.matrix_type(inst.ty)?.filled_with(element)
            }
            Op::ConstantComposite | Op::SpecConstantComposite => {
                self.concatenate(inst.args, ty.scalar_count())?
            }
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                let args = self.replicated(inst)?;
                let composite = Inst { op: Op::ConstantComposite, args: &args, ..*inst };
                return self.declare_constant(&composite);
            }
            Op::SpecConstantOp => self.evaluate(inst, &ty)?,
            _ => return Err(inst.unsupported()),
        };
        if let Type::Vector(scalar, _) = ty {
            if let Some(chosen) = self.chosen_value(inst, scalar)? {
                scalars = vec![chosen];
            }
            // A negative literal, or arithmetic, may have set bits above the type's.
            for bits in &mut scalars {
                *bits &= u64::MAX >> (64 - scalar.bits);
            }
        }
        if scalars.len() != ty.scalar_count() as usize {
            return Err(inst.error("a constant does not fit its type"));
        }
        self.count_copied(scalars.len())?;
        self.constants.insert(inst.result, Constant { ty, scalars: scalars.into() });
        Ok(())
    }

    /// The value that the user gave a specialisation constant.
    fn chosen_value(&self, inst: &Inst, ty: ScalarType) -> Result<Option<u64>> {
        let spec_id = self.module.decoration((inst.result, None), Decoration::SpecId);
        let Some(id) = spec_id else { return Ok(None) };
        let Some(text) = self.options.spec_constants.get(&id) else { return Ok(None) };
        match parse_scalar(text.trim(), ty) {
            Some(bits) => Ok(Some(bits)),
            None => {
                Err(inst.error(format!("`{text}` is no value for specialisation constant {id}")))
            }
        }
    }

    pub(super) fn constant(&self, id: Id) -> Result<&Constant> {
        self.constants
            .get(&id)
            .ok_or_else(|| Diagnostic::error(format!("%{id} must be a constant")))
    }

    /// The value of a constant that is a length, an index or an enumerant. A huge one saturates.
    pub(super) fn integer(&self, id: Id) -> Result<u32> {
        let bits = self.constant(id)?.scalars.first().copied().unwrap_or(0);
        Ok(u32::try_from(bits).unwrap_or(u32::MAX))
    }

    /// The scalars of some constants. Stops once there are more than `expected`, since a few ids
    /// could ask for any amount of memory.
    fn concatenate(&self, ids: &[Id], expected: u32) -> Result<Vec<u64>> {
        let mut scalars = Vec::new();
        for &id in ids {
            if scalars.len() <= expected as usize {
                scalars.extend_from_slice(&self.constant(id)?.scalars);
            }
        }
        Ok(scalars)
    }

    /// `OpSpecConstantOp`, whose operands are an opcode and then that opcode's own.
    fn evaluate(&self, inst: &Inst, ty: &Type) -> Result<Vec<u64>> {
        let grammar = grammar_of(inst.arg(0))
            .ok_or_else(|| inst.error("OpSpecConstantOp has an unknown opcode"))?;
        let operation = Inst { op: grammar.opcode, grammar, args: inst.args_from(1), ..*inst };
        if operation.op == Op::CooperativeMatrixLengthKHR {
            return Ok(vec![self.matrix_type(operation.arg(0))?.length().into()]);
        }
        let first = self.constant(operation.arg(0))?;
        match operation.op {
            Op::CompositeExtract => {
                Ok(first.scalars[locate(&first.ty, operation.args_from(1))?].to_vec())
            }
            Op::CompositeInsert => {
                let whole = self.constant(operation.arg(1))?;
                let mut scalars = whole.scalars.to_vec();
                let replaced = locate(&whole.ty, operation.args_from(2))?;
                scalars.splice(replaced, first.scalars.iter().copied());
                Ok(scalars)
            }
            Op::VectorShuffle => {
                let both = self.concatenate(&[operation.arg(0), operation.arg(1)], 8)?;
                let component = |&index: &u32| both.get(index as usize).copied().unwrap_or(0);
                Ok(operation.args_from(2).iter().map(component).collect())
            }
            Op::FConvert => {
                let [from, to] = [&first.ty, ty].map(|ty| ty.shape().map_or(64, |it| it.bits));
                let convert = |&value| from_double(to_double(value, from), to);
                Ok(first.scalars.iter().map(convert).collect())
            }
            // One condition may choose between whole arrays or structs.
            Op::Select if let [holds] = first.scalars[..] => {
                let chosen = operation.arg(if holds != 0 { 1 } else { 2 });
                Ok(self.constant(chosen)?.scalars.to_vec())
            }
            Op::Bitcast => reinterpret(first, ty).ok_or_else(|| operation.unsupported()),
            op if let Some((from, to)) = conversion(op) => {
                convert(first, from, to, ty).ok_or_else(|| operation.unsupported())
            }
            _ => self.evaluate_alu(&operation, ty.length()),
        }
    }

    fn evaluate_alu(&self, operation: &Inst, components: u32) -> Result<Vec<u64>> {
        let unsupported = || {
            operation.error(format!("{} in OpSpecConstantOp is not supported", operation.name()))
        };
        let simple = simple_op(operation.op).ok_or_else(unsupported)?;
        let mut operands =
            operation.args.iter().map(|&id| self.constant(id)).collect::<Result<Vec<_>>>()?;
        if simple.swapped {
            operands.reverse();
        }
        let sizing = operands.get(simple.op.sizing_input()).and_then(|operand| operand.ty.shape());
        let bits = sizing.ok_or_else(unsupported)?.bits;
        let component = |index: usize| {
            // An operand that is a scalar serves every component.
            let scalar = |operand: &&Constant| {
                operand.scalars.get(index).or(operand.scalars.first()).copied()
            };
            let sources = std::array::from_fn(|position| {
                operands.get(position).and_then(scalar).unwrap_or(0)
            });
            nir::eval::alu(simple.op, bits, sources) ^ u64::from(simple.inverted)
        };
        Ok((0..components.min(4) as usize).map(component).collect())
    }

    /// Emits the instructions for a constant, whose bits it takes from the start of `scalars`.
    pub(super) fn materialize(&mut self, ty: &Type, scalars: &mut &[u64]) -> Result<Val> {
        match *ty {
            Type::Vector(scalar, components) => {
                let bits = scalars.split_off(..usize::from(components)).unwrap_or(&[0]);
                Ok(Val::Vector(self.b.constant(bits, scalar.bits)))
            }
            _ => Val::composite(ty, |_, child| self.materialize(child, scalars)),
        }
    }
}

/// `None` unless both types are scalars or vectors of numbers.
fn convert(value: &Constant, from: BaseType, to: BaseType, ty: &Type) -> Option<Vec<u64>> {
    let bits = number_bits(&value.ty)?;
    let op = AluOp::converting(from, ScalarType::new(to, number_bits(ty)?));
    let component = |&scalar: &u64| {
        let sources = std::array::from_fn(|_| scalar);
        nir::eval::alu(op, bits, sources)
    };
    Some(value.scalars.iter().map(component).collect())
}

/// The same bytes as scalars of another size. `None` as for [`convert`].
fn reinterpret(value: &Constant, ty: &Type) -> Option<Vec<u64>> {
    let [from, to] = [number_bits(&value.ty)?, number_bits(ty)?].map(|bits| usize::from(bits / 8));
    let bytes = value.scalars.iter().flat_map(|scalar| scalar.to_le_bytes().into_iter().take(from));
    let bytes: Vec<u8> = bytes.collect();
    let join = |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &low| high << 8 | u64::from(low));
    Some(bytes.chunks(to).map(join).collect())
}

fn number_bits(ty: &Type) -> Option<u8> {
    ty.shape().map(|shape| shape.bits).filter(|&bits| bits > 1)
}

/// The scalars that a path of indices selects.
fn locate(ty: &Type, path: &[u32]) -> Result<std::ops::Range<usize>> {
    let mut ty = ty.clone();
    let mut start = 0;
    for &index in path {
        if index >= ty.length() {
            return Err(Diagnostic::error(format!("index {index} is out of range")));
        }
        start += ty.child_offset(index, Type::scalar_count);
        ty = child_of(&ty, index)?;
    }
    Ok(start as usize..(start + ty.scalar_count()) as usize)
}

/// Reads the text that the user gave for a specialisation constant.
fn parse_scalar(text: &str, ty: ScalarType) -> Option<u64> {
    match (ty.base, ty.bits) {
        (BaseType::Bool, _) => match text {
            "false" | "0" => Some(0),
            "true" | "1" => Some(1),
            _ => None,
        },
        (BaseType::Float, 16) => Some(half::f16::from_f32(text.parse().ok()?).to_bits().into()),
        (BaseType::Float, 64) => Some(text.parse::<f64>().ok()?.to_bits()),
        (BaseType::Float, _) => Some(text.parse::<f32>().ok()?.to_bits().into()),
        (base, bits) => {
            let lowest = if base == BaseType::Int { -(1i128 << (bits - 1)) } else { 0 };
            let value: i128 = text.parse().ok()?;
            (lowest..lowest + (1 << bits)).contains(&value).then_some(value as u64)
        }
    }
}
