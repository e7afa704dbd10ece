//! What a SPIR-V module asks of its pipeline, in Vulkan's terms.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::path::Path;

use anyhow::{Context, Result, bail};
use ash::vk;
use spirq::ReflectConfig;
use spirq::spirv::{ExecutionMode, ExecutionModel};
use spirq::ty::{DescriptorType, ScalarType, Type};
use spirq::var::Variable;

/// How many elements an array of descriptors gets if the shader leaves that open.
const UNSIZED_ARRAY: u32 = 1024;

pub struct Module {
    pub words: Vec<u32>,
    pub entry_point: CString,
    pub stage: vk::ShaderStageFlags,
    /// The kind and the count, by set and binding.
    pub descriptors: BTreeMap<(u32, u32), (vk::DescriptorType, u32)>,
    /// By location.
    pub inputs: BTreeMap<u32, Vector>,
    pub outputs: BTreeMap<u32, Vector>,
    /// The primitives that a geometry shader takes.
    pub topology: Option<vk::PrimitiveTopology>,
}

/// What one location holds.
#[derive(Clone)]
pub struct Vector {
    pub scalar: ScalarType,
    pub components: u32,
}

impl Vector {
    /// The format with 32 bits for each component.
    pub fn format(&self) -> vk::Format {
        // Vulkan numbers these formats by their components, and then as uint, int and float.
        let kind = match self.scalar {
            ScalarType::Integer { is_signed: false, .. } => 0,
            ScalarType::Integer { is_signed: true, .. } => 1,
            _ => 2,
        };
        let first = vk::Format::R32_UINT.as_raw();
        vk::Format::from_raw(first + 3 * (self.components as i32 - 1) + kind)
    }
}

impl Module {
    pub fn read(path: &Path) -> Result<Self> {
        let words = ash::util::read_spv(&mut std::fs::File::open(path)?)?;
        let mut config = ReflectConfig::new();
        config.spv(&words[..]).ref_all_rscs(true).combine_img_samplers(true);
        let entry = config.reflect()?.into_iter().next().context("it has no entry point")?;
        let mut module = Self {
            words,
            entry_point: CString::new(entry.name)?,
            stage: stage_of(entry.exec_model)?,
            descriptors: BTreeMap::new(),
            inputs: BTreeMap::new(),
            outputs: BTreeMap::new(),
            topology: entry.exec_modes.iter().find_map(|mode| topology_of(mode.exec_mode)),
        };
        for variable in entry.vars {
            match variable {
                Variable::Input { location, ty, .. } => {
                    module.inputs.extend((location.loc()..).zip(vectors_of(&ty)));
                }
                Variable::Output { location, ty, .. } => {
                    module.outputs.extend((location.loc()..).zip(vectors_of(&ty)));
                }
                Variable::Descriptor { desc_bind, desc_ty, nbind, .. } => {
                    let count = if nbind == 0 { UNSIZED_ARRAY } else { nbind };
                    let place = (desc_bind.set(), desc_bind.bind());
                    module.descriptors.insert(place, (descriptor_of(&desc_ty), count));
                }
                Variable::PushConstant { .. } | Variable::SpecConstant { .. } => {}
            }
        }
        Ok(module)
    }
}

/// One for each location that the type takes.
fn vectors_of(ty: &Type) -> Vec<Vector> {
    match ty {
        Type::Scalar(scalar) => vec![Vector { scalar: scalar.clone(), components: 1 }],
        Type::Vector(vector) => {
            vec![Vector { scalar: vector.scalar_ty.clone(), components: vector.nscalar }]
        }
        Type::Matrix(matrix) => {
            let column = vectors_of(&Type::Vector(matrix.vector_ty.clone()));
            (0..matrix.nvector).flat_map(|_| column.clone()).collect()
        }
        Type::Array(array) => {
            let element = vectors_of(&array.element_ty);
            (0..array.nelement.unwrap_or(1)).flat_map(|_| element.clone()).collect()
        }
        _ => Vec::new(),
    }
}

fn stage_of(model: ExecutionModel) -> Result<vk::ShaderStageFlags> {
    use vk::ShaderStageFlags as Stage;
    Ok(match model {
        ExecutionModel::Vertex => Stage::VERTEX,
        ExecutionModel::TessellationControl => Stage::TESSELLATION_CONTROL,
        ExecutionModel::TessellationEvaluation => Stage::TESSELLATION_EVALUATION,
        ExecutionModel::Geometry => Stage::GEOMETRY,
        ExecutionModel::Fragment => Stage::FRAGMENT,
        ExecutionModel::GLCompute => Stage::COMPUTE,
        other => bail!("{other:?} shaders are not measured"),
    })
}

fn topology_of(mode: ExecutionMode) -> Option<vk::PrimitiveTopology> {
    use vk::PrimitiveTopology as Topology;
    match mode {
        ExecutionMode::InputPoints => Some(Topology::POINT_LIST),
        ExecutionMode::InputLines => Some(Topology::LINE_LIST),
        ExecutionMode::InputLinesAdjacency => Some(Topology::LINE_LIST_WITH_ADJACENCY),
        ExecutionMode::InputTrianglesAdjacency => Some(Topology::TRIANGLE_LIST_WITH_ADJACENCY),
        _ => None,
    }
}

fn descriptor_of(kind: &DescriptorType) -> vk::DescriptorType {
    use vk::DescriptorType as Vk;
    match kind {
        DescriptorType::Sampler() => Vk::SAMPLER,
        DescriptorType::CombinedImageSampler() => Vk::COMBINED_IMAGE_SAMPLER,
        DescriptorType::SampledImage() => Vk::SAMPLED_IMAGE,
        DescriptorType::StorageImage(_) => Vk::STORAGE_IMAGE,
        DescriptorType::UniformTexelBuffer() => Vk::UNIFORM_TEXEL_BUFFER,
        DescriptorType::StorageTexelBuffer(_) => Vk::STORAGE_TEXEL_BUFFER,
        DescriptorType::UniformBuffer() => Vk::UNIFORM_BUFFER,
        DescriptorType::StorageBuffer(_) => Vk::STORAGE_BUFFER,
        DescriptorType::InputAttachment(_) => Vk::INPUT_ATTACHMENT,
        DescriptorType::AccelStruct() => Vk::ACCELERATION_STRUCTURE_KHR,
    }
}
