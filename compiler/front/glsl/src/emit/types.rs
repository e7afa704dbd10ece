//! SPIR-V types. In a buffer, a type carries offsets and strides, and so is not the type of the value loaded from it.

use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, Dim, ImageFormat, Op, StorageClass, Word};

use super::Emitter;
use super::module::{Section, Target, ids, literal};
use crate::memory_layout::Rules;
use crate::scalar::{Class, Scalar};
use crate::types::{Image, ImageKind, Length, Numeric, Struct, Type};

impl Emitter<'_> {
    pub(super) fn type_id(&mut self, ty: &Type) -> Word {
        self.stored_type_id(ty, None)
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.module.intern(Op::TypePointer, None, vec![class.into(), Operand::IdRef(pointee)])
    }

    pub(super) fn stored_type_id(&mut self, ty: &Type, rules: Option<Rules>) -> Word {
        let key = (ty.clone(), rules);
        if let Some(&id) = self.cache.types.get(&key) {
            return id;
        }
        let id = match ty {
            Type::Error | Type::Void => self.module.intern(Op::TypeVoid, None, Vec::new()),
            // A boolean has no size, so a buffer holds an integer in its place.
            Type::Numeric(it) if it.scalar == Scalar::Bool && rules.is_some() => {
                self.numeric_type(it.with_scalar(Scalar::Uint))
            }
            Type::Numeric(numeric) => self.numeric_type(*numeric),
            Type::Array(element, length) => self.array_type(element, *length, rules),
            Type::Struct(structure) => self.struct_type(structure, rules),
            Type::Image(image) => self.image_type(*image),
            Type::Sampler => self.module.intern(Op::TypeSampler, None, Vec::new()),
            Type::AtomicCounter => self.type_id(&Type::UINT),
            Type::Reference(index, _) => self.reference_type(*index),
        };
        self.cache.types.insert(key, id);
        id
    }

    fn numeric_type(&mut self, numeric: Numeric) -> Word {
        if !numeric.is_scalar() {
            let (op, count) = if numeric.is_matrix() {
                (Op::TypeMatrix, numeric.columns)
            } else {
                (Op::TypeVector, numeric.rows)
            };
            let part = self.type_id(&Type::from(numeric).part(0));
            return self.module.intern(op, None, vec![Operand::IdRef(part), literal(count.into())]);
        }
        let (class, bits) = (numeric.scalar.class(), numeric.scalar.bits());
        match (class, bits) {
            (_, 32) => {}
            (Class::Float, 16) => self.module.require(Capability::Float16),
            (Class::Float, _) => self.module.require(Capability::Float64),
            (_, 8) => self.module.require(Capability::Int8),
            (_, 16) => self.module.require(Capability::Int16),
            _ => self.module.require(Capability::Int64),
        }
        match class {
            Class::Bool => self.module.intern(Op::TypeBool, None, Vec::new()),
            Class::Float => self.module.intern(Op::TypeFloat, None, vec![literal(bits)]),
            _ => self.module.intern(
                Op::TypeInt,
                None,
                vec![literal(bits), literal((class == Class::Signed).into())],
            ),
        }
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
        // An array of blocks is an array of descriptors, which has no stride.
        let Some(rules) = rules.filter(|_| element.block().is_none()) else {
            return self.module.intern(op, None, operands);
        };
        let id = self.module.define(Section::Globals, op, None, operands);
        self.module.decorate(
            id.into(),
            Decoration::ArrayStride,
            Some(literal(rules.element(element).stride() as u32)),
        );
        id
    }

    fn struct_type(&mut self, structure: &Struct, rules: Option<Rules>) -> Word {
        let members: Vec<Word> = structure
            .members
            .iter()
            .map(|it| self.stored_type_id(&it.ty, rules.map(|rules| rules.for_member(it))))
            .collect();
        let id = self.module.define(Section::Globals, Op::TypeStruct, None, ids(&members));
        self.module.name(id.into(), &structure.name);
        if structure.is_block {
            self.module.decorate(id.into(), Decoration::Block, None);
        }
        let offsets = rules.map(|rules| rules.place_members(structure).0).unwrap_or_default();
        for (index, member) in structure.members.iter().enumerate() {
            let target = Target { id, member: Some(index as u32) };
            self.module.name(target, &member.name);
            self.decorate_qualifiers(target, &member.qualifiers);
            let Some(rules) = rules.map(|rules| rules.for_member(member)) else { continue };
            self.module.decorate(target, Decoration::Offset, Some(literal(offsets[index] as u32)));
            if let Some(matrix) =
                member.ty.without_arrays().numeric().filter(|numeric| numeric.is_matrix())
            {
                self.module.decorate(
                    target,
                    if rules.row_major { Decoration::RowMajor } else { Decoration::ColMajor },
                    None,
                );
                self.module.decorate(
                    target,
                    Decoration::MatrixStride,
                    Some(literal(rules.matrix_vector(matrix).0.stride() as u32)),
                );
            }
        }
        id
    }

    fn image_type(&mut self, image: Image) -> Word {
        if image.kind == ImageKind::Combined {
            let texture = self.type_id(&Type::Image(Image { kind: ImageKind::Texture, ..image }));
            return self.module.intern(Op::TypeSampledImage, None, ids(&[texture]));
        }
        let is_sampled = image.kind == ImageKind::Texture;
        let choose = |sampled, storage| Some(if is_sampled { sampled } else { storage });
        let capability = match image.dim {
            Dim::Dim1D => choose(Capability::Sampled1D, Capability::Image1D),
            Dim::DimRect => choose(Capability::SampledRect, Capability::ImageRect),
            Dim::DimBuffer => choose(Capability::SampledBuffer, Capability::ImageBuffer),
            Dim::DimCube if image.arrayed => {
                choose(Capability::SampledCubeArray, Capability::ImageCubeArray)
            }
            Dim::DimSubpassData => Some(Capability::InputAttachment),
            _ => (image.multisampled && !is_sampled).then_some(Capability::StorageImageMultisample),
        };
        let layered = (image.multisampled && image.arrayed && !is_sampled)
            .then_some(Capability::ImageMSArray);
        let format = Operand::from(image.format)
            .required_capabilities()
            .into_iter()
            .filter(|_| image.format != ImageFormat::Unknown);
        capability
            .into_iter()
            .chain(layered)
            .chain(format)
            .for_each(|capability| self.module.require(capability));
        let flags = [
            image.shadow.into(),
            image.arrayed.into(),
            image.multisampled.into(),
            if is_sampled { 1 } else { 2 },
        ];
        let mut operands =
            vec![Operand::IdRef(self.type_id(&image.texel.into())), image.dim.into()];
        operands.extend(flags.map(literal).into_iter().chain([image.format.into()]));
        self.module.intern(Op::TypeImage, None, operands)
    }

    /// Blocks may point to each other, so all pointers are declared ahead, then all blocks, then the pointers proper.
    fn reference_type(&mut self, index: usize) -> Word {
        if self.cache.references.is_empty() {
            self.module.require(Capability::PhysicalStorageBufferAddresses);
            for index in 0..self.program.references.len() {
                let id = self.module.id();
                self.module.push(
                    Section::Globals,
                    Op::TypeForwardPointer,
                    None,
                    None,
                    vec![Operand::IdRef(id), StorageClass::PhysicalStorageBuffer.into()],
                );
                self.cache.references.insert(index, id);
            }
            for (index, referent) in self.program.references.iter().enumerate() {
                let block = match referent {
                    Some(it) => self.stored_type_id(
                        &Type::Struct(it.block.clone()),
                        Some(Rules::of_block(&it.qualifiers.layout)),
                    ),
                    None => self.module.define(Section::Globals, Op::TypeStruct, None, Vec::new()),
                };
                let operands =
                    vec![StorageClass::PhysicalStorageBuffer.into(), Operand::IdRef(block)];
                self.module.push(
                    Section::Globals,
                    Op::TypePointer,
                    None,
                    Some(self.cache.references[&index]),
                    operands,
                );
            }
        }
        self.cache.references[&index]
    }
}
