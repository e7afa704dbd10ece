//! Fills buffers and push constants with numbers of the types that the shaders declare.

use core_pipeline::{Binding, DescriptorKind};
use nir::{BaseType, ScalarType};
use sim::Resources;

use super::numbers::Numbers;
use super::{Memory, distinct_count, resource_name};
use crate::layout::{Cell, Part, Role, Turn};
use crate::matching::{Block, Matching, Pair, either};

const MAX_MEBIBYTES: u64 = 256;
/// The most elements of an array without a size.
pub const MOST_UNSIZED: u32 = 4096;
/// Where arrays are to differ in length. Sizes are rounded to 16 bytes, which must not undo it.
const EXTRA_LENGTHS: [u32; 3] = [0, 16, 32];
/// Device addresses point at one of this many buffers.
const POINTEES: usize = 4;
const POINTEE_BYTES: u32 = 32 << 10;

/// How the bytes of a buffer are read when they are compared.
pub struct BufferView {
    pub name: String,
    /// The first side's come first.
    parts: Vec<Part>,
}

impl BufferView {
    /// The cell that holds a byte, and a number that is the same for that member in every element
    /// of an array. A byte of padding is a cell of its own.
    pub fn cell_at(&self, byte: u32) -> (Cell, u32) {
        for part in &self.parts {
            let mut member = part.var.offset;
            let mut add_offset = |turn: Turn| match turn {
                Turn::Field { offset, .. } => member += offset,
                Turn::Component(index) => member += index,
                Turn::Element(_) => {}
            };
            if let Some(cell) = part.cell_at(byte, &mut add_offset) {
                return (cell, member);
            }
        }
        let scalar = ScalarType::new(BaseType::Uint, 8);
        (Cell { offset: byte, scalar, role: Role::Single }, u32::MAX)
    }

    /// Such as `particles[3].speed[1]`.
    pub fn path_to(&self, byte: u32) -> Option<String> {
        self.parts.iter().find_map(|part| {
            let mut path = String::new();
            part.cell_at(byte, &mut |turn| match turn {
                Turn::Field { name, .. } => path += &format!(".{name}"),
                Turn::Element(index) | Turn::Component(index) => path += &format!("[{index}]"),
            })?;
            Some(path.strip_prefix('.').map_or(format!("{}{path}", part.var.name), str::to_owned))
        })
    }
}

/// The reason why the buffers cannot be made, if there is one.
pub fn check_size(matching: &Matching, given_length: Option<u32>) -> Result<(), String> {
    let length = given_length.unwrap_or(0).max(MOST_UNSIZED);
    let mut bytes = size(matching.push_constants.iter().flatten(), length);
    for pair in matching.blocks.iter().chain([&matching.loose_blocks]) {
        let count = u64::from(distinct_count(bindings(pair)));
        bytes = bytes.saturating_add(count.saturating_mul(size(all_parts(pair), length)));
    }
    if bytes > MAX_MEBIBYTES << 20 {
        return Err(format!("the buffers would take more than the limit of {MAX_MEBIBYTES} MiB"));
    }
    Ok(())
}

pub fn bind(
    matching: &Matching,
    unsized_length: u32,
    lengths_differ: bool,
    numbers: &mut Numbers,
    memory: &mut Memory,
) {
    let mut filler = Filler {
        // Where the sides give the same bytes different types, they take turns in being right.
        leading_side: usize::from(numbers.rng.bool()),
        unsized_length,
        pointees: Vec::new(),
    };
    if matching.pointees.iter().any(|parts| !parts.is_empty()) {
        filler.bind_pointees(matching, numbers, memory);
    }
    let push_constants = matching.push_constants.each_ref().map(Vec::as_slice);
    memory.resources.push_constants = filler.buffer(push_constants, numbers);
    for pair in &matching.blocks {
        if lengths_differ {
            filler.unsized_length = unsized_length + numbers.pick(&EXTRA_LENGTHS);
        }
        filler.bind_block(pair, numbers, memory);
    }
    filler.bind_loose_uniforms(matching, numbers, memory);
}

fn bindings(pair: &Pair<Block>) -> Pair<&Binding> {
    pair.each_ref().map(|block| Some(&block.as_ref()?.binding))
}

fn all_parts(pair: &Pair<Block>) -> impl Iterator<Item = &Part> {
    pair.iter().flatten().flat_map(|block| &block.parts)
}

/// In bytes.
fn size<'a>(parts: impl Iterator<Item = &'a Part>, unsized_length: u32) -> u64 {
    parts.map(|part| part.end(unsized_length)).max().unwrap_or(0).next_multiple_of(16)
}

