//! Makes a scene's buffers and push constants, and lists what they hold.

use base::pipeline::{Binding, BufferLayout, BufferRole, DescriptorKind, Member, ScalarKind};
use base::run::{BufferRow, BufferTable, Inputs, Uniform};
use base::{Diagnostic, Pipeline};

use super::{Work, is_buffer, repeated, values};
use crate::{Descriptor, Resources, Result, reflection};

const MAX_BYTES: u64 = 64 << 20;
/// The elements of an array of buffers take turns among this many.
const DISTINCT_BUFFERS: u32 = 4;
/// An unsized array has an element for each invocation, within these bounds.
const UNSIZED_LENGTHS: std::ops::RangeInclusive<u64> = 64..=65536;
const POINTEE_WORDS: u32 = 16384;
const MAX_LISTED_UNIFORMS: usize = 256;
const MAX_LISTED_ROWS: usize = 256;
const MAX_LISTED_ELEMENTS: u32 = 8;

pub struct Buffers {
    pub uniforms: Vec<Uniform>,
    /// For each storage binding: its place in the layout, its first buffer, and what that held at the start.
    storage: Vec<(usize, usize, Vec<u8>)>,
    unsized_length: u32,
    /// The device address that 64-bit members get, since most are pointers.
    pointee: u64,
}

/// `path[]` stands for an element of an unsized array of structures.
fn element_name(member: &Member, element: u32) -> String {
    match member.array_length {
        None => member.name.clone(),
        Some(_) if member.name.contains("[]") => member.name.replacen("[]", &format!("[{element}]"), 1),
        Some(_) => format!("{}[{element}]", member.name),
    }
}

fn is_address(member: &Member) -> bool {
    member.kind == ScalarKind::Uint && member.bit_size == 64
}

impl Buffers {
    pub fn new(pipeline: &Pipeline, work: Work, inputs: &Inputs, resources: &mut Resources) -> Result<Self> {
        let size = if let Work::Dispatch { workgroup_size } = work { workgroup_size } else { [16, 16, 1] };
        let invocations = size.iter().chain(&inputs.workgroups).fold(1, |all: u64, &n| all.saturating_mul(n.into()));
        let pointee = (0..POINTEE_WORDS).flat_map(|word| f32::from(word % 16 % 5 == 0).to_le_bytes()).collect();
        let mut buffers = Self {
            uniforms: Vec::new(),
            storage: Vec::new(),
            unsized_length: invocations.clamp(*UNSIZED_LENGTHS.start(), *UNSIZED_LENGTHS.end()) as u32,
            pointee: Resources::address_of(resources.add_buffer(pointee)),
        };
        let bindings = || pipeline.layout.bindings.iter().enumerate().filter(|(_, binding)| is_buffer(binding.kind));
        let bytes = bindings().map(|(_, binding)| buffers.size(&binding.buffer) * u64::from(binding.count.min(DISTINCT_BUFFERS)));
        if bytes.sum::<u64>() + u64::from(pipeline.layout.push_constants.size) > MAX_BYTES {
            return Err(Diagnostic::error(format!("a preview's buffers may hold at most {MAX_BYTES} bytes")));
        }
        resources.push_constants = buffers.uniform_block(&pipeline.layout.push_constants, "", inputs);
        bindings().for_each(|(index, binding)| buffers.bind(index, binding, inputs, resources));
        Ok(buffers)
    }

    fn length(&self, member: &Member) -> u32 {
        member.array_length.map_or(1, |length| if length == 0 { self.unsized_length } else { length })
    }

    fn size(&self, layout: &BufferLayout) -> u64 {
        let unsized_members = layout.members.iter().filter(|member| member.array_length == Some(0));
        let end = |member: &Member| u64::from(member.offset) + u64::from(self.unsized_length) * u64::from(member.array_stride);
        unsized_members.map(end).min().unwrap_or(u64::from(layout.size).next_multiple_of(16))
    }

