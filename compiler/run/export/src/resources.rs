//! The commands that give a test its uniforms, textures and buffers.
//!
//! piglit refuses to set a uniform that the driver has dropped, so only what the optimised shaders
//! still read is set.

use std::collections::BTreeMap;

use compile::Linked;
use core_pipeline::{Binding, BufferRole, DescriptorKind, ImageDim, ImageType, ScalarKind};
use itertools::Itertools;
use nir::{Intrinsic, Mode, Op, Shader};
use run_data::Uniform;

use crate::type_names::type_name;

const STORAGE_BYTES: u32 = 4096;
const ATOMIC_COUNTERS: u32 = STORAGE_BYTES / 4;

/// The bindings of the uniform blocks that are declared as `uniform Block { .. } instance;`.
pub fn blocks_with_instance_names(linked: &[Shader]) -> Vec<u32> {
    let blocks = linked.iter().flat_map(|shader| shader.variables.with_mode(Mode::Ubo));
    blocks.filter(|(_, var)| !var.name.is_empty()).filter_map(|(_, var)| var.binding).collect()
}

/// `named_blocks` comes from [`blocks_with_instance_names`]. `stored` has the commands that fill
/// the user's buffers, by binding.
pub fn commands(
    lowered: &Linked,
    named_blocks: &[u32],
    uniforms: &[Uniform],
    stored: &BTreeMap<u32, String>,
) -> String {
    let reads = Reads::of(&lowered.shaders);
    let mut commands = String::new();
    let mut unit = 0;
    for binding in &lowered.pipeline.layout.bindings {
        if binding.kind == DescriptorKind::UniformBuffer {
            for uniform in uniforms {
                if let Some(name) = piglit_name(binding, &uniform.name, named_blocks, &reads) {
                    commands += &set_uniform(name, uniform);
                }
            }
        }
        if let Some(own) = stored.get(&binding.binding) {
            commands += own;
            continue;
        }
        for element in &binding.elements {
            let point = element.gl_binding;
            if binding.role == BufferRole::AtomicCounters {
                commands += &format!("atomic counter buffer {point} {ATOMIC_COUNTERS}\n");
            } else if binding.kind == DescriptorKind::StorageBuffer {
                commands += &format!("ssbo {point} {STORAGE_BYTES}\n");
            } else if let Some((pattern, size)) = element.image.and_then(texture)
                && reads.images.contains(&binding.binding)
            {
                commands += &format!("texture {pattern} {unit} {size}\n");
                commands += &format!("uniform int {} {unit}\n", element.name);
                if binding.kind == DescriptorKind::StorageImage {
                    commands += &format!("image texture {unit} GL_RGBA8\n");
                }
                unit += 1;
            }
        }
    }
    commands
}

/// What the shaders read.
#[derive(Default)]
struct Reads {
    /// The bindings of textures and storage images.
    images: Vec<u32>,
    loads: Vec<UniformLoad>,
}

struct UniformLoad {
    binding: u32,
    /// The byte at which it starts.
    start: u32,
    /// An offset that is not constant is added to that.
    is_indexed: bool,
}

impl Reads {
    fn of(shaders: &[Shader]) -> Self {
        let mut reads = Self::default();
        for func in shaders.iter().map(Shader::main) {
            func.for_each_instr(|_, instr| match instr.op {
                Op::Tex(tex) => reads.images.push(tex.texture.binding),
                Op::Intrinsic(Intrinsic::LoadUbo, indices) => {
                    let offset = instr.srcs.last().and_then(|offset| func.constant(*offset));
                    reads.loads.push(UniformLoad {
                        binding: indices.binding,
                        start: indices.base.wrapping_add(offset.unwrap_or(0) as u32),
                        is_indexed: offset.is_none(),
                    });
                }
                Op::Intrinsic(intrinsic, indices) if intrinsic.name().starts_with("image_") => {
                    reads.images.push(indices.binding);
                }
                _ => {}
            });
        }
        reads
    }
}

impl UniformLoad {
    /// `name` is that of a member of the load's binding, or of an element of one.
    fn may_read(&self, binding: &Binding, name: &str) -> bool {
        let earlier = binding.buffer.members.iter().filter(|member| member.offset <= self.start);
        let Some(member) = earlier.max_by_key(|member| member.offset) else { return false };
        // A member that is no array has a stride of 0.
        let element = (self.start - member.offset).checked_div(member.array_stride).unwrap_or(0);
        let is_in_array = name.strip_prefix(&member.name).is_some_and(|it| it.starts_with('['));
        name == sim::element_name(member, element) || (self.is_indexed && is_in_array)
    }
}

/// The pattern and size of a texture, if piglit can make one of this type.
fn texture(image: ImageType) -> Option<(&'static str, &'static str)> {
    if image.dim != ImageDim::D2 || image.kind != ScalarKind::Float || image.multisampled {
        return None;
    }
    Some(match (image.arrayed, image.shadow) {
        (false, false) => ("rgbw", "(64, 64) GL_RGBA8"),
        (true, false) => ("rgbw 2DArray", "(64, 64, 4)"),
        (false, true) => ("shadow2D", "(64, 64)"),
        (true, true) => ("shadow2DArray", "(64, 64, 4)"),
    })
}

/// What OpenGL calls one of the preview's uniforms, if that is in this binding and can be set.
fn piglit_name<'a>(
    binding: &Binding,
    name: &'a str,
    named_blocks: &[u32],
    reads: &Reads,
) -> Option<&'a str> {
    let mut loads = reads.loads.iter().filter(|load| load.binding == binding.binding);
    if binding.role != BufferRole::Block {
        // A `gl_` uniform is OpenGL's own state.
        let is_settable = !name.starts_with("gl_") && loads.any(|it| it.may_read(binding, name));
        return is_settable.then_some(name);
    }
    // A block is kept or dropped as a whole.
    loads.next()?;
    let member = name.strip_prefix(&binding.name)?.strip_prefix('.')?;
    // OpenGL puts the block's name before the member's only if the block has an instance name.
    Some(if named_blocks.contains(&binding.binding) { name } else { member })
}

fn set_uniform(name: &str, uniform: &Uniform) -> String {
    let is_wide = uniform.bit_size == 64;
    let number = |&value: &f64| match uniform.kind {
        // As an `f64` it would be printed with many more digits.
        ScalarKind::Float if !is_wide => (value as f32).to_string(),
        _ => value.to_string(),
    };
    let ty = type_name(uniform.kind, is_wide, uniform.columns, uniform.rows);
    format!("uniform {ty} {name} {}\n", uniform.values.iter().map(number).join(" "))
}
