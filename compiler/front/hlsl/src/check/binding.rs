//! Gives each resource its descriptor set and its binding, as DXC and slangc do.
//!
//! `[[vk::binding(n, set)]]` counts most, and then `register(tN, spaceM)`, whose letter is dropped.
//! The other resources get the lowest free numbers, in the order of their declarations.

use std::collections::BTreeSet;

use hir::{Key, VariableId};
use rspirv::spirv::ImageFormat;
use rustc_hash::FxHashMap;

use super::{Checked, Checker};
use crate::builtin::type_names::IMAGE_FORMATS;
use crate::syntax::ast::{Attribute, Modifiers, Register, find_attribute};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Set {
    Given(u32),
    /// A parameter block's own, which is known by the index of its first request.
    OfBlock(usize),
}

/// What a declaration says about its resources.
#[derive(Clone, Default)]
pub struct Placement {
    pub set: Option<Set>,
    /// That of the next resource.
    pub number: Option<u32>,
    pub counter_number: Option<u32>,
    pub input_attachment: Option<u32>,
    pub format: Option<ImageFormat>,
    pub modifiers: Modifiers,
    /// It comes before all declarations.
    pub is_first: bool,
}

/// One binding, and the variables that are to have it.
pub struct Request {
    pub set: Set,
    number: Option<u32>,
    order: usize,
    variables: Vec<VariableId>,
}

impl Checker<'_> {
    pub(super) fn placement(
        &mut self,
        attributes: &[Attribute],
        register: Option<Register>,
    ) -> Checked<Placement> {
        let mut placement = Placement::default();
        if let Some(Register { slot, space }) = register {
            placement.set = Some(Set::Given(space));
            placement.number = slot.map(|(class, number)| {
                number.saturating_add(self.settings.options.shift(class, space))
            });
        }
        if let Some(binding) = find_attribute(attributes, "vk_binding") {
            placement.number = self.attribute_number(binding, 0)?;
            placement.set = Some(Set::Given(self.attribute_number(binding, 1)?.unwrap_or(0)));
        }
        if let Some(counter) = find_attribute(attributes, "vk_counter_binding") {
            placement.counter_number = self.attribute_number(counter, 0)?;
        }
        if let Some(index) = find_attribute(attributes, "vk_input_attachment_index") {
            placement.input_attachment = self.attribute_number(index, 0)?;
        }
        if let Some(format) =
            find_attribute(attributes, "vk_image_format").or(find_attribute(attributes, "format"))
        {
            let name = format.text().unwrap_or_default();
            placement.format = IMAGE_FORMATS
                .iter()
                .find(|(known, _)| *known == name.replace('_', ""))
                .map(|it| it.1);
            if placement.format.is_none() {
                let known = IMAGE_FORMATS.iter().map(|(name, _)| *name);
                self.report.unknown(
                    format.name.span,
                    format!("`{name}` is not an image format"),
                    name,
                    known,
                );
            }
        }
        Ok(placement)
    }

    /// Gives the request's index. The resources of one declaration get numbers in a row.
    pub(super) fn request_binding(&mut self, placement: &mut Placement) -> usize {
        let order = if placement.is_first { 0 } else { 1 + self.top_level.current };
        let set = placement.set.unwrap_or(Set::Given(0));
        self.resources.requests.push(Request {
            set,
            number: placement.number,
            order,
            variables: Vec::new(),
        });
        placement.number = placement.number.map(|number| number.saturating_add(1));
        self.resources.requests.len() - 1
    }

    pub(super) fn bind(&mut self, request: usize, variable: VariableId) {
        self.resources.requests[request].variables.push(variable);
    }

    pub(super) fn assign_bindings(&mut self) {
        let mut requests = std::mem::take(&mut self.resources.requests);
        requests.sort_by_key(|request| (request.number.is_none(), request.order));
        let given =
            |request: &Request| if let Set::Given(set) = request.set { Some(set) } else { None };
        let used_sets: BTreeSet<u32> = requests.iter().filter_map(given).collect();
        let mut free_sets = (0..).filter(|set| !used_sets.contains(set));
        let mut block_sets = FxHashMap::default();
        let mut taken = BTreeSet::new();
        let mut next_free = FxHashMap::<u32, u32>::default();
        for request in requests {
            let set = given(&request).unwrap_or_else(|| {
                *block_sets.entry(request.set).or_insert_with(|| free_sets.next().unwrap_or(0))
            });
            let next = next_free.entry(set).or_default();
            while request.number.is_none() && taken.contains(&(set, *next)) {
                *next += 1;
            }
            let number = request.number.unwrap_or(*next);
            taken.insert((set, number));
            for variable in request.variables {
                let variable = &mut self.program[variable];
                variable.qualifiers.layout.assign(Key::Set, hir::Value::Number(set), variable.span);
                variable.qualifiers.layout.assign(
                    Key::Binding,
                    hir::Value::Number(number),
                    variable.span,
                );
            }
        }
    }
}
