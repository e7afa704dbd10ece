//! Makes a scene's buffers and push constants.

use core_pipeline::{
    Binding, BufferLayout, BufferRole, DescriptorKind, Member, Pipeline, ScalarKind,
};
use core_source::Diagnostic;
use run_data::{Inputs, Uniform};

use super::{bind_in_turn, is_buffer, values};
use crate::{Descriptor, Resources, Result, reflection};

const MAX_BYTES: u64 = 64 << 20;
/// The elements of an array of buffers take turns among this many.
const DISTINCT_BUFFERS: u32 = 4;
/// Enough for an element for each invocation of a few large workgroups.
const UNSIZED_LENGTH: u32 = 4096;
/// The size of the buffer that device addresses point at.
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

/// How many elements a member gets. An array without a size is declared with a length of 0.
fn length(member: &Member) -> u32 {
    match member.array_length {
        None => 1,
        Some(0) => UNSIZED_LENGTH,
        Some(length) => length,
    }
}

/// In bytes. An unsized array of structures is several members, of which the first gives the end.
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
    let is_on_diagonal = |word: u32| (word % 16).is_multiple_of(5);
    let floats = (0..POINTEE_WORDS).map(|word| f32::from(is_on_diagonal(word)));
    let pointee = resources.add_buffer(floats.flat_map(f32::to_le_bytes).collect());

    let mut buffers =
        Buffers { uniforms: Uniforms::default(), pointee: Resources::address_of(pointee) };
    resources.push_constants = buffers.uniform_block(&pipeline.layout.push_constants, "", inputs);
    for binding in bindings() {
        buffers.bind(binding, inputs, resources);
    }
    Ok(buffers.uniforms)
}

impl Buffers {
    fn bind(&mut self, binding: &Binding, inputs: &Inputs, resources: &mut Resources) {
        let layout = &binding.buffer;
        let bytes = match (binding.kind, binding.role) {
            (DescriptorKind::UniformBuffer, BufferRole::Block) => {
                self.uniform_block(layout, &format!("{}.", binding.name), inputs)
            }
            (DescriptorKind::UniformBuffer, _) => self.uniform_block(layout, "", inputs),
            _ => self.storage_block(layout),
        };
        let copy =
            |_| Descriptor { buffer: resources.add_buffer(bytes.clone()), ..Descriptor::default() };
        let distinct: Vec<_> = (0..binding.count.clamp(1, DISTINCT_BUFFERS)).map(copy).collect();
        bind_in_turn(binding, &distinct, resources);
    }

    /// The user's value comes first, then the time for a clock, then the shader's initialiser, then
    /// a guess.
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
                    let guess = values::guess(member, element, inputs);
                    reflection::write(&mut bytes, member, element, guess);
                }
                if let Some(typed) = inputs.uniforms.get(&name) {
                    reflection::write(&mut bytes, member, element, typed.iter().copied());
                }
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
                    let data = values::sample_data(member, element);
                    reflection::write(&mut bytes, member, element, data);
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