    fn bind(&mut self, index: usize, binding: &Binding, inputs: &Inputs, resources: &mut Resources) {
        let bytes = if binding.kind == DescriptorKind::UniformBuffer {
            let prefix = if binding.role == BufferRole::Block { format!("{}.", binding.name) } else { String::new() };
            self.uniform_block(&binding.buffer, &prefix, inputs)
        } else {
            let bytes = self.storage_block(&binding.buffer);
            self.storage.push((index, resources.buffers.len(), bytes.clone()));
            bytes
        };
        let copy = |_| Descriptor { buffer: resources.add_buffer(bytes.clone()), ..Descriptor::default() };
        let distinct: Vec<_> = (0..binding.count.clamp(1, DISTINCT_BUFFERS)).map(copy).collect();
        resources.descriptors.insert((binding.set, binding.binding), repeated(&distinct, binding.count));
    }

    /// The user's value comes first, then the shader's initialiser, then a guess.
    fn uniform_block(&mut self, layout: &BufferLayout, prefix: &str, inputs: &Inputs) -> Vec<u8> {
        let mut bytes = layout.initial.clone();
        bytes.resize(self.size(layout) as usize, 0);
        for member in &layout.members {
            for element in 0..self.length(member) {
                if is_address(member) {
                    reflection::write_bits(&mut bytes, member, element, [self.pointee; 4]);
                    continue;
                }
                let name = format!("{prefix}{}", element_name(member, element));
                if reflection::read(&bytes, member, element).iter().all(|&value| value == 0.0) {
                    reflection::write(&mut bytes, member, element, values::guess(member, element, inputs));
                }
                reflection::write(&mut bytes, member, element, inputs.uniforms.get(&name).into_iter().flatten().copied());
                if element < MAX_LISTED_ELEMENTS && self.uniforms.len() < MAX_LISTED_UNIFORMS {
                    let values = reflection::read(&bytes, member, element);
                    self.uniforms.push(Uniform { name, kind: member.kind, columns: member.columns, rows: member.rows, values });
                }
            }
        }
        bytes
    }

    fn storage_block(&self, layout: &BufferLayout) -> Vec<u8> {
        let mut bytes = vec![0; self.size(layout) as usize];
        for member in &layout.members {
            for element in 0..self.length(member) {
                if is_address(member) {
                    reflection::write_bits(&mut bytes, member, element, [self.pointee; 4]);
                } else {
                    reflection::write(&mut bytes, member, element, values::sample_data(member, element));
                }
            }
        }
        bytes
    }

    pub fn tables(&self, pipeline: &Pipeline, resources: &Resources) -> Vec<BufferTable> {
        let table = |(index, buffer, before): &(usize, usize, Vec<u8>)| {
            let (binding, after) = (&pipeline.layout.bindings[*index], &resources.buffers[*buffer]);
            let members = binding.buffer.members.iter().take(MAX_LISTED_ROWS);
            let mut rows: Vec<_> = members
                .flat_map(|member| (0..self.length(member)).take(MAX_LISTED_ROWS).map(move |element| (member, element)))
                .map(|(member, element)| (member.offset + element * member.array_stride, member, element))
                .collect();
            rows.sort_by_key(|row| row.0);
            let row = |&(offset, member, element): &(u32, &Member, u32)| BufferRow {
                name: element_name(member, element),
                offset,
                before: show(before, member, element),
                after: show(after, member, element),
            };
            let rows = rows.iter().take(MAX_LISTED_ROWS).map(row).collect();
            BufferTable { name: binding.name.clone(), bytes: after.len() as u32, rows }
        };
        self.storage.iter().map(table).collect()
    }
}

fn show(buffer: &[u8], member: &Member, element: u32) -> String {
    let number = |value: f64| if member.kind == ScalarKind::Float { format!("{:?}", value as f32) } else { value.to_string() };
    reflection::read(buffer, member, element).into_iter().map(number).collect::<Vec<_>>().join(", ")
}
