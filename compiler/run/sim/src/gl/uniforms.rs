//! A linked program's uniforms: finds them by their OpenGL names, and holds their values.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use core_pipeline::{Binding, BufferRole, DescriptorKind, PipelineState, ScalarKind};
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
    Member(usize, usize),
    Opaque(usize, usize),
}

/// A program for one state, with its own uniform storage, since the layout may differ from state to state.
pub struct Linked {
    pub state: PipelineState,
    pub program: Program,
    /// By binding and element: a uniform block's buffer, or the unit or binding point of anything else.
    pub slots: Vec<Vec<usize>>,
    names: BTreeMap<String, Uniform>,
    assignments_seen: usize,
}

impl Linked {
    pub fn new(state: PipelineState, program: Program, resources: &mut Resources) -> Result<Self> {
        let size = |block: &Binding| u64::from(block.buffer.size).next_multiple_of(16);
        let blocks = program
            .pipeline
            .layout
            .bindings
            .iter()
            .filter(|it| it.kind == DescriptorKind::UniformBuffer);
        let bytes =
            blocks.map(|block| size(block) * u64::from(block.count)).fold(0, u64::saturating_add);
        check_buffer_room(resources, bytes)?;
        let (mut slots, mut names) = (Vec::new(), BTreeMap::new());
        for (index, binding) in program.pipeline.layout.bindings.iter().enumerate() {
            if binding.kind == DescriptorKind::UniformBuffer {
                let mut bytes = binding.buffer.initial.clone();
                bytes.resize(size(binding) as usize, 0);
                slots.push(
                    repeat_n(bytes, binding.count as usize)
                        .map(|bytes| resources.add_buffer(bytes))
                        .collect(),
                );
                for (at, member) in binding.buffer.members.iter().enumerate() {
                    names.insert(
                        format!("{}.{}", binding.name, member.name),
                        Uniform::Member(index, at),
                    );
                    // A member of a block with an instance name may share its own name with a loose uniform.
                    if binding.role == BufferRole::DefaultUniforms
                        || !names.contains_key(&member.name)
                    {
                        names.insert(member.name.clone(), Uniform::Member(index, at));
                    }
                    names.extend(
                        member
                            .location
                            .map(|location| (location.to_string(), Uniform::Member(index, at))),
                    );
                }
            } else {
                slots.push(
                    binding.elements.iter().map(|element| element.gl_binding as usize).collect(),
                );
                let images = binding
                    .elements
                    .iter()
                    .enumerate()
                    .filter(|(_, element)| element.image.is_some());
                names.extend(
                    images.map(|(at, element)| (element.name.clone(), Uniform::Opaque(index, at))),
                );
            }
        }
        Ok(Self { state, program, slots, names, assignments_seen: 0 })
    }

    /// Applies the `uniform` commands that it has not yet seen.
    pub fn catch_up(
        &mut self,
        assignments: &[Assignment],
        resources: &mut Resources,
    ) -> Result<()> {
        let seen = std::mem::replace(&mut self.assignments_seen, assignments.len());
        assignments[seen..].iter().try_for_each(|assignment| self.assign(assignment, resources))
    }

    /// The uniform and the array element that a name such as `lights[2].weights[1]` stands for.
    fn find(&self, name: &str) -> Option<(Uniform, u32)> {
        if let Some(&uniform) =
            self.names.get(name).or_else(|| self.names.get(&format!("{name}[0]")))
        {
            return Some((uniform, 0));
        }
        let (array, index) = name.strip_suffix(']')?.rsplit_once('[')?;
        Some((*self.names.get(array)?, index.parse().ok()?))
    }

    fn assign(
        &mut self,
        Assignment { name, value, block_element }: &Assignment,
        resources: &mut Resources,
    ) -> Result<()> {
        let missing = || Diagnostic::error(format!("the shaders have no uniform `{name}`"));
        match self.find(name).ok_or_else(missing)? {
            (Uniform::Opaque(binding, at), _) => self.slots[binding][at] = value.bits[0] as usize,
            (Uniform::Member(binding, at), element) => {
                let member = &self.program.pipeline.layout.bindings[binding].buffer.members[at];
                let blocks = &self.slots[binding];
                let buffer =
                    *blocks.get(*block_element as usize).or(blocks.first()).ok_or_else(missing)?;
                if element >= member.array_length.unwrap_or(1) {
                    return Err(missing());
                }
                let significant =
                    if value.scalar == Scalar::Float { u64::from(u32::MAX >> 1) } else { u64::MAX };
                let is_bool = member.kind == ScalarKind::Bool;
                let bits = value
                    .bits
                    .iter()
                    .map(|&bits| if is_bool { u64::from(bits & significant != 0) } else { bits });
                reflection::write_bits(&mut resources.buffers[buffer], member, element, bits);
            }
        }
        Ok(())
    }

    pub fn set_built_ins(&self, state: &State, resources: &mut Resources) {
        for (name, uniform) in self.names.range("gl_".to_owned().."gl`".to_owned()) {
            let Uniform::Member(binding, at) = *uniform else { continue };
            let member = &self.program.pipeline.layout.bindings[binding].buffer.members[at];
            for element in 0..member.array_length.unwrap_or(1) {
                let values = match name.as_str() {
                    "gl_DefaultTessLevelOuter" => state.outer_levels.map(f64::from).to_vec(),
                    "gl_DefaultTessLevelInner" => state.inner_levels.map(f64::from).to_vec(),
                    _ => built_in_value(name, element, state.projection, &state.clip_planes),
                };
                reflection::write(
                    &mut resources.buffers[self.slots[binding][0]],
                    member,
                    element,
                    values,
                );
            }
        }
    }
}
