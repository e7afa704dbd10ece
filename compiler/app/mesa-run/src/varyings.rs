//! Works out which of the source's varyings is in each channel of the code's attributes.
//!
//! Linking packs the components that are left into as few attributes as it can. It keeps a
//! variable's components in order, and the NIR keeps the variable's name beside most loads. It may
//! also drop a component that is constant or equal to another, or move arithmetic on it into the
//! stage before. The first shows in the count; the second leaves a load without a name.

use std::collections::BTreeMap;

use core_pipeline::Slot;
use itertools::Itertools;
use nir::{Type, Variable};

use crate::choice::{Choice, MOST_OPTIONS};
use crate::needs::{Component, Input, Needs};
use crate::nir_dump::NirDump;
use crate::{Obstacle, counted};

const MAX_ATTRIBUTES: u32 = 32;
/// The search for pairings gives up after so many steps.
const SEARCH_STEPS: u32 = 100_000;

/// What one attribute of the pixel wave holds.
#[derive(Clone, Copy, Default)]
pub struct Attribute {
    pub channels: [Option<Component>; 4],
    /// The code may take a channel that does not vary from an attribute that does.
    pub is_interpolated: bool,
}

/// A channel that the code loads.
struct Channel<'a> {
    attribute: usize,
    channel: u8,
    is_flat: bool,
    name: Option<&'a str>,
    /// A built-in input, which linking leaves where it is.
    built_in: Option<Slot>,
}

/// In the order of their attributes.
fn channels<'a>(nir: &NirDump<'a>) -> Result<Vec<Channel<'a>>, Obstacle> {
    let mut channels = BTreeMap::new();
    for load in nir.all("load_interpolated_input").chain(nir.all("load_input")) {
        let location = load.index("location").unwrap_or_default();
        let built_in = match location.trim_start_matches("VARYING_SLOT_") {
            "PRIMITIVE_ID" => Some(Slot::PrimitiveId),
            "VIEWPORT" => Some(Slot::Viewport),
            "PNTC" => Some(Slot::PointCoord),
            "CLIP_DIST0" => Some(Slot::ClipDistance(0)),
            "CLIP_DIST1" => Some(Slot::ClipDistance(1)),
            name if name.starts_with("VAR") => None,
            _ => return Err(format!("the input {location} is not emulated")),
        };
        if load.bits != 32 {
            return Err(
                "16-bit varyings, which linking packs in pairs, are not emulated".to_owned()
            );
        }
        let attribute = load.number("base").filter(|&base| base < MAX_ATTRIBUTES);
        let first = load.number("component").filter(|&first| first < 4);
        let (attribute, first) =
            attribute.zip(first).ok_or("the NIR has an input without a place")?;
        for channel in (first..4).take(load.components as usize) {
            let known = channels.entry((attribute, channel)).or_insert(Channel {
                attribute: attribute as usize,
                channel: channel as u8,
                is_flat: load.opcode == "load_input",
                name: None,
                built_in,
            });
            known.name = known.name.or(load.name);
        }
    }
    Ok(channels.into_values().collect())
}

pub fn attributes(
    nir: &NirDump,
    needs: &Needs,
    has_relaxed_precision: bool,
) -> Result<Choice<Vec<Attribute>>, Obstacle> {
    let (built_ins, channels): (Vec<_>, Vec<_>) =
        channels(nir)?.into_iter().partition(|channel| channel.built_in.is_some());
    let variables = needs.inputs.iter().map(|input| &needs.input_variables[input.variable]);
    let mut interpolated = variables.filter(|it| it.interpolation != nir::Interpolation::Flat);
    let is_vector = |variable: &Variable| matches!(variable.ty, Type::Vector(..));
    let keeps_order = !has_relaxed_precision
        && interpolated.clone().all(is_vector)
        && interpolated.by_ref().map(|it| (it.interpolation, it.sampling)).all_equal();
    let mut search = Search {
        channels: &channels,
        needs,
        keeps_order,
        chosen: Vec::new(),
        found: Vec::new(),
        steps: 0,
    };
    search.extend();

    let doubt = search.doubt();
    let mut pairings = Choice::one_of(search.found);
    pairings.doubt = doubt.or(pairings.doubt);
    Ok(pairings.filter_map(|pairing| {
        let mut attributes = Vec::new();
        let own = |it: &Channel| Some(Component { slot: it.built_in?, channel: it.channel });
        let sources = pairing.iter().map(|&input| Some(needs.inputs[input].component));
        for (channel, source) in
            channels.iter().zip(sources).chain(built_ins.iter().map(|it| (it, own(it))))
        {
            attributes.resize(attributes.len().max(channel.attribute + 1), Attribute::default());
            let attribute = &mut attributes[channel.attribute];
            attribute.channels[usize::from(channel.channel)] = source;
            attribute.is_interpolated |= !channel.is_flat;
        }
        Some(attributes)
    }))
}