struct Filler {
    leading_side: usize,
    unsized_length: u32,
    /// The buffers that 64-bit integers point at, if the shaders follow pointers at all.
    pointees: Vec<usize>,
}

impl Filler {
    fn fill(&self, bytes: &mut [u8], part: &Part, numbers: &mut Numbers) {
        part.for_each_cell(bytes.len() as u32, &mut |Cell { offset, scalar, role }| {
            let is_address = scalar == ScalarType::new(BaseType::Uint, 64);
            let bits = if is_address && !self.pointees.is_empty() {
                Resources::address_of(numbers.pick(&self.pointees))
            } else {
                numbers.bits(scalar, role)
            };
            let range = offset as usize..(offset + scalar.bytes()) as usize;
            if let Some(cell) = bytes.get_mut(range) {
                cell.copy_from_slice(&bits.to_le_bytes()[..cell.len()]);
            }
        });
    }

    fn buffer(&self, parts: [&[Part]; 2], numbers: &mut Numbers) -> Vec<u8> {
        let mut bytes = vec![0; size(parts.into_iter().flatten(), self.unsized_length) as usize];
        let leading = parts[self.leading_side];
        let is_new = |part: &&Part| !leading.iter().any(|known| known.is_like(part));
        for part in parts[1 - self.leading_side].iter().filter(is_new).chain(leading) {
            self.fill(&mut bytes, part, numbers);
        }
        bytes
    }

    fn bind_block(&self, pair: &Pair<Block>, numbers: &mut Numbers, memory: &mut Memory) {
        let parts = pair.each_ref().map(|block| block.as_ref().map_or(&[][..], |it| &it.parts));
        let binding = &either(pair).binding;
        let mut distinct = Vec::new();
        for element in 0..distinct_count(bindings(pair)) {
            let buffer = memory.resources.add_buffer(self.buffer(parts, numbers));
            if binding.kind == DescriptorKind::StorageBuffer {
                let name = resource_name(binding, element);
                memory.written_buffers.insert(buffer, BufferView { name, parts: parts.concat() });
            }
            distinct.push(buffer);
        }
        memory.bind(bindings(pair), &distinct, |descriptor| &mut descriptor.buffer);
    }

    /// Nothing says which pointer leads to which type, so each buffer gets one of them by chance,
    /// over a ground of floats.
    fn bind_pointees(&mut self, matching: &Matching, numbers: &mut Numbers, memory: &mut Memory) {
        let parts: Vec<&Part> = matching.pointees.iter().flatten().collect();
        self.pointees = (0..POINTEES).map(|_| memory.resources.add_buffer(Vec::new())).collect();
        for (number, &buffer) in self.pointees.iter().enumerate() {
            let floats = (0..POINTEE_BYTES / 4).map(|_| numbers.float(Role::InArray));
            let mut bytes: Vec<u8> = floats.flat_map(f32::to_le_bytes).collect();
            let part = numbers.pick(&parts);
            self.fill(&mut bytes, part, numbers);
            memory.resources.buffers[buffer] = bytes;
            let name = format!("buffer {number} of those that addresses point at");
            memory.written_buffers.insert(buffer, BufferView { name, parts: vec![part.clone()] });
        }
    }

    /// Each side gets a buffer of its own, in which a pair of uniforms has the same numbers.
    fn bind_loose_uniforms(&self, matching: &Matching, numbers: &mut Numbers, memory: &mut Memory) {
        let keeps_initialisers = numbers.one_in(3);
        let sequences: Vec<_> = matching.loose_uniforms.iter().map(|_| numbers.fork()).collect();
        for (side, block) in matching.loose_blocks.iter().enumerate() {
            let Some(Block { binding, parts }) = block else { continue };
            let mut bytes = binding.buffer.initial.clone();
            bytes.resize(size(parts.iter(), self.unsized_length) as usize, 0);
            for (pair, sequence) in matching.loose_uniforms.iter().zip(&sequences) {
                let is_initialised = pair.iter().flatten().all(|it| it.var.initializer.is_some());
                if let Some(part) = &pair[side]
                    && !(keeps_initialisers && is_initialised)
                {
                    self.fill(&mut bytes, part, &mut sequence.clone());
                }
            }
            let buffer = memory.resources.add_buffer(bytes);
            let own = [0, 1].map(|owner| (owner == side).then_some(binding));
            memory.bind(own, &[buffer], |descriptor| &mut descriptor.buffer);
        }
    }
}
