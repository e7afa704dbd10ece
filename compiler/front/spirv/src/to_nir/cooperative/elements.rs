//! The operations on a lane's own elements of a cooperative matrix. Narrow elements are unpacked
//! from their registers for each, and packed again; the optimiser drops the pairs that cancel.

use core_source::Diagnostic;
use nir::{AluOp, BaseType, Builder, ScalarType, Shape, Src};
use rspirv::spirv::Op;

use super::CooperativeMatrix;
use crate::Result;
use crate::module::{Id, Inst};
use crate::to_nir::Translator;
use crate::to_nir::alu::{conversion, simple_op};
use crate::to_nir::value::{Index, Pointer, Val};

/// The last step of a pointer to an element that is narrower than its register.
#[derive(Clone, Copy)]
pub struct PackedElement {
    pub matrix: CooperativeMatrix,
    pub index: Index,
}

impl CooperativeMatrix {
    /// The elements in one register.
    pub(super) fn unpack(self, b: &mut Builder, register: Src) -> Vec<Src> {
        let mut elements = b.regroup(&[register], self.element.bits);
        elements.truncate(self.layout.per_register.into());
        elements
    }

    /// The register that holds these elements.
    pub(super) fn pack(self, b: &mut Builder, elements: &[Src]) -> Src {
        match *elements {
            [only] => b.resize(only, BaseType::Uint, 32),
            _ => b.regroup(elements, 32)[0],
        }
    }

    /// The matrix of which the lane has these elements.
    fn assemble(self, b: &mut Builder, elements: &[Src]) -> Val {
        let by_register = elements.chunks(self.layout.per_register.into());
        Val::of_vectors(by_register.map(|elements| self.pack(b, elements)))
    }

    /// Which register an element is in, and which of that register's elements it is.
    fn locate(self, index: u32) -> (u32, usize) {
        let per_register = u32::from(self.layout.per_register);
        (index / per_register, (index % per_register) as usize)
    }
}

impl Translator<'_, '_> {
    /// `None` if the instruction does not work on the elements of a matrix.
    pub(super) fn by_elements(&mut self, inst: &Inst) -> Result<Option<Val>> {
        match inst.op {
            Op::CompositeExtract => return self.extract_element(inst),
            Op::CompositeInsert => return self.insert_element(inst),
            // It chooses between whole registers.
            Op::Select => return Ok(None),
            _ => {}
        }
        let Some(&result) = self.matrices.get(&inst.ty) else { return Ok(None) };
        let operands = |this: &mut Self| this.elements_like(inst.arg(0), result);
        let elements = if inst.op == Op::CompositeConstruct {
            vec![self.element_operand(inst.arg(0), result)?; result.length() as usize]
        } else if inst.op == Op::Bitcast {
            operands(self)?
        } else if inst.op == Op::MatrixTimesScalar {
            let is_float = result.element.base == BaseType::Float;
            let multiply = if is_float { AluOp::Fmul } else { AluOp::Imul };
            let factor = self.element_operand(inst.arg(1), result)?;
            let elements = operands(self)?;
            elements.into_iter().map(|element| self.b.alu(multiply, &[element, factor])).collect()
        } else if let Some((from, to)) = conversion(inst.op) {
            let elements = operands(self)?;
            let to = ScalarType::new(to, result.element.bits);
            elements.into_iter().map(|element| self.b.convert(element, from, to)).collect()
        } else if let Some(simple) = simple_op(inst.op) {
            self.element_arithmetic(inst, simple.op, result)?
        } else {
            return Ok(None);
        };
        if elements.iter().any(|&element| self.b.bits(element) != result.element.bits) {
            let message = format!("the operands of {} do not fit its result type", inst.name());
            return Err(inst.error(message));
        }
        Ok(Some(result.assemble(&mut self.b, &elements)))
    }

    /// The elements of an operand, which must stand for the same places as those of `result`.
    fn elements_like(&mut self, id: Id, result: CooperativeMatrix) -> Result<Vec<Src>> {
        let (matrix, registers) = self.matrix_operand(id)?;
        if matrix.layout.role != result.layout.role {
            return Err(Diagnostic::error("a cooperative matrix cannot change its use"));
        }
        Ok(registers
            .into_iter()
            .flat_map(|register| matrix.unpack(&mut self.b, register))
            .collect())
    }

    /// A scalar that could be an element of `matrix`.
    fn element_operand(&mut self, id: Id, matrix: CooperativeMatrix) -> Result<Src> {
        let scalar = self.vector(id)?;
        self.check_element(scalar, matrix)
    }

    fn check_element(&self, scalar: Src, matrix: CooperativeMatrix) -> Result<Src> {
        if self.b.shape(scalar) != Shape::new(1, matrix.element.bits) {
            return Err(Diagnostic::error("a scalar does not fit its cooperative matrix"));
        }
        Ok(scalar)
    }

