//! SPIR-V's types as NIR's.
//!
//! A type names its parts by id, so a few words can declare a huge one. Each is measured as it is
//! declared, and what passes the limits here is safe to walk recursively.

use core_source::Diagnostic;
use nir::{
    Access, BaseType, Dim, Field, ImageType, ImageUse, MatrixLayout, ScalarType, Shape, Type,
};
use rspirv::spirv::{self, Decoration, Op, StorageClass};

use super::Translator;
use super::ray_query::as_descriptors;
use crate::Result;
use crate::module::{Id, Inst};

pub const MAX_DEPTH: u32 = 64;
/// Walking a type visits each nested member once, whatever the lengths of its arrays.
const MAX_MEMBERS: u32 = 1 << 16;
/// The most scalars that one load, store or constant may have.
const MAX_VALUE_SCALARS: u32 = 1 << 18;
/// The most scalars in any type, which keeps byte offsets within 32 bits.
const MAX_SCALARS: u32 = 1 << 27;

/// The flags that forbid something. The others are promises, which it is safe to forget.
pub const DEMANDS: Access = Access::COHERENT.union(Access::VOLATILE).union(Access::ALIASED);

/// The type of a pointer into a buffer.
const ADDRESS: ScalarType = ScalarType::new(BaseType::Uint, 64);

/// A type with its measurements.
#[derive(Clone)]
pub struct Declared {
    ty: Type,
    depth: u32,
    members: u32,
    scalars: u32,
    /// What any member, however deep, demands of an access that covers it.
    member_demands: Access,
}

impl Translator<'_, '_> {
    pub(super) fn declare_type(&mut self, inst: &Inst) -> Result<()> {
        let id = if inst.op == Op::TypeForwardPointer { inst.arg(0) } else { inst.result };
        if inst.op == Op::TypeCooperativeMatrixKHR {
            self.declare_matrix_type(inst)?;
        }
        let Some(ty) = self.convert_type(inst)? else { return Ok(()) };
        let children = match inst.op {
            Op::TypeStruct => inst.args,
            Op::TypeArray | Op::TypeRuntimeArray => &inst.args[..1],
            _ => &[],
        };
        let mut depth = 1;
        let mut members = 1u32;
        let mut scalars = if children.is_empty() { ty.scalar_count().max(1) } else { 0 };
        let mut member_demands = Access::empty();
        for (child, index) in children.iter().zip(0..) {
            let child = self.declared(*child)?;
            member_demands |= child.member_demands | (self.access((id, Some(index))) & DEMANDS);
            depth = depth.max(child.depth + 1);
            members = members.saturating_add(child.members);
            scalars = scalars.saturating_add(child.scalars);
        }
        if let Type::Array(array) = &ty {
            scalars = scalars.saturating_mul(array.length.max(1));
        }
        if depth > MAX_DEPTH || members > MAX_MEMBERS || scalars > MAX_SCALARS {
            return Err(inst.error(format!(
                "a type is over the limit of {MAX_DEPTH} levels, {MAX_MEMBERS} members or \
                 {MAX_SCALARS} numbers"
            )));
        }
        self.types.insert(id, Declared { ty, depth, members, scalars, member_demands });
        Ok(())
    }

    /// A length that is worked out from specialisation constants may come to 0 with their defaults,
    /// which the application never uses. Drivers let that pass.
    pub(super) fn empty_array_warning(&self) -> Option<Diagnostic> {
        let declarations = self.types.keys().filter_map(|&id| self.module.definition(id).ok());
        let is_empty =
            |ty: &Inst| ty.op == Op::TypeArray && self.integer(ty.arg(1)).ok() == Some(0);
        let first = declarations.filter(is_empty).min_by_key(|ty| ty.result)?;
        let message =
            "with these specialisation constants an array has no elements, so it gets one";
        let mut warning = Diagnostic::warning(message).at(first.span);
        warning.help = Some("set the constants as the application does".to_owned());
        Some(warning)
    }

    /// The error for a length of 0. It names the constant, which the user may have specialised.
    fn empty_array(&self, length: Id) -> Result<Diagnostic> {
        let name = self.module.name((length, None));
        let cause = if name.is_empty() { String::new() } else { format!(", as `{name}` is 0") };
        Ok(self.module.definition(length)?.error(format!("an array has no elements{cause}")))
    }

