//! Gives the descriptors that a shader uses their hardware ids, in order of first use.

use base::executable::r600::{Bound, Buffer, Descriptor, DriverValue, Rat, Resource};
use nir::BindingRef;
use r600_isa::{AluOp, Chan, Chip, IndexMode};

use super::Selector;
use super::emit::{Emitter, Selected};
use crate::ir::{Op, Spaces, Src, Uniform, Value};

/// One descriptor, or a whole array of which an index register picks one.
#[derive(Clone, Copy)]
pub struct Chosen {
    pub first: Descriptor,
    pub count: u32,
    pub index: IndexMode,
}

/// The first of `count` ids for `to`, unless they would pass `limit`.
fn bind<T: PartialEq>(table: &mut Vec<Bound<T>>, to: T, count: u32, limit: u32) -> Option<u8> {
    if let Some(known) = table.iter().find(|row| row.to == to && row.count >= count) {
        return Some(known.id as u8);
    }
    let id = table.last().map_or(0, |last| last.id + last.count);
    (id + count <= limit).then(|| {
        table.push(Bound { id, count, to });
        id as u8
    })
}

/// The spaces that an instruction reads through these index modes.
pub fn index_space(modes: &[IndexMode]) -> Spaces {
    if modes.iter().all(|&mode| mode == IndexMode::None) { Spaces::empty() } else { Spaces::INDEX }
}

impl Emitter {
    fn within_limit(&self, id: Option<u8>, limit: u32, what: &str) -> Selected<u8> {
        id.map_or_else(|| self.lacks(format_args!("more than {limit} {what} in one stage")), Ok)
    }

    pub fn resource_id(&mut self, resource: Resource, count: u32) -> Selected<u8> {
        let id = bind(&mut self.program.config.resources, resource, count, Chip::RESOURCES);
        self.within_limit(id, Chip::RESOURCES, "textures and buffers")
    }

    pub fn sampler_id(&mut self, chosen: Chosen) -> Selected<u8> {
        let id = bind(&mut self.program.config.samplers, chosen.first, chosen.count, Chip::SAMPLERS);
        self.within_limit(id, Chip::SAMPLERS, "samplers")
    }

    pub fn rat_id(&mut self, rat: Rat, count: u32) -> Selected<u8> {
        if !self.chip().info().evergreen {
            return self.lacks("writes to storage buffers and images");
        }
        let id = bind(&mut self.program.config.rats, rat, count, Chip::RATS);
        self.within_limit(id, Chip::RATS, "written buffers and images")
    }

    /// The word at a constant address through kcache, if that reaches it and has a bank left.
    pub fn uniform(&mut self, buffer: Buffer, address: u32) -> Option<Src> {
        let vector = u16::try_from(address / 16).ok().filter(|&vector| vector < 4096)?;
        let buffer = bind(&mut self.program.config.constant_buffers, buffer, 1, Chip::CONSTANT_BUFFERS)?;
        let uniform = Uniform { buffer, vector, chan: Chan::ALL[address as usize / 4 % 4] };
        Some(self.alu(AluOp::Mov, &[Value::Uniform(uniform).into()]))
    }

    /// The byte address in [`Buffer::Driver`] of these values, one after another.
    pub fn driver_address(&mut self, values: &[DriverValue]) -> u32 {
        let table = &mut self.program.config.driver_constants;
        let position = table.windows(values.len()).position(|run| run == values).unwrap_or_else(|| {
            table.extend(values);
            table.len() - values.len()
        });
        4 * position as u32
    }

    pub fn driver_value(&mut self, value: DriverValue) -> Selected<Src> {
        let address = self.driver_address(&[value]);
        self.uniform(Buffer::Driver, address).map_or_else(|| self.lacks("so many uniform buffers in one stage"), Ok)
    }
}

impl Selector<'_> {
    /// Element `element` of a binding. One that is not constant is loaded into the index register `register`.
    pub(super) fn choose_descriptor(
        &mut self,
        binding: BindingRef,
        element: nir::Src,
        non_uniform: bool,
        register: IndexMode,
    ) -> Selected<Chosen> {
        let descriptor = |element| Descriptor { set: binding.desc_set, binding: binding.binding, element };
        let count = self.pipeline.layout.binding(binding.desc_set, binding.binding).map_or(1, |it| it.count.max(1));
        let varying = self.src(element);
        if let Some(element) = varying.constant().or((count == 1).then_some(0)) {
            return Ok(Chosen { first: descriptor(element), count: 1, index: IndexMode::None });
        }
        if non_uniform && self.function[element.value].divergent {
            return self.out.lacks("non-uniform indexing of descriptor arrays");
        }
        if !self.out.chip().info().evergreen {
            return self.out.lacks("dynamic indexing of sampler and buffer arrays");
        }
        let index = self.out.alu(AluOp::MinUint, &[varying, Src::int(count - 1)]);
        if self.out.indices[register as usize - 1].replace(index) != Some(index) {
            self.out.emit(Op::SetIndex(register), &[], &[index]).writes = Spaces::INDEX;
        }
        Ok(Chosen { first: descriptor(0), count, index: register })
    }

    /// The descriptor that a buffer or image intrinsic names.
    pub(super) fn descriptor_of(&mut self, indices: &nir::Indices, element: nir::Src) -> Selected<Chosen> {
        let non_uniform = indices.access.contains(nir::Access::NON_UNIFORM);
        self.choose_descriptor(indices.binding_ref(), element, non_uniform, IndexMode::Index0)
    }
}
