//! Makes a scene's buffers and push constants.

use core_pipeline::{
    Binding, BufferLayout, BufferRole, DescriptorKind, Member, Pipeline, ScalarKind,
};
use core_source::Diagnostic;
use run_data::{BufferInput, Inputs, MAX_DATA_BYTES, Uniform};

use super::camera::Camera;
use super::{bind_in_turn, is_buffer, rays, values};
use crate::contents::{self, View};
use crate::{Descriptor, Resources, Result, reflection};

/// The elements of an array of buffers take turns among this many.
const DISTINCT_BUFFERS: u32 = 4;
/// Enough for an element for each invocation of a few large workgroups.
const UNSIZED_LENGTH: u32 = 4096;
/// A buffer that is not given is likely an output, so it grows with those that are, up to this.
const MAX_FOLLOWING_LENGTH: u32 = 1 << 20;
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

/// Makes the buffers of one run.
pub struct Buffers<'a> {
    inputs: &'a Inputs,
    camera: Option<&'a Camera>,
    channel_sizes: [[u32; 3]; 4],
    pub uniforms: Uniforms,
    /// Why some of the user's single values were left out.
    pub unused_edits: Vec<Diagnostic>,
    /// The device address that 64-bit members get, since most are pointers.
    pointee: u64,
    /// The address of the acceleration structure, if there is one.
    pub structure: Option<u64>,
}

/// Each member of a uniform block or of the push constants, with what comes before its name in
/// [`Inputs::uniforms`].
pub fn uniforms_of(pipeline: &Pipeline) -> impl Iterator<Item = (String, &Member)> {
    let layout = &pipeline.layout;
    let blocks = layout.bindings.iter().filter(|it| it.kind == DescriptorKind::UniformBuffer);
    let in_blocks =
        blocks.flat_map(|it| it.buffer.members.iter().map(|member| (prefix(it), member)));
    in_blocks.chain(layout.push_constants.members.iter().map(|member| (String::new(), member)))
}

fn prefix(binding: &Binding) -> String {
    if binding.role == BufferRole::Block { format!("{}.", binding.name) } else { String::new() }
}

fn is_address(member: &Member) -> bool {
    member.kind == ScalarKind::Uint && member.bit_size == 64
}

/// How many elements a member has in a buffer of this size.
fn length(member: &Member, size: usize) -> u32 {
    match member.array_length {
        None => 1,
        // An array without a size.
        Some(0) => (size as u32).saturating_sub(member.offset).div_ceil(member.array_stride.max(1)),
        Some(length) => length,
    }
}

/// In bytes. An array without a size gets `usual_length` elements, unless the input says otherwise.
fn size(binding: &Binding, input: Option<&BufferInput>, usual_length: u32) -> Result<u64> {
    let given = input.map(|input| contents::given_size(binding, input)).transpose()?.flatten();
    let view = View::of(binding, input).filter(|view| view.unsized_length(0).is_some());
    let fixed_size = u64::from(binding.buffer.size).next_multiple_of(16);
    let size = given.or(view.map(|view| view.size(usual_length))).unwrap_or(fixed_size);
    if size > MAX_DATA_BYTES as u64 {
        return Err(too_large(&format!("{} would take {size} bytes", contents::title(binding))));
    }
    Ok(size)
}

fn too_large(what: &str) -> Diagnostic {
    Diagnostic::error(format!(
        "{what}, and a run's buffers may hold at most {MAX_DATA_BYTES} bytes"
    ))
}

/// Whether an input fits its buffer. Unlike a run, this refuses an edit that it cannot make.
pub fn check_buffer(binding: &Binding, input: &BufferInput) -> Result<()> {
    let size = size(binding, Some(input), UNSIZED_LENGTH)? as usize;
    let mut bytes = contents::filled(binding, input, size)?.unwrap_or_else(|| vec![0; size]);
    let Some(view) = View::of(binding, Some(input)) else { return Ok(()) };
    input.edits.iter().try_for_each(|edit| contents::apply_edit(binding, view, edit, &mut bytes))
}

impl<'a> Buffers<'a> {
    pub fn new(
        inputs: &'a Inputs,
        camera: Option<&'a Camera>,
        channel_sizes: [[u32; 3]; 4],
    ) -> Self {
        let uniforms = Uniforms::default();
        Self {
            inputs,
            camera,
            channel_sizes,
            uniforms,
            unused_edits: Vec::new(),
            pointee: 0,
            structure: None,
        }
    }

    /// Binds all buffers.
    pub fn bind(&mut self, pipeline: &Pipeline, resources: &mut Resources) -> Result<()> {
        self.bind_kinds(pipeline, is_buffer, resources)
    }