    /// `None` for types that no value has.
    fn convert_type(&self, inst: &Inst) -> Result<Option<Type>> {
        let scalar = |base, sizes: &[u32]| match inst.arg(0) {
            bits if sizes.contains(&bits) => Ok(Type::scalar(ScalarType::new(base, bits as u8))),
            bits => Err(inst.error(format!("{} of {bits} bits is not supported", inst.name()))),
        };
        let count = || match inst.arg(1) {
            count @ 2..=4 => Ok(count as u8),
            count => Err(inst.error(format!("{} of size {count} is not supported", inst.name()))),
        };
        let stride = self.module.decoration((inst.result, None), Decoration::ArrayStride);
        let is_address = |class| class == StorageClass::PhysicalStorageBuffer as u32;
        Ok(Some(match inst.op {
            Op::TypeVoid | Op::TypeFunction => return Ok(None),
            Op::TypePointer if is_address(inst.arg(0)) => Type::scalar(ADDRESS),
            Op::TypeForwardPointer if is_address(inst.arg(1)) => Type::scalar(ADDRESS),
            Op::TypePointer => return Ok(self.variable_pointers.value_type(inst.arg(0))),
            Op::TypeForwardPointer => return Ok(None),
            Op::TypeBool => Type::scalar(ScalarType::BOOL),
            Op::TypeInt if inst.arg(1) == 0 => scalar(BaseType::Uint, &[8, 16, 32, 64])?,
            Op::TypeInt => scalar(BaseType::Int, &[8, 16, 32, 64])?,
            Op::TypeFloat => scalar(BaseType::Float, &[16, 32, 64])?,
            Op::TypeVector => Type::Vector(self.vector_type(inst.arg(0))?.0, count()?),
            Op::TypeMatrix => {
                let (scalar, rows) = self.vector_type(inst.arg(0))?;
                Type::Matrix { scalar, columns: count()?, rows, layout: None }
            }
            Op::TypeArray => match self.integer(inst.arg(1))? {
                0 if self.module.definition(inst.arg(1))?.op != Op::SpecConstantOp => {
                    return Err(self.empty_array(inst.arg(1))?);
                }
                length => Type::array(self.ty(inst.arg(0))?, length.max(1), stride),
            },
            Op::TypeRuntimeArray => Type::array(self.ty(inst.arg(0))?, 0, stride),
            Op::TypeStruct => self.struct_type(inst)?,
            Op::TypeImage => Type::Image(self.image_type(inst)?),
            Op::TypeSampler => Type::Sampler,
            Op::TypeAccelerationStructureKHR => Type::scalar(ADDRESS),
            Op::TypeRayQueryKHR => Type::RayQuery,
            Op::TypeCooperativeMatrixKHR => self.matrix_type(inst.result)?.registers_type(),
            Op::TypeSampledImage => match self.ty(inst.arg(0))? {
                Type::Image(image) => Type::Image(ImageType { usage: ImageUse::Combined, ..image }),
                _ => return Err(inst.error("OpTypeSampledImage needs an image type")),
            },
            _ => return Err(inst.unsupported()),
        }))
    }

    fn struct_type(&self, inst: &Inst) -> Result<Type> {
        let mut fields = Vec::with_capacity(inst.args.len());
        for (&member_type, index) in inst.args.iter().zip(0..) {
            let subject = (inst.result, Some(index));
            let decoration = |decoration| self.module.decoration(subject, decoration);
            let mut ty = self.ty(member_type)?;
            if let Some(stride) = decoration(Decoration::MatrixStride) {
                let row_major = decoration(Decoration::RowMajor).is_some();
                ty = with_layout(&ty, MatrixLayout { stride, row_major });
            }
            let mut name = self.module.name(subject);
            if name.is_empty() {
                name = format!("field{index}");
            }
            fields.push(Field { name, ty, offset: decoration(Decoration::Offset) });
        }
        Ok(Type::structure(self.module.name((inst.result, None)), fields))
    }

