//! The commands that give a test its uniforms, textures and buffers.

use core_pipeline::{Binding, BufferRole, DescriptorKind, ImageDim, ImageType, ScalarKind};
use core_session::Session;
use nir::{Intrinsic, Mode, Op, Shader};
use run_data::Uniform;
use sim::Result;

use crate::build::{self, Lowered};
use crate::run::subject::Subject;

const STORAGE_BYTES: u32 = 4096;

/// What the optimised shaders still read. piglit refuses to set a uniform that the driver has dropped.
#[derive(Default)]
struct Reads {
    textures: Vec<u32>,
    /// The binding, the byte at which a load starts, and whether an index is added to that.
    uniforms: Vec<(u32, u32, bool)>,
}

impl Reads {
    fn of(shaders: &[Shader]) -> Self {
        let mut reads = Self::default();
        for func in shaders.iter().map(Shader::main) {
            func.for_each_instr(|_, instr| match instr.op {
                Op::Tex(tex) => reads.textures.push(tex.texture.binding),
                Op::Intrinsic(Intrinsic::LoadUbo, indices) => {
                    let offset = instr.srcs.last().and_then(|offset| func.constant(*offset));
                    let start = indices.base.wrapping_add(offset.unwrap_or(0) as u32);
                    reads.uniforms.push((indices.binding, start, offset.is_none()));
                }
                Op::Intrinsic(intrinsic, indices) if intrinsic.name().starts_with("image_") => {
                    reads.textures.push(indices.binding)
                }
                _ => {}
            });
        }
        reads
    }

    /// `name` is that of a member of the binding, or of an element of one.
    fn has_uniform(&self, binding: &Binding, name: &str) -> bool {
        let mut own = self.uniforms.iter().filter(|read| read.0 == binding.binding);
        own.any(|&(_, start, is_indexed)| {
            let member = binding.buffer.members.iter().filter(|member| member.offset <= start);
            member.max_by_key(|member| member.offset).is_some_and(|member| {
                let element = (start - member.offset).checked_div(member.array_stride).unwrap_or(0);
                let is_in_array =
                    name.strip_prefix(&member.name).is_some_and(|index| index.starts_with('['));
                name == sim::element_name(member, element) || (is_indexed && is_in_array)
            })
        })
    }
}

pub fn resources(subject: &Subject, lowered: &Lowered, uniforms: &[Uniform]) -> Result<String> {
    let declared =
        build::link(&subject.front, &mut Session::new(subject.target, &subject.options))?.shaders;
    let (reads, mut lines, mut units) = (Reads::of(&lowered.shaders), Vec::new(), 0..);
    for binding in &lowered.pipeline.layout.bindings {
        if binding.kind == DescriptorKind::UniformBuffer {
            let name_of =
                |uniform: &Uniform| piglit_name(binding, &uniform.name, &declared, &reads);
            lines.extend(
                uniforms
                    .iter()
                    .filter_map(|uniform| Some(set_uniform(&name_of(uniform)?, uniform))),
            );
        }
        for element in &binding.elements {
            let (name, point) = (&element.name, element.gl_binding);
            match (binding.kind, element.image.and_then(texture)) {
                _ if binding.role == BufferRole::AtomicCounters => {
                    lines.push(format!("atomic counter buffer {point} {}", STORAGE_BYTES / 4))
                }
                (DescriptorKind::StorageBuffer, _) => {
                    lines.push(format!("ssbo {point} {STORAGE_BYTES}"))
                }
                (kind, Some((pattern, size))) if reads.textures.contains(&binding.binding) => {
                    let unit = units.next().unwrap_or_default();
                    lines.push(format!(
                        "texture {pattern} {unit} {size}\nuniform int {name} {unit}"
                    ));
                    lines.extend(
                        (kind == DescriptorKind::StorageImage)
                            .then(|| format!("image texture {unit} GL_RGBA8")),
                    );
                }
                _ => {}
            }
        }
    }
    Ok(lines.into_iter().map(|line| line + "\n").collect())
}

/// The pattern and size of a texture, if piglit can make one of this type.
fn texture(image: ImageType) -> Option<(&'static str, &'static str)> {
    match (image.dim, image.arrayed, image.shadow) {
        _ if image.kind != ScalarKind::Float || image.multisampled => None,
        (ImageDim::D2, false, false) => Some(("rgbw", "(64, 64) GL_RGBA8")),
        (ImageDim::D2, true, false) => Some(("rgbw 2DArray", "(64, 64, 4)")),
        (ImageDim::D2, false, true) => Some(("shadow2D", "(64, 64)")),
        (ImageDim::D2, true, true) => Some(("shadow2DArray", "(64, 64, 4)")),
        _ => None,
    }
}

/// What OpenGL calls one of the preview's uniforms, if that is in this binding and can be set.
fn piglit_name(
    binding: &Binding,
    name: &str,
    declared: &[Shader],
    reads: &Reads,
) -> Option<String> {
    if binding.role != BufferRole::Block {
        return (!name.starts_with("gl_") && reads.has_uniform(binding, name))
            .then(|| name.to_owned());
    }
    let member = name.strip_prefix(&binding.name)?.strip_prefix('.')?;
    let mut blocks = declared.iter().flat_map(|shader| shader.variables.with_mode(Mode::Ubo));
    let has_instance_name =
        blocks.any(|(_, var)| var.binding == Some(binding.binding) && !var.name.is_empty());
    let is_read = reads.uniforms.iter().any(|read| read.0 == binding.binding);
    is_read.then(|| if has_instance_name { name } else { member }.to_owned())
}

pub fn type_name(kind: ScalarKind, columns: u8, rows: u8) -> String {
    let (scalar, prefix) = match kind {
        ScalarKind::Float => ("float", ""),
        ScalarKind::Int | ScalarKind::Bool => ("int", "i"),
        ScalarKind::Uint => ("uint", "u"),
    };
    match (columns, rows) {
        (1, 1) => scalar.to_owned(),
        (1, _) => format!("{prefix}vec{rows}"),
        _ if columns == rows => format!("mat{rows}"),
        _ => format!("mat{columns}x{rows}"),
    }
}

fn set_uniform(name: &str, Uniform { kind, columns, rows, values, .. }: &Uniform) -> String {
    let number = |&value: &f64| {
        if *kind == ScalarKind::Float { (value as f32).to_string() } else { value.to_string() }
    };
    let values: Vec<_> = values.iter().map(number).collect();
    format!("uniform {} {name} {}", type_name(*kind, *columns, *rows), values.join(" "))
}
