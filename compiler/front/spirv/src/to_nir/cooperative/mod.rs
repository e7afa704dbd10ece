//! Cooperative matrices, which belong to a whole wave.
//!
//! SPIR-V leaves open which invocation holds which element, and even how many each has. The chip's
//! [`LaneLayout`] decides both, so here a matrix becomes an array of the registers that one lane
//! has of it. From then on variables, copies, calls and phis need nothing new, and only the product
//! itself is an intrinsic. `memory` has the loads and stores, and `elements` works on the rest.

mod elements;
mod memory;

use core_pipeline::chips::gcn::{
    Chip, LaneLayout, MATRIX_SIDE, MatrixProduct, MatrixRole, MatrixTypes,
};
use core_pipeline::{Stage, Target};
use core_source::Diagnostic;
use nir::{BaseType, Indices, Intrinsic, ScalarType, Scope, Shape, Src, Type};
use rspirv::spirv::{CooperativeMatrixOperands, CooperativeMatrixUse, Op};

pub use self::elements::PackedElement;
use super::Translator;
use super::value::Val;
use crate::Result;
use crate::module::{Id, Inst};

/// A NIR source has at most this many components, so a longer operand takes two.
const SOURCE_REGISTERS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CooperativeMatrix {
    element: ScalarType,
    layout: LaneLayout,
}

impl CooperativeMatrix {
    /// Whether its elements are narrower than its registers.
    pub fn is_packed(self) -> bool {
        self.element.bits < 32
    }

    /// The type of one lane's share.
    pub fn registers_type(self) -> Type {
        let register = if self.is_packed() { ScalarType::UINT } else { self.element };
        Type::array(Type::scalar(register), self.layout.registers().into(), None)
    }

    /// The registers of a constant that has these bits in every element.
    pub fn filled_with(self, element: u64) -> Vec<u64> {
        let first_bits = (0..self.layout.per_register).map(|index| index * self.element.bits);
        let register = first_bits.fold(0, |register, first_bit| register | element << first_bit);
        vec![register; self.layout.registers().into()]
    }

    pub fn length(self) -> u32 {
        self.layout.length().into()
    }
}

fn lacks_matrix_unit(target: Target) -> Diagnostic {
    let mut able = Chip::all().filter(|chip| chip.matrix_unit().is_some());
    let error = Diagnostic::chip_limit(format!("{target} has no cooperative matrices"));
    match able.next() {
        Some(chip) => error.with_help(format!("choose {} or a newer chip", chip.name)),
        None => error,
    }
}

impl Translator<'_, '_> {
    /// `OpTypeCooperativeMatrixKHR`
    pub(super) fn declare_matrix_type(&mut self, inst: &Inst) -> Result<()> {
        let [element, scope, rows, columns, usage] = inst.first_args();
        let Some(target) = self.target else { return Err(inst.unsupported()) };
        let unit = Chip::of(target).and_then(Chip::matrix_unit);
        let unit = unit.ok_or_else(|| lacks_matrix_unit(target))?;
        if self.shader.stage() != Stage::Compute {
            return Err(inst.error("only a compute shader can have cooperative matrices"));
        }
        let scope = self.scope_of(scope)?;
        if scope != Scope::Subgroup {
            let message =
                format!("a cooperative matrix must have the scope Subgroup, not {scope:?}");
            return Err(inst.error(message));
        }
        self.check_matrix_size(inst, [rows, columns])?;
        let role = match CooperativeMatrixUse::from_u32(self.integer(usage)?) {
            Some(CooperativeMatrixUse::MatrixAKHR) => MatrixRole::A,
            Some(CooperativeMatrixUse::MatrixBKHR) => MatrixRole::B,
            Some(CooperativeMatrixUse::MatrixAccumulatorKHR) => MatrixRole::Accumulator,
            None => {
                return Err(inst.error("a cooperative matrix must be an A, a B or an accumulator"));
            }
        };
        let (element @ ScalarType { bits: 8 | 16 | 32, .. }, 1) = self.vector_type(element)? else {
            return Err(
                inst.error("the elements of a cooperative matrix must have 8, 16 or 32 bits")
            );
        };
        let layout = unit.layout(role, element.bits, self.options.wave_size(target));
        self.matrices.insert(inst.result, CooperativeMatrix { element, layout });
        Ok(())
    }

    /// The error names the specialisation constants, whose defaults are often not meant to be used.
    fn check_matrix_size(&self, inst: &Inst, sides: [Id; 2]) -> Result<()> {
        let size = [self.integer(sides[0])?, self.integer(sides[1])?];
        if size == [MATRIX_SIDE.into(); 2] {
            return Ok(());
        }
        let [rows, columns] = size;
        let mut error = inst.error(format!(
            "a cooperative matrix must be {MATRIX_SIDE} by {MATRIX_SIDE}, not {rows} by {columns}"
        ));
        let mut names: Vec<String> = sides.map(|side| self.module.name((side, None))).into();
        names.retain(|name| !name.is_empty());
        names.dedup();
        if !names.is_empty() {
            let names = names.join("` and `");
            error = error.with_help(format!("specialise `{names}` to {MATRIX_SIDE}"));
        }
        Err(error)
    }

    /// Vulkan forbids a workgroup that leaves lanes of a wave idle, since each holds a share of
    /// every matrix. Drivers compile one all the same.
    pub(super) fn partial_wave_warning(&self) -> Option<Diagnostic> {
        let (&first, matrix) = self.matrices.iter().min_by_key(|&(&id, _)| id)?;
        let wave_size = u32::from(matrix.layout.wave_size);
        let width = self.shader.info.workgroup_size?[0];
        if width.is_multiple_of(wave_size) {
            return None;
        }
        let message = format!(
            "cooperative matrices need whole waves, but the workgroup is {width} wide and a wave \
             has {wave_size} lanes"
        );
        let mut warning = Diagnostic::warning(message).at(self.module.definition(first).ok()?.span);
        warning.help = width.is_multiple_of(32).then(|| "compile it for wave32".to_owned());
        Some(warning)
    }