    fn image_type(&self, inst: &Inst) -> Result<ImageType> {
        let [texel_type, dim, depth, arrayed, multisampled, sampled] = inst.first_args();
        let dim = match (spirv::Dim::from_u32(dim), multisampled != 0) {
            (Some(spirv::Dim::Dim1D), false) => Dim::D1,
            (Some(spirv::Dim::Dim2D), false) => Dim::D2,
            (Some(spirv::Dim::Dim2D), true) => Dim::Ms,
            (Some(spirv::Dim::Dim3D), false) => Dim::D3,
            (Some(spirv::Dim::DimCube), false) => Dim::Cube,
            (Some(spirv::Dim::DimRect), false) => Dim::Rect,
            (Some(spirv::Dim::DimBuffer), false) => Dim::Buffer,
            (Some(spirv::Dim::DimSubpassData), false) => Dim::Subpass,
            (Some(spirv::Dim::DimSubpassData), true) => Dim::SubpassMs,
            _ => return Err(inst.error("this dimensionality of image is not supported")),
        };
        // `sampled` is 2 for an image that is used without a sampler, and `depth` is 2 for
        // "unknown".
        let usage = if sampled == 2 { ImageUse::Storage } else { ImageUse::Sampled };
        let (texel, _) = self.vector_type(texel_type)?;
        Ok(ImageType { usage, dim, arrayed: arrayed != 0, shadow: depth == 1, texel: texel.base })
    }

    fn declared(&self, id: Id) -> Result<&Declared> {
        self.types.get(&id).ok_or_else(|| match self.module.definition(id) {
            Ok(inst) if inst.op == Op::TypePointer => {
                Diagnostic::error("only a pointer into a buffer or shared memory can be a value")
            }
            _ => Diagnostic::error(format!("%{id} is not the type of a value")),
        })
    }

    pub(super) fn ty(&self, id: Id) -> Result<Type> {
        Ok(self.declared(id)?.ty.clone())
    }

    pub(super) fn member_demands(&self, id: Id) -> Result<Access> {
        Ok(self.declared(id)?.member_demands)
    }

    /// A type that is small enough to be handled number by number.
    pub(super) fn value_type(&self, id: Id) -> Result<Type> {
        let declared = self.declared(id)?;
        if declared.scalars > MAX_VALUE_SCALARS {
            return Err(Diagnostic::error(format!(
                "one value is over the limit of {MAX_VALUE_SCALARS} numbers"
            )));
        }
        Ok(declared.ty.clone())
    }

    pub(super) fn vector_type(&self, id: Id) -> Result<(ScalarType, u8)> {
        match self.declared(id)?.ty {
            Type::Vector(scalar, components) => Ok((scalar, components)),
            _ => Err(Diagnostic::error(format!("%{id} is not a scalar or vector type"))),
        }
    }

    /// The type of the components of a value.
    pub(super) fn scalar_type_of(&self, value: Id) -> Result<ScalarType> {
        let (scalar, _) = self.vector_type(self.module.type_of(value)?)?;
        Ok(scalar)
    }

    pub(super) fn shape(&self, id: Id) -> Result<Shape> {
        self.vector_type(id).map(|(scalar, components)| Shape::new(components, scalar.bits))
    }

    /// The id of the type that a pointer points at.
    pub(super) fn pointee_of(&self, pointer: Id) -> Result<Id> {
        self.pointee(self.module.type_of(pointer)?)
    }

    /// The type of the variable, or the part of one, that a pointer type points at.
    pub(super) fn variable_type(&self, pointer_type: Id) -> Result<Type> {
        let pointee = self.pointee(pointer_type)?;
        let ty = self.ty(pointee)?;
        let class = self.module.definition(pointer_type)?.arg(0);
        let is_structure = self.innermost(pointee)?.op == Op::TypeAccelerationStructureKHR;
        let is_descriptor = is_structure && class == StorageClass::UniformConstant as u32;
        Ok(if is_descriptor { as_descriptors(&ty) } else { ty })
    }

    /// The id of the type that a pointer type points at.
    pub(super) fn pointee(&self, pointer_type: Id) -> Result<Id> {
        match self.module.definition(pointer_type)? {
            inst if inst.op == Op::TypePointer => Ok(inst.arg(1)),
            _ => Err(Diagnostic::error(format!("%{pointer_type} is not a pointer type"))),
        }
    }
}

/// SPIR-V decorates the member that holds a matrix; NIR keeps the layout in the matrix type.
fn with_layout(ty: &Type, layout: MatrixLayout) -> Type {
    match *ty {
        Type::Matrix { scalar, columns, rows, .. } => {
            Type::Matrix { scalar, columns, rows, layout: Some(layout) }
        }
        Type::Array(ref array) => {
            Type::array(with_layout(&array.element, layout), array.length, array.stride)
        }
        _ => ty.clone(),
    }
}

pub fn child_of(ty: &Type, index: u32) -> Result<Type> {
    ty.child(index)
        .ok_or_else(|| Diagnostic::error(format!("index {index} selects nothing in this type")))
}
