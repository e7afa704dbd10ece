//! Gives the descriptors that a shader uses their hardware ids, in order of first use.

use std::ops::Range;

use core_pipeline::executable::r600::{
    Bound, Buffer, Descriptor, DriverValue, HardwareStage, Rat, Resource,
};
use nir::BindingRef;
use r600_isa::{AluOp, Chan, Chip, IndexMode};

use super::Selector;
use super::buffers::word_fetch;
use super::emit::{Emitter, Selected};
use crate::ir::{Op, Spaces, Src, Uniform, Value};

/// One descriptor, or a whole array of which an index register picks one.
#[derive(Clone, Copy)]
pub struct Chosen {
    pub first: Descriptor,
    pub count: u32,
    pub index: IndexMode,
    /// What the index register holds.
    pub element: Src,
}

/// The first of `count` ids for `to`, unless too few of `ids` are left.
fn bind<T: PartialEq>(table: &mut Vec<Bound<T>>, to: T, count: u32, ids: Range<u32>) -> Option<u8> {
    if let Some(known) = table.iter().find(|row| row.to == to && row.count >= count) {
        return Some(known.id as u8);
    }
    let id = table.last().map_or(ids.start, |last| last.id + last.count);
    if id + count > ids.end {
        return None;
    }
    table.push(Bound { id, count, to });
    Some(id as u8)
}

/// The spaces that an instruction reads through these index modes.
pub fn index_space(modes: &[IndexMode]) -> Spaces {
    if modes.iter().all(|&mode| mode == IndexMode::None) { Spaces::empty() } else { Spaces::INDEX }
}

impl Emitter {
    fn within_limit(&self, id: Option<u8>, limit: u32, what: &str) -> Selected<u8> {
        id.map_or_else(|| self.lacks(format_args!("more than {limit} {what} in one stage")), Ok)
    }

    pub fn set_index(&mut self, register: IndexMode, index: Src) {
        if self.indices[register as usize - 1].replace(index) != Some(index) {
            self.emit(Op::SetIndex(register), &[], &[index]).writes = Spaces::INDEX;
        }
    }

    pub fn resource_id(&mut self, resource: Resource, count: u32) -> Selected<u8> {
        let chip = self.chip();
        let config = &mut self.program.config;
        let first = if config.stage == HardwareStage::Fetch { chip.first_vertex_buffer } else { 0 };
        let id = bind(&mut config.resources, resource, count, first..first + chip.resources);
        self.within_limit(id, chip.resources, "textures and buffers")
    }

    /// The resource through which a fetch reads a buffer that is no array of descriptors.
    pub fn buffer_id(&mut self, buffer: Buffer, stride: u32) -> Selected<u8> {
        self.resource_id(Resource::Buffer { buffer, stride }, 1)
    }

    pub fn sampler_id(&mut self, chosen: Chosen) -> Selected<u8> {
        let id =
            bind(&mut self.program.config.samplers, chosen.first, chosen.count, 0..Chip::SAMPLERS);
        self.within_limit(id, Chip::SAMPLERS, "samplers")
    }

    /// RATs are part of the hardware that writes colours, which only pixel and compute shaders
    /// reach.
    pub fn has_rats(&self) -> bool {
        self.chip().has_rats
            && matches!(self.program.config.stage, HardwareStage::Ps | HardwareStage::Cs)
    }

    pub fn rat_id(&mut self, rat: Rat, count: u32) -> Selected<u8> {
        if !self.chip().has_rats {
            return self.lacks("writes to storage buffers and images");
        }
        if !self.has_rats() {
            return self.lacks(
                "writes to storage buffers and images outside fragment and compute shaders",
            );
        }
        let id = bind(&mut self.program.config.rats, rat, count, self.first_rat..Chip::RATS);
        self.within_limit(
            id,
            Chip::RATS,
            "colour targets, written buffers, and written or coherent images",
        )
    }

