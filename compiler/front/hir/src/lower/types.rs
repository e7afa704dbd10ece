//! SPIR-V types. In a buffer a type carries offsets and strides, and so is not the type of the
//! value that is loaded from it.

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, Dim, ImageFormat, Op, StorageClass, Word};

use super::Lowering;
use super::module::{Section, Target, ids, literal};
use crate::{
    Class, Image, ImageKind, Length, Member, Numeric, ReferenceId, Referent, Rules, Scalar, Struct,
    Type,
};

/// The values of `OpTypeImage`'s operand "Sampled".
const USED_WITH_SAMPLER: u32 = 1;
const USED_WITHOUT_SAMPLER: u32 = 2;

impl Lowering<'_> {
    /// The type of a value.
    pub(super) fn type_id(&mut self, ty: &Type) -> Word {
        self.stored_type_id(ty, None)
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.module.intern(Op::TypePointer, None, vec![class.into(), Operand::IdRef(pointee)])
    }

    /// The type in memory. `rules` are those of its buffer, if it is in one.
    pub(super) fn stored_type_id(&mut self, ty: &Type, rules: Option<Rules>) -> Word {
        let key = (ty.clone(), rules);
        if let Some(&id) = self.cache.types.get(&key) {
            return id;
        }
        let id = match ty {
            Type::Error | Type::Void => self.module.intern(Op::TypeVoid, None, Vec::new()),
            // A boolean has no size, so a buffer holds an integer in its place.
            Type::Numeric(numeric) if numeric.scalar == Scalar::Bool && rules.is_some() => {
                self.numeric_type(numeric.with_scalar(Scalar::Uint))
            }
            Type::Numeric(numeric) => self.numeric_type(*numeric),
            Type::Array(element, length) => self.array_type(element, *length, rules),
            Type::Struct(structure) => self.struct_type(structure, rules),
            Type::Image(image) => self.image_type(*image),
            Type::Sampler => self.module.intern(Op::TypeSampler, None, Vec::new()),
            Type::AccelerationStructure => self.ray_type(Op::TypeAccelerationStructureKHR),
            Type::RayQuery => self.ray_type(Op::TypeRayQueryKHR),
            Type::AtomicCounter => self.type_id(&Type::UINT),
            Type::Reference(id, _) => self.reference_type(*id),
            Type::CooperativeMatrix(matrix) => {
                if rules.is_some() {
                    self.refuse("a cooperative matrix cannot be in a buffer");
                }
                self.matrix_type(*matrix)
            }
        };
        self.cache.types.insert(key, id);
        id
    }

    fn numeric_type(&mut self, numeric: Numeric) -> Word {
        let ty = Type::from(numeric);
        let Some(count) = ty.part_count() else { return self.scalar_type(numeric.scalar) };
        let op = if numeric.is_matrix() { Op::TypeMatrix } else { Op::TypeVector };
        let part = self.type_id(&ty.part(0));
        self.module.intern(op, None, vec![Operand::IdRef(part), literal(count)])
    }

    fn scalar_type(&mut self, scalar: Scalar) -> Word {
        match scalar {
            Scalar::Bool | Scalar::Int | Scalar::Uint | Scalar::Float => {}
            Scalar::Int8 | Scalar::Uint8 => self.module.require(Capability::Int8),
            Scalar::Int16 | Scalar::Uint16 => self.module.require(Capability::Int16),
            Scalar::Int64 | Scalar::Uint64 => self.module.require(Capability::Int64),
            Scalar::Half => self.module.require(Capability::Float16),
            Scalar::Double => self.module.require(Capability::Float64),
        }
        let width = literal(scalar.bits());
        let (op, operands) = match scalar.class() {
            Class::Bool => (Op::TypeBool, Vec::new()),
            Class::Float => (Op::TypeFloat, vec![width]),
            class => {
                let is_signed = class == Class::Signed;
                (Op::TypeInt, vec![width, literal(is_signed.into())])
            }
        };
        self.module.intern(op, None, operands)
    }

    fn array_type(&mut self, element: &Type, length: Length, rules: Option<Rules>) -> Word {
        let element_id = self.stored_type_id(element, rules);
        let (op, operands) = match length {
            Length::Fixed(length) => (Op::TypeArray, ids(&[element_id, self.uint(length)])),
            Length::Specialised(_, size) => {
                (Op::TypeArray, ids(&[element_id, self.specialised_size(size)]))
            }
            Length::Unsized => (Op::TypeRuntimeArray, ids(&[element_id])),
        };
        match rules {
            // An array of blocks is an array of descriptors, which has no stride.
            Some(rules) if element.block().is_none() => {
                // It is not interned, since an array that is otherwise alike may have another one.
                let id = self.module.define(Section::Globals, op, None, operands);
                let stride = rules.element(element).stride() as u32;
                self.module.decorate_with(id, Decoration::ArrayStride, literal(stride));
                id
            }
            _ => self.module.intern(op, None, operands),
        }
    }

    fn struct_type(&mut self, structure: &Struct, rules: Option<Rules>) -> Word {
        let mut member_types = Vec::new();
        for member in &structure.members {
            let rules = rules.map(|rules| rules.for_member(member));
            member_types.push(self.stored_type_id(&member.ty, rules));
        }
        let id = self.module.define(Section::Globals, Op::TypeStruct, None, ids(&member_types));
        self.module.name(id, &structure.name);
        if structure.is_block {
            self.module.decorate(id, Decoration::Block);
        }
        let offsets = rules.map(|rules| rules.member_offsets(structure)).unwrap_or_default();
        for (index, member) in structure.members.iter().enumerate() {
            let target = Target { id, member: Some(index as u32) };
            self.module.name(target, &member.name);
            self.decorate_qualifiers(target, &member.qualifiers);
            if let Some(rules) = rules {
                self.lay_out_member(target, member, offsets[index], rules.for_member(member));
            }
        }
        id
    }

    fn lay_out_member(&mut self, target: Target, member: &Member, offset: u64, rules: Rules) {
        self.module.decorate_with(target, Decoration::Offset, literal(offset as u32));
        // How a matrix lies is said on the member that holds it, and not on its type.
        if let Some(matrix) = member.ty.without_arrays().numeric()
            && matrix.is_matrix()
        {
            let order = if rules.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
            self.module.decorate(target, order);
            let stride = rules.matrix_vector(matrix).stride() as u32;
            self.module.decorate_with(target, Decoration::MatrixStride, literal(stride));
        }
    }

    fn image_type(&mut self, image: Image) -> Word {
        if image.kind == ImageKind::Combined {
            let texture = self.type_id(&Type::Image(Image { kind: ImageKind::Texture, ..image }));
            return self.module.intern(Op::TypeSampledImage, None, ids(&[texture]));
        }
        let is_sampled = image.kind == ImageKind::Texture;
        if let Some(capability) = shape_capability(image, is_sampled) {
            self.module.require(capability);
        }
        if image.multisampled && image.arrayed && !is_sampled {
            self.module.require(Capability::ImageMSArray);
        }
        if image.texel.bits() == 64 {
            self.module.require(Capability::Int64ImageEXT);
        }
        if image.format != ImageFormat::Unknown {
            for capability in Operand::from(image.format).required_capabilities() {
                self.module.require(capability);
            }
        }
        let operands = vec![
            Operand::IdRef(self.type_id(&image.texel.into())),
            image.dim.into(),
            literal(image.shadow.into()),
            literal(image.arrayed.into()),
            literal(image.multisampled.into()),
            literal(if is_sampled { USED_WITH_SAMPLER } else { USED_WITHOUT_SAMPLER }),
            image.format.into(),
        ];
        self.module.intern(Op::TypeImage, None, operands)
    }

    fn reference_type(&mut self, id: ReferenceId) -> Word {
        if self.cache.references.is_empty() {
            self.declare_references();
        }
        self.cache.references[id]
    }

    /// Blocks may point to each other, so all the pointers are declared ahead. Then comes each
    /// block, with its pointer's definition.
    fn declare_references(&mut self) {
        self.module.require(Capability::PhysicalStorageBufferAddresses);
        let class = Operand::from(StorageClass::PhysicalStorageBuffer);
        for referent in self.program.references.values() {
            if let Some(ty) = referent.as_ref().and_then(Referent::bare_type) {
                let pointee = self.type_id(ty);
                let pointer = self.pointer_type(StorageClass::PhysicalStorageBuffer, pointee);
                self.cache.references.push(pointer);
                continue;
            }
            let pointer = self.module.new_id();
            let operands = vec![Operand::IdRef(pointer), class.clone()];
            self.module.push(Section::Globals, Op::TypeForwardPointer, None, None, operands);
            self.cache.references.push(pointer);
        }
        for (id, referent) in &self.program.references {
            let block = match referent {
                Some(referent) if referent.bare_type().is_some() => continue,
                Some(referent) => self.stored_type_id(&referent.ty(), Some(referent.rules())),
                None => self.module.define(Section::Globals, Op::TypeStruct, None, Vec::new()),
            };
            let pointer = self.cache.references[id];
            let operands = vec![class.clone(), Operand::IdRef(block)];
            self.module.push(Section::Globals, Op::TypePointer, None, Some(pointer), operands);
        }
    }
}

/// The capability that an image of this shape needs, if any.
fn shape_capability(image: Image, is_sampled: bool) -> Option<Capability> {
    use Capability::*;
    Some(match (image.dim, is_sampled) {
        (Dim::Dim1D, true) => Sampled1D,
        (Dim::Dim1D, false) => Image1D,
        (Dim::DimRect, true) => SampledRect,
        (Dim::DimRect, false) => ImageRect,
        (Dim::DimBuffer, true) => SampledBuffer,
        (Dim::DimBuffer, false) => ImageBuffer,
        (Dim::DimCube, true) if image.arrayed => SampledCubeArray,
        (Dim::DimCube, false) if image.arrayed => ImageCubeArray,
        (Dim::DimSubpassData, _) => InputAttachment,
        (_, false) if image.multisampled => StorageImageMultisample,
        _ => return None,
    })
}