    pub(super) fn matrix_type(&self, id: Id) -> Result<CooperativeMatrix> {
        let matrix = self.matrices.get(&id).copied();
        matrix.ok_or_else(|| Diagnostic::error(format!("%{id} is no cooperative matrix type")))
    }

    /// The type and the registers of a value.
    fn matrix_operand(&mut self, id: Id) -> Result<(CooperativeMatrix, Vec<Src>)> {
        let matrix = self.matrix_type(self.module.type_of(id)?)?;
        let value = self.value(id)?;
        let mut registers = Vec::new();
        for index in 0..matrix.layout.registers() {
            registers.push(self.matrix_register(&value, index.into())?);
        }
        Ok((matrix, registers))
    }

    /// A value may not be what its declared type says, since the module is not trusted.
    fn matrix_register(&self, matrix: &Val, index: u32) -> Result<Src> {
        match matrix.child(index)? {
            Val::Vector(register) if self.b.shape(register) == Shape::WORD => Ok(register),
            _ => Err(Diagnostic::error("an operand must be a cooperative matrix")),
        }
    }

    /// `None` if the instruction is not of this group, or treats a matrix like any other array.
    pub(super) fn cooperative(&mut self, inst: &Inst) -> Result<Option<Val>> {
        if self.matrices.is_empty() {
            return Ok(None);
        }
        Ok(Some(match inst.op {
            Op::CooperativeMatrixLoadKHR => self.load_matrix(inst)?,
            Op::CooperativeMatrixMulAddKHR => self.multiply_matrices(inst)?,
            Op::CooperativeMatrixLengthKHR => {
                Val::Vector(self.b.uint(self.matrix_type(inst.arg(0))?.length()))
            }
            _ => return self.by_elements(inst),
        }))
    }

    fn multiply_matrices(&mut self, inst: &Inst) -> Result<Val> {
        let mut matrices = Vec::new();
        let mut srcs = Vec::new();
        for id in inst.first_args::<3>() {
            let (matrix, registers) = self.matrix_operand(id)?;
            matrices.push(matrix);
            let (low, high) = registers.split_at(registers.len().min(SOURCE_REGISTERS));
            for half in [low, high] {
                srcs.push(if half.is_empty() {
                    self.b.undef(Shape::WORD)
                } else {
                    self.b.vec(half)
                });
            }
        }
        let result = self.matrix_type(inst.ty)?;
        if !matrices.iter().map(|matrix| matrix.layout.role).eq(MatrixRole::ALL) {
            return Err(inst.error("a matrix product takes an A, a B and an accumulator"));
        }
        let matrix =
            self.describe_product(inst, [matrices[0], matrices[1], matrices[2], result])?;
        let indices = Indices { matrix, ..Indices::default() };
        let registers = result.layout.registers();
        let shape = Shape::new(registers, 32);
        let product = self.b.intrinsic(Intrinsic::CmatMuladdAmd, &srcs, indices, shape);
        Ok(Val::of_vectors((0..registers).map(|index| Src::component_of(product.value, index))))
    }

    /// The instruction for the types of A, B, C and the result.
    fn describe_product(
        &self,
        inst: &Inst,
        types: [CooperativeMatrix; 4],
    ) -> Result<MatrixProduct> {
        use CooperativeMatrixOperands as Operands;
        let [a, b, c, result] =
            types.map(|matrix| (matrix.element.base == BaseType::Float, matrix.element.bits));
        let is_consistent = a == b && c == result && types[2].layout == types[3].layout;
        let product_types = match (a, c) {
            ((true, 16), (true, 32)) if is_consistent => MatrixTypes::HalvesToFloats,
            ((true, 16), (true, 16)) if is_consistent => MatrixTypes::HalvesToHalves,
            ((false, 8), (false, 32)) if is_consistent => MatrixTypes::BytesToIntegers,
            _ => {
                let message = "the chip has no matrix product of these types";
                let help = "it multiplies 16-bit floats into 16- or 32-bit floats, and 8-bit \
                            integers into 32-bit integers";
                return Err(Diagnostic::chip_limit(message).with_help(help));
            }
        };
        let word = inst.args.get(3).copied().unwrap_or(0);
        let Some(operands) = Operands::from_bits(word) else {
            return Err(inst.error(format!("the matrix operands {word:#x} are not supported")));
        };
        let is_integer = product_types == MatrixTypes::BytesToIntegers;
        let has = |flag| is_integer && operands.contains(flag);
        let saturates = has(Operands::SATURATING_ACCUMULATION_KHR);
        if saturates && !has(Operands::MATRIX_RESULT_SIGNED_COMPONENTS_KHR) {
            return Err(Diagnostic::chip_limit("the chip can only saturate a signed accumulator"));
        }
        let unit = self.target.and_then(Chip::of).and_then(Chip::matrix_unit);
        Ok(MatrixProduct {
            unit: unit.ok_or_else(|| inst.unsupported())?,
            wave_size: types[0].layout.wave_size,
            types: product_types,
            a_is_signed: has(Operands::MATRIX_A_SIGNED_COMPONENTS_KHR),
            b_is_signed: has(Operands::MATRIX_B_SIGNED_COMPONENTS_KHR),
            saturates,
        })
    }
}
