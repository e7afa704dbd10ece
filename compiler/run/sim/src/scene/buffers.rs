//! Makes a scene's buffers and push constants.

use core_pipeline::{
    Binding, BufferLayout, BufferRole, DescriptorKind, Member, Pipeline, ScalarKind,
};
use core_source::Diagnostic;
use run_data::{Inputs, Uniform};

use super::{is_buffer, repeated, values};
use crate::{Descriptor, Resources, Result, reflection};

const MAX_BYTES: u64 = 64 << 20;
/// The elements of an array of buffers take turns among this many.
const DISTINCT_BUFFERS: u32 = 4;
/// Enough for an element for each invocation of a few large workgroups.
const UNSIZED_LENGTH: u32 = 4096;
const POINTEE_WORDS: u32 = 16384;
const MAX_LISTED_UNIFORMS: usize = 1024;
/// So that one long array leaves room for the uniforms after it.
const MAX_LISTED_ELEMENTS: u32 = 256;

/// The uniforms that the user can edit.
#[derive(Default)]
pub struct Uniforms {
    pub listed: Vec<Uniform>,
    pub unlisted: usize,
}

struct Buffers {
    uniforms: Uniforms,
    /// The device address that 64-bit members get, since most are pointers.
    pointee: u64,
}

fn is_address(member: &Member) -> bool {
    member.kind == ScalarKind::Uint && member.bit_size == 64
}

fn length(member: &Member) -> u32 {
    member.array_length.map_or(1, |length| if length == 0 { UNSIZED_LENGTH } else { length })
}

fn size(layout: &BufferLayout) -> u64 {
    let unsized_members = layout.members.iter().filter(|member| member.array_length == Some(0));
    let end = |member: &Member| {
        u64::from(member.offset) + u64::from(UNSIZED_LENGTH) * u64::from(member.array_stride)
    };
    unsized_members.map(end).min().unwrap_or(u64::from(layout.size).next_multiple_of(16))
}

/// Binds all buffers.
pub fn bind(pipeline: &Pipeline, inputs: &Inputs, resources: &mut Resources) -> Result<Uniforms> {
    let bindings = || pipeline.layout.bindings.iter().filter(|binding| is_buffer(binding.kind));
    let bytes = bindings()
        .map(|binding| size(&binding.buffer) * u64::from(binding.count.min(DISTINCT_BUFFERS)));
    if bytes.sum::<u64>() + u64::from(pipeline.layout.push_constants.size) > MAX_BYTES {
        return Err(Diagnostic::error(format!(
            "a preview's buffers may hold at most {MAX_BYTES} bytes"
        )));
    }
    // Identity matrices, which make sense as most other things too.
    let pointee =
        (0..POINTEE_WORDS).flat_map(|word| f32::from(word % 16 % 5 == 0).to_le_bytes()).collect();
    let mut buffers = Buffers {
        uniforms: Uniforms::default(),
        pointee: Resources::address_of(resources.add_buffer(pointee)),
    };
    resources.push_constants = buffers.uniform_block(&pipeline.layout.push_constants, "", inputs);
    bindings().for_each(|binding| buffers.bind(binding, inputs, resources));
    Ok(buffers.uniforms)
}

impl Buffers {
    fn bind(&mut self, binding: &Binding, inputs: &Inputs, resources: &mut Resources) {
        let bytes = if binding.kind == DescriptorKind::UniformBuffer {
            let prefix = if binding.role == BufferRole::Block {
                format!("{}.", binding.name)
            } else {
                String::new()
            };
            self.uniform_block(&binding.buffer, &prefix, inputs)
        } else {
            self.storage_block(&binding.buffer)
        };
        let copy =
            |_| Descriptor { buffer: resources.add_buffer(bytes.clone()), ..Descriptor::default() };
        let distinct: Vec<_> = (0..binding.count.clamp(1, DISTINCT_BUFFERS)).map(copy).collect();
        resources
            .descriptors
            .insert((binding.set, binding.binding), repeated(&distinct, binding.count));
    }

    /// The user's value comes first, then the time for a clock, then the shader's initialiser, then a guess.
    fn uniform_block(&mut self, layout: &BufferLayout, prefix: &str, inputs: &Inputs) -> Vec<u8> {
        let mut bytes = layout.initial.clone();
        bytes.resize(size(layout) as usize, 0);
        for member in &layout.members {
            for element in 0..length(member) {
                if is_address(member) {
                    reflection::write_bits(&mut bytes, member, element, [self.pointee; 4]);
                    continue;
                }
                let name = format!("{prefix}{}", reflection::element_name(member, element));
                if !member.has_initializer || values::is_clock(member) {
                    reflection::write(
                        &mut bytes,
                        member,
                        element,
                        values::guess(member, element, inputs),
                    );
                }
                let typed = inputs.uniforms.get(&name).into_iter().flatten().copied();
                reflection::write(&mut bytes, member, element, typed);
                self.uniforms.add(name, member, element, &bytes);
            }
        }
        bytes
    }

    fn storage_block(&self, layout: &BufferLayout) -> Vec<u8> {
        let mut bytes = vec![0; size(layout) as usize];
        for member in &layout.members {
            for element in 0..length(member) {
                if is_address(member) {
                    reflection::write_bits(&mut bytes, member, element, [self.pointee; 4]);
                } else {
                    reflection::write(
                        &mut bytes,
                        member,
                        element,
                        values::sample_data(member, element),
                    );
                }
            }
        }
        bytes
    }
}

impl Uniforms {
    fn add(&mut self, name: String, member: &Member, element: u32, buffer: &[u8]) {
        if element >= MAX_LISTED_ELEMENTS || self.listed.len() >= MAX_LISTED_UNIFORMS {
            self.unlisted += 1;
            return;
        }
        let Member { kind, bit_size, columns, rows, .. } = *member;
        let values = reflection::read(buffer, member, element);
        let is_clock = values::is_clock(member);
        self.listed.push(Uniform {
            name,
            element,
            is_clock,
            kind,
            bit_size,
            columns,
            rows,
            values,
        });
    }
}