    /// The word at a constant address through kcache, if that reaches it and has a bank left.
    pub fn uniform(&mut self, buffer: Buffer, address: u32) -> Option<Src> {
        let vector = u16::try_from(address / 16).ok().filter(|&vector| vector < 4096)?;
        let buffer =
            bind(&mut self.program.config.constant_buffers, buffer, 1, 0..Chip::CONSTANT_BUFFERS)?;
        let uniform = Uniform { buffer, vector, chan: Chan::ALL[address as usize / 4 % 4] };
        Some(self.alu(AluOp::Mov, &[Value::Uniform(uniform).into()]))
    }

    /// The byte address in [`Buffer::Driver`] of these values, one after another.
    pub fn driver_address(&mut self, values: &[DriverValue]) -> u32 {
        let table = &mut self.program.config.driver_constants;
        let known = table.windows(values.len()).position(|run| run == values);
        let position = known.unwrap_or(table.len());
        if known.is_none() {
            table.extend(values);
        }
        4 * position as u32
    }

    pub fn driver_value(&mut self, value: DriverValue) -> Selected<Src> {
        let address = self.driver_address(&[value]);
        self.uniform(Buffer::Driver, address)
            .map_or_else(|| self.lacks("so many uniform buffers in one stage"), Ok)
    }

    /// What the driver knows of the chosen descriptor. For an array, it makes a table with a word
    /// for each element.
    pub fn driver_value_of(
        &mut self,
        chosen: Chosen,
        value: impl Fn(Descriptor) -> DriverValue,
    ) -> Selected<Src> {
        if chosen.index == IndexMode::None {
            return self.driver_value(value(chosen.first));
        }
        let table: Vec<_> = (0..chosen.count)
            .map(|element| value(Descriptor { element, ..chosen.first }))
            .collect();
        let address = self.driver_address(&table);
        let resource = self.buffer_id(Buffer::Driver, 4)?;
        let fetch = word_fetch(resource, address as u16, 1);
        let [word, ..] = self.fetch_buffer(fetch, chosen.element, 0b1, Spaces::empty());
        Ok(word)
    }
}

impl Selector<'_> {
    /// Element `element` of a binding. One that is not constant is loaded into the index register
    /// `register`.
    pub(super) fn choose_descriptor(
        &mut self,
        binding: BindingRef,
        element: nir::Src,
        non_uniform: bool,
        register: IndexMode,
    ) -> Selected<Chosen> {
        let descriptor =
            |element| Descriptor { set: binding.desc_set, binding: binding.binding, element };
        let declared = self.pipeline.layout.binding(binding.desc_set, binding.binding);
        let count = declared.map_or(1, |declared| declared.count.max(1));
        let varying = self.src(element);
        if let Some(element) = varying.constant().or((count == 1).then_some(0)) {
            return Ok(Chosen {
                first: descriptor(element),
                count: 1,
                index: IndexMode::None,
                element: Src::ZERO,
            });
        }
        if non_uniform && self.function[element.value].divergent {
            return self.out.lacks("non-uniform indexing of descriptor arrays");
        }
        if !self.out.chip().has_index_registers {
            return self.out.lacks("dynamic indexing of sampler and buffer arrays");
        }
        // An index out of bounds must not reach the ids of other bindings.
        let index = self.out.alu(AluOp::MinUint, &[varying, Src::int(count - 1)]);
        self.out.set_index(register, index);
        Ok(Chosen { first: descriptor(0), count, index: register, element: index })
    }

    /// The descriptor that a buffer or image intrinsic names.
    pub(super) fn descriptor_of(
        &mut self,
        indices: &nir::Indices,
        element: nir::Src,
    ) -> Selected<Chosen> {
        let non_uniform = indices.access.contains(nir::Access::NON_UNIFORM);
        self.choose_descriptor(indices.binding_ref(), element, non_uniform, IndexMode::Index0)
    }
}