    /// Binds the push constants, and the buffers whose kind is wanted.
    pub fn bind_kinds(
        &mut self,
        pipeline: &Pipeline,
        is_wanted: fn(DescriptorKind) -> bool,
        resources: &mut Resources,
    ) -> Result<()> {
        let layout = &pipeline.layout;
        let bindings = layout.bindings.iter().filter(|binding| is_wanted(binding.kind));
        let with_inputs: Vec<_> = bindings
            .map(|binding| (binding, contents::input(layout, binding, self.inputs)))
            .collect();
        let given_lengths = with_inputs
            .iter()
            .filter_map(|&(binding, input)| contents::given_length(binding, input?));
        let usual_length =
            given_lengths.max().unwrap_or(0).clamp(UNSIZED_LENGTH, MAX_FOLLOWING_LENGTH);

        let mut sizes = Vec::new();
        let mut total = u64::from(layout.push_constants.size);
        for &(binding, input) in &with_inputs {
            let size = size(binding, input, usual_length)?;
            total += size * u64::from(binding.count.min(DISTINCT_BUFFERS));
            sizes.push(size as usize);
        }
        if total > MAX_DATA_BYTES as u64 {
            return Err(too_large(&format!("the buffers would take {total} bytes")));
        }

        // Identity matrices, which make sense as most other things too.
        let is_on_diagonal = |word: u32| (word % 16).is_multiple_of(5);
        let floats = (0..POINTEE_WORDS).map(|word| f32::from(is_on_diagonal(word)));
        let pointee = resources.add_buffer(floats.flat_map(f32::to_le_bytes).collect());
        self.pointee = Resources::address_of(pointee);

        let constants = &layout.push_constants;
        let mut bytes = self.guessed(constants, constants.size.next_multiple_of(16) as usize);
        self.set_uniforms(constants, "", &mut bytes);
        resources.push_constants = bytes;
        for ((binding, input), size) in with_inputs.into_iter().zip(sizes) {
            let bytes = self.contents(binding, input, size)?;
            let copies =
                std::iter::repeat_n(bytes, binding.count.clamp(1, DISTINCT_BUFFERS) as usize);
            let describe =
                |bytes| Descriptor { buffer: resources.add_buffer(bytes), ..Descriptor::default() };
            let distinct: Vec<_> = copies.map(describe).collect();
            bind_in_turn(binding, &distinct, resources);
        }
        Ok(())
    }

    fn contents(
        &mut self,
        binding: &Binding,
        input: Option<&BufferInput>,
        size: usize,
    ) -> Result<Vec<u8>> {
        let is_uniform = binding.kind == DescriptorKind::UniformBuffer;
        let given =
            input.map(|input| contents::filled(binding, input, size)).transpose()?.flatten();
        let mut bytes = match given {
            Some(bytes) => bytes,
            None if is_uniform => self.guessed(&binding.buffer, size),
            None => self.samples(&binding.buffer, size),
        };
        if let Some((input, view)) = input.zip(View::of(binding, input)) {
            for edit in &input.edits {
                if let Err(error) = contents::apply_edit(binding, view, edit, &mut bytes) {
                    self.unused_edits.push(Diagnostic::warning(error.message));
                }
            }
        }
        if is_uniform {
            // The chips read uniforms in whole vectors.
            bytes.resize(size.next_multiple_of(16), 0);
            self.set_uniforms(&binding.buffer, &prefix(binding), &mut bytes);
        }
        Ok(bytes)
    }

    /// What the scene knows comes first, then the shader's initialiser, then a guess.
    fn guessed(&self, layout: &BufferLayout, size: usize) -> Vec<u8> {
        let mut bytes = layout.initial.clone();
        bytes.resize(size, 0);
        for member in &layout.members {
            let address = self.address_in(member);
            for element in 0..length(member, size) {
                if let Some(bits) = address {
                    reflection::write_bits(&mut bytes, member, element, bits);
                } else if let Some(known) = self.known_value(member, element) {
                    reflection::write(&mut bytes, member, element, known);
                } else if !member.has_initializer || values::is_clock(member) {
                    let guess = values::guess(member, element, self.inputs);
                    reflection::write(&mut bytes, member, element, guess);
                }
            }
        }
        bytes
    }

    /// The bits of a member's components, if it is taken for an address.
    fn address_in(&self, member: &Member) -> Option<[u64; 4]> {
        let of_structure = self.structure.and_then(|address| rays::address_in(member, address));
        of_structure.or(is_address(member).then_some([self.pointee; 4]))
    }

    fn known_value(&self, member: &Member, element: u32) -> Option<Vec<f64>> {
        if member.name == "iChannelResolution" {
            // A toy may ask for the size of a channel that it does not read.
            let size = self.channel_sizes.get(element as usize).filter(|size| size[0] > 0)?;
            return Some(size.map(f64::from).into());
        }
        self.camera?.value(member, element)
    }

    /// Puts the user's values in, and lists the uniforms. Pointers can be set, but are not listed.
    fn set_uniforms(&mut self, layout: &BufferLayout, prefix: &str, bytes: &mut [u8]) {
        for member in &layout.members {
            let is_listed = self.address_in(member).is_none();
            for element in 0..length(member, bytes.len()) {
                let name = format!("{prefix}{}", reflection::element_name(member, element));
                if let Some(typed) = self.inputs.uniforms.get(&name) {
                    reflection::write(bytes, member, element, typed.iter().copied());
                }
                if is_listed {
                    self.uniforms.add(name, member, element, bytes);
                }
            }
        }
    }

    fn samples(&self, layout: &BufferLayout, size: usize) -> Vec<u8> {
        let mut bytes = vec![0; size];
        for member in &layout.members {
            let address = self.address_in(member);
            for element in 0..length(member, size) {
                if let Some(bits) = address {
                    reflection::write_bits(&mut bytes, member, element, bits);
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