/// Looks for every way to give each channel an input of its own.
struct Search<'a> {
    channels: &'a [Channel<'a>],
    needs: &'a Needs,
    /// All interpolated inputs are alike, so that linking has no reason to sort them anew.
    keeps_order: bool,
    /// For each channel so far, the index of its input.
    chosen: Vec<usize>,
    found: Vec<Vec<usize>>,
    steps: u32,
}

impl Search<'_> {
    fn extend(&mut self) {
        self.steps += 1;
        let Some(channel) = self.channels.get(self.chosen.len()) else {
            self.found.push(self.chosen.clone());
            return;
        };
        for input in 0..self.needs.inputs.len() {
            let has_time = self.found.len() <= MOST_OPTIONS && self.steps < SEARCH_STEPS;
            if has_time && self.can_hold(channel, input) {
                self.chosen.push(input);
                self.extend();
                self.chosen.pop();
            }
        }
    }

    fn can_hold(&self, channel: &Channel, index: usize) -> bool {
        let Needs { inputs, input_variables, .. } = self.needs;
        let input = &inputs[index];
        let variable = &input_variables[input.variable];
        // Mesa names the members of blocks and the elements of arrays in its own way.
        let is_name_of_other = |name: &str| {
            variable.name != name && input_variables.iter().any(|other| other.name == name)
        };
        if self.chosen.contains(&index)
            || (input.is_flat && !channel.is_flat)
            || channel.name.is_some_and(is_name_of_other)
        {
            return false;
        }
        // Flat channels are sorted by whether they vary at all, which the source does not show.
        let comes_later = |(earlier, &other): (&Channel, &usize)| {
            let is_same_vector = inputs[other].variable == input.variable
                && inputs[other].component.slot == input.component.slot;
            let is_ordered = !earlier.is_flat && !channel.is_flat;
            is_ordered && (self.keeps_order || is_same_vector) && other > index
        };
        !self.channels.iter().zip(&self.chosen).any(comes_later)
    }

    /// Why none of the pairings need be right.
    fn doubt(&self) -> Option<String> {
        let inputs = &self.needs.inputs;
        let count_flat = |flags: &mut dyn Iterator<Item = bool>| flags.filter(|&it| it).count();
        let flat_channels = count_flat(&mut self.channels.iter().map(|it| it.is_flat));
        let flat_inputs = count_flat(&mut inputs.iter().map(|it| it.is_flat));
        let is_unmoved = |channel: &Channel, input: &Input| {
            channel.name.is_some()
                || input.is_read_as_it_is
                || (!channel.is_flat && input.has_nonlinear_reader)
        };
        let is_plain = |pairing: &Vec<usize>| {
            self.channels.iter().zip(pairing).all(|(channel, &it)| is_unmoved(channel, &inputs[it]))
        };
        let change = if inputs.len() != self.channels.len() {
            let read = counted(inputs.len(), "component");
            format!("the source reads {read} and the code {}", self.channels.len())
        } else if flat_channels != flat_inputs {
            "some that the source interpolates have become flat".to_owned()
        } else if self.found.is_empty() || self.steps >= SEARCH_STEPS {
            "their names and their order do not say which is which".to_owned()
        } else if !self.found.iter().all(is_plain) {
            "arithmetic on one may have moved to the stage before".to_owned()
        } else {
            return None;
        };
        Some(format!("the log does not say what linking has made of the varyings: {change}"))
    }
}