    fn element_arithmetic(
        &mut self,
        inst: &Inst,
        op: AluOp,
        result: CooperativeMatrix,
    ) -> Result<Vec<Src>> {
        if inst.args.len() != op.info().inputs.len() {
            return Err(inst.error(format!("{} has the wrong number of operands", inst.name())));
        }
        let mut operands = Vec::new();
        for &id in inst.args {
            operands.push(self.elements_like(id, result)?);
        }
        let compute = |index: usize| {
            let srcs: Vec<Src> = operands.iter().map(|elements| elements[index]).collect();
            self.b.alu(op, &srcs)
        };
        Ok((0..result.length() as usize).map(compute).collect())
    }

    /// The matrix, if any, whose element the last index of a path into `composite` picks. With it
    /// come the path to the element's register, and its position there.
    fn element_on_path(
        &self,
        composite: Id,
        path: &[u32],
    ) -> Result<Option<(CooperativeMatrix, Vec<u32>, usize)>> {
        let Some((&last, leading)) = path.split_last() else { return Ok(None) };
        let mut ty = self.module.definition(self.module.type_of(composite)?)?;
        for &index in leading {
            let operand = if ty.op == Op::TypeStruct { index as usize } else { 0 };
            ty = self.module.definition(ty.arg(operand))?;
        }
        Ok(self.matrices.get(&ty.result).map(|&matrix| {
            let (register, position) = matrix.locate(last);
            (matrix, [leading, &[register]].concat(), position)
        }))
    }

    /// The elements of the register that a path into `composite` leads to.
    fn unpack_at(
        &mut self,
        composite: Id,
        path: &[u32],
        matrix: CooperativeMatrix,
    ) -> Result<Vec<Src>> {
        let (&register, leading) = path.split_last().expect("the path ends at a register");
        let mut value = self.value(composite)?;
        for &index in leading {
            value = value.child(index)?;
        }
        let register = self.matrix_register(&value, register)?;
        Ok(matrix.unpack(&mut self.b, register))
    }

    fn extract_element(&mut self, inst: &Inst) -> Result<Option<Val>> {
        let found = self.element_on_path(inst.arg(0), inst.args_from(1))?;
        let Some((matrix, path, position)) = found else { return Ok(None) };
        let elements = self.unpack_at(inst.arg(0), &path, matrix)?;
        Ok(Some(Val::Vector(elements[position])))
    }

    fn insert_element(&mut self, inst: &Inst) -> Result<Option<Val>> {
        let [element, composite] = inst.first_args();
        let found = self.element_on_path(composite, inst.args_from(2))?;
        let Some((matrix, path, position)) = found else { return Ok(None) };
        let mut elements = self.unpack_at(composite, &path, matrix)?;
        elements[position] = self.element_operand(element, matrix)?;
        let register = matrix.pack(&mut self.b, &elements);
        let whole = self.value(composite)?;
        self.insert(whole, &path, Val::Vector(register)).map(Some)
    }

    /// Loads the register that a pointer's element is in. Gives its deref, its elements, and the
    /// position of the one that is meant.
    fn open_register(
        &mut self,
        pointer: &Pointer,
        element: PackedElement,
    ) -> Result<(Src, Vec<Src>, Src)> {
        let registers = self.deref(&Pointer { element: None, ..pointer.clone() })?;
        let index = self.index_value(element.index)?;
        let per_register = element.matrix.layout.per_register;
        let b = &mut self.b;
        let number = b.alu_imm(AluOp::Ushr, index, per_register.ilog2().into());
        let position = b.alu_imm(AluOp::Iand, index, (per_register - 1).into());
        let deref = b.deref_array(registers, number);
        let register = b.load_deref(deref, Shape::WORD, pointer.access);
        Ok((deref, element.matrix.unpack(b, register), position))
    }

    pub(in crate::to_nir) fn load_element(
        &mut self,
        pointer: &Pointer,
        element: PackedElement,
    ) -> Result<Val> {
        let (_, elements, position) = self.open_register(pointer, element)?;
        Ok(Val::Vector(self.b.select(position, &elements)))
    }

    pub(in crate::to_nir) fn store_element(
        &mut self,
        pointer: &Pointer,
        element: PackedElement,
        value: &Val,
    ) -> Result<()> {
        let value = self.check_element(value.vector()?, element.matrix)?;
        let (deref, mut elements, position) = self.open_register(pointer, element)?;
        let b = &mut self.b;
        for (own_position, old) in (0..).zip(&mut elements) {
            let is_meant = b.alu_imm(AluOp::Ieq, position, own_position);
            *old = b.bcsel(is_meant, value, *old);
        }
        let register = element.matrix.pack(b, &elements);
        b.store_deref(deref, register, pointer.access);
        Ok(())
    }
}
