//! A linked program's uniforms: finds them by their OpenGL names, and holds their values.

use std::collections::BTreeMap;

use core_pipeline::{Binding, BufferRole, DescriptorKind, Member, PipelineState, ScalarKind};
use core_source::Diagnostic;
use shader_test::{Scalar, Value};

use super::{State, built_in_value, check_buffer_room};
use crate::{Program, Resources, Result, reflection};

/// One `uniform` command.
pub struct Assignment {
    pub name: String,
    pub value: Value,
    /// Which block, if the uniform is in an array of blocks.
    pub block_element: u32,
}

/// Places in the layout: a binding, and one of its members or elements.
#[derive(Clone, Copy)]
enum Uniform {
    Member {
        binding: usize,
        member: usize,
    },
    /// A sampler or an image, whose value is the number of a unit.
    Opaque {
        binding: usize,
        element: usize,
    },
}

/// A program for one state, with its own uniform storage, since the layout may differ from state to
/// state.
pub struct Linked {
    pub state: PipelineState,
    pub program: Program,
    /// By binding and element: a uniform block's buffer, or the unit or binding point of anything
    /// else.
    pub slots: Vec<Vec<usize>>,
    names: BTreeMap<String, Uniform>,
    assignments_seen: usize,
}

/// A uniform block is a whole number of vec4s.
fn block_bytes(block: &Binding) -> u64 {
    u64::from(block.buffer.size).next_multiple_of(16)
}

/// Makes a buffer for each block of a binding.
fn add_blocks(binding: &Binding, resources: &mut Resources) -> Vec<usize> {
    let mut bytes = binding.buffer.initial.clone();
    bytes.resize(block_bytes(binding) as usize, 0);
    (0..binding.count).map(|_| resources.add_buffer(bytes.clone())).collect()
}

/// Every name by which a `uniform` command can set something.
fn uniform_names(bindings: &[Binding]) -> BTreeMap<String, Uniform> {
    let mut names = BTreeMap::new();
    for (index, binding) in bindings.iter().enumerate() {
        if binding.kind != DescriptorKind::UniformBuffer {
            for (at, element) in binding.elements.iter().enumerate() {
                if element.image.is_some() {
                    let uniform = Uniform::Opaque { binding: index, element: at };
                    names.insert(element.name.clone(), uniform);
                }
            }
            continue;
        }
        for (at, member) in binding.buffer.members.iter().enumerate() {
            let uniform = Uniform::Member { binding: index, member: at };
            names.insert(format!("{}.{}", binding.name, member.name), uniform);
            // A member of a block with an instance name may share its own name with a loose
            // uniform.
            if binding.role == BufferRole::DefaultUniforms || !names.contains_key(&member.name) {
                names.insert(member.name.clone(), uniform);
            }
            if let Some(location) = member.location {
                names.insert(location.to_string(), uniform);
            }
        }
    }
    names
}

impl Linked {
    pub fn new(state: PipelineState, program: Program, resources: &mut Resources) -> Result<Self> {
        let bindings = &program.pipeline.layout.bindings;
        let is_block = |binding: &&Binding| binding.kind == DescriptorKind::UniformBuffer;
        let sizes =
            bindings.iter().filter(is_block).map(|it| block_bytes(it) * u64::from(it.count));
        check_buffer_room(resources, sizes.fold(0, u64::saturating_add))?;

        let mut slots = Vec::new();
        for binding in bindings {
            if is_block(&binding) {
                slots.push(add_blocks(binding, resources));
            } else {
                slots.push(binding.elements.iter().map(|it| it.gl_binding as usize).collect());
            }
        }
        let names = uniform_names(bindings);
        Ok(Self { state, program, slots, names, assignments_seen: 0 })
    }

    /// Applies the `uniform` commands that it has not yet seen.
    pub fn catch_up(
        &mut self,
        assignments: &[Assignment],
        resources: &mut Resources,
    ) -> Result<()> {
        let seen = std::mem::replace(&mut self.assignments_seen, assignments.len());
        for assignment in &assignments[seen..] {
            self.assign(assignment, resources)?;
        }
        Ok(())
    }

    /// The uniform and the array element that a name such as `lights[2].weights[1]` stands for.
    fn find(&self, name: &str) -> Option<(Uniform, u32)> {
        // The name of an array stands for its first element.
        let whole = self.names.get(name).or_else(|| self.names.get(&format!("{name}[0]")));
        if let Some(&uniform) = whole {
            return Some((uniform, 0));
        }
        let (array, index) = name.strip_suffix(']')?.rsplit_once('[')?;
        Some((*self.names.get(array)?, index.parse().ok()?))
    }

    fn member(&self, binding: usize, member: usize) -> &Member {
        &self.program.pipeline.layout.bindings[binding].buffer.members[member]
    }

    fn assign(&mut self, assignment: &Assignment, resources: &mut Resources) -> Result<()> {
        let Assignment { name, value, block_element } = assignment;
        let missing = || Diagnostic::error(format!("the shaders have no uniform `{name}`"));
        let (uniform, array_element) = self.find(name).ok_or_else(missing)?;
        match uniform {
            Uniform::Opaque { binding, element } => {
                self.slots[binding][element] = value.bits[0] as usize;
            }
            Uniform::Member { binding, member } => {
                let member = self.member(binding, member);
                if array_element >= member.array_length.unwrap_or(1) {
                    return Err(missing());
                }
                let blocks = &self.slots[binding];
                let block = blocks.get(*block_element as usize).or(blocks.first());
                let buffer = &mut resources.buffers[*block.ok_or_else(missing)?];
                let stored = |&bits: &u64| match (member.kind, value.scalar) {
                    // A boolean may be set with any type, and the float -0 is false.
                    (ScalarKind::Bool, Scalar::Float) => {
                        (f32::from_bits(bits as u32) != 0.0).into()
                    }
                    (ScalarKind::Bool, _) => (bits != 0).into(),
                    _ => bits,
                };
                reflection::write_bits(
                    buffer,
                    member,
                    array_element,
                    value.bits.iter().map(stored),
                );
            }
        }
        Ok(())
    }

    /// Gives the uniforms whose names start with `gl_` the values that the state has for them.
    pub fn set_built_ins(&self, state: &State, resources: &mut Resources) {
        let from_prefix = self.names.range("gl_".to_owned()..);
        for (name, uniform) in from_prefix.take_while(|(name, _)| name.starts_with("gl_")) {
            let Uniform::Member { binding, member } = *uniform else { continue };
            let member = self.member(binding, member);
            for element in 0..member.array_length.unwrap_or(1) {
                let values = match name.as_str() {
                    "gl_DefaultTessLevelOuter" => state.outer_levels.map(f64::from).to_vec(),
                    "gl_DefaultTessLevelInner" => state.inner_levels.map(f64::from).to_vec(),
                    _ => built_in_value(name, element, state.projection, &state.clip_planes),
                };
                let buffer = &mut resources.buffers[self.slots[binding][0]];
                reflection::write(buffer, member, element, values);
            }
        }
    }
}
