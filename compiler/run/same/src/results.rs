//! Lists what a run has computed, as numbers at places that mean the same on both sides.

use std::collections::BTreeSet;

use core_pipeline::Slot;
use half::f16;
use nir::{BaseType, ScalarType};
use sim::{Geometry, Numeric, QuadOutput, Resources, Vertex};
use sim_nir::{Address, Evidence};

use crate::execution::{Execution, Job, sample};
use crate::generate::Memory;
use crate::ports::Location;
use crate::side::Wire;

/// The tessellator makes up to thousands of primitives of a patch, all by the same code.
const LISTED_PER_PATCH: usize = 12;

/// They sort in the order of the pipeline, so that a cause comes before its effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// The number of vertices in each primitive that reaches the rasteriser.
    Shape,
    /// How many primitives the stages make of one of the draw's.
    Emitted {
        primitive: u32,
    },
    /// A corner of the `ordinal`th of those.
    Vertex {
        primitive: u32,
        ordinal: u32,
        corner: u8,
        location: Location,
    },
    /// 1 if the pixel is kept, and 0 if it is discarded.
    Kept {
        y: u32,
        x: u32,
    },
    Pixel {
        y: u32,
        x: u32,
        location: Location,
    },
    Buffer {
        buffer: usize,
        offset: u32,
    },
    /// `index` is its place in the image's first level.
    Texel {
        texture: usize,
        index: u32,
        channel: u8,
    },
}

impl Place {
    /// Whether it is made before the rasteriser.
    pub fn is_of_geometry(self) -> bool {
        matches!(self, Self::Shape | Self::Emitted { .. } | Self::Vertex { .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// As a 32-bit number of its kind.
    pub bits: u32,
    pub scalar: ScalarType,
    /// A double, with the digits that `bits` has no room for.
    pub double: Option<f64>,
}

/// `None` where nothing is written, or something undefined.
pub type Value = Option<Number>;

impl Number {
    /// From a number's own bits. Of a 64-bit integer it takes the lower half.
    pub fn new(bits: u64, scalar: ScalarType) -> Self {
        let spare = 32 - u32::from(scalar.bits).min(32);
        let double = (scalar == ScalarType::DOUBLE).then_some(f64::from_bits(bits));
        let bits = match (scalar.base, scalar.bits) {
            (BaseType::Float, 16) => f16::from_bits(bits as u16).to_f32().to_bits(),
            (BaseType::Float, 64) => (f64::from_bits(bits) as f32).to_bits(),
            (BaseType::Int, _) => ((bits as i32) << spare >> spare) as u32,
            (BaseType::Uint, _) => (bits as u32) << spare >> spare,
            _ => bits as u32,
        };
        Self { bits, scalar, double }
    }

    /// An input or output, which is widened to 32 bits already.
    fn on_wire(bits: u32, wire: &Wire) -> Self {
        Self { bits, scalar: wire.scalar, double: None }
    }

    fn count(count: usize) -> Value {
        Some(Self { bits: count as u32, scalar: ScalarType::UINT, double: None })
    }

    /// Every bit that it has.
    pub fn all_bits(self) -> u64 {
        self.double.map_or(self.bits.into(), f64::to_bits)
    }

    pub fn is_float(self) -> bool {
        self.scalar.base == BaseType::Float
    }

    pub fn float(self) -> f32 {
        f32::from_bits(self.bits)
    }

    pub fn is_nan(self) -> bool {
        self.is_float() && self.float().is_nan()
    }
}

/// Sorted by place. Memory is listed only where it was written.
#[derive(Clone, Default)]
pub struct Results(pub Vec<(Place, Value)>);

impl Results {
    pub fn of_interpreter(job: &Job, execution: &Execution, evidence: &Evidence) -> Self {
        let read = |record: &[Option<u32>], wire: &Wire| {
            let bits = evidence.output(record, wire.carried_at.slot, wire.carried_at.component)?;
            Some(Number::on_wire(bits, wire))
        };
        let mut results = Self::default();
        results.add_vertices(job, execution, |_, vertex, wire| read(evidence.vertex(vertex), wire));
        for shaded in &evidence.pixels {
            let kept = shaded.is_kept.and_then(|is_kept| Number::count(is_kept.into()));
            results.add_pixel(job, shaded.pixel, kept, |_, wire| read(&shaded.outputs, wire));
        }
        results.add_memory(&job.trial.memory, &execution.context.resources, evidence);
        results.sorted()
    }

    /// Machine code gives some bits even where its source gives no value, so the interpreter's
    /// results say where that is. They also stand in for what the hardware has no use for.
    pub fn of_machine(
        job: &Job,
        execution: &Execution,
        params: &[Slot],
        (meant, evidence): (&Self, &Evidence),
    ) -> Self {
        let value = |place, bits: Option<u32>, wire: &Wire| match (meant.listed(place), bits) {
            (Some(None), _) => None,
            (_, Some(bits)) => Some(Number::on_wire(bits, wire)),
            (meant, None) => meant.flatten(),
        };
        let geometry = &execution.geometry;
        let mut results = Self::default();
        results.add_vertices(job, execution, |place, vertex, wire| {
            value(
                place,
                exported(geometry, &geometry.vertices[vertex], params, wire.carried_at),
                wire,
            )
        });
        for (quad, output) in execution.quads.iter().zip(&execution.outputs) {
            for lane in quad.lanes() {
                let pixel @ [x, y] = quad.pixel(lane);
                let is_defined = meant.listed(Place::Kept { y, x }) != Some(None);
                let kept = Number::count((output.live >> lane & 1).into()).filter(|_| is_defined);
                results.add_pixel(job, pixel, kept, |place, wire| {
                    // A colour that the source writes and the code does not is missing.
                    let bits = shaded(output, lane, wire.location);
                    let is_colour = matches!(wire.location.slot, Slot::FragData(_));
                    if is_colour && bits.is_none() { None } else { value(place, bits, wire) }
                });
            }
        }
        results.add_memory(&job.trial.memory, &execution.context.resources, evidence);
        results.sorted()
    }

    fn listed(&self, place: Place) -> Option<Value> {
        self.0.binary_search_by_key(&place, |&(place, _)| place).ok().map(|index| self.0[index].1)
    }

    /// Memory that was not written holds what it did at the start.
    pub fn get(&self, place: Place, memory: &Memory) -> Value {
        self.listed(place).unwrap_or_else(|| stored(place, memory, &memory.resources))
    }

    fn sorted(mut self) -> Self {
        self.0.sort_by_key(|&(place, _)| place);
        self
    }

    /// `read` is given a vertex's index in the geometry.
    fn add_vertices(
        &mut self,
        job: &Job,
        execution: &Execution,
        read: impl Fn(Place, usize, &Wire) -> Value,
    ) {
        let corners = execution.geometry.shape.vertex_count();
        if !execution.geometry.primitives.is_empty() {
            self.0.push((Place::Shape, Number::count(corners)));
        }
        for (emitted, primitive) in execution.emitted.iter().zip(0..) {
            self.0.push((Place::Emitted { primitive }, Number::count(emitted.len())));
        }
        let most = if job.side.tessellates() { LISTED_PER_PATCH } else { usize::MAX };
        for (emitted, primitive) in execution.emitted.iter().zip(0..) {
            for ordinal in sample(emitted.len(), most) {
                for (&vertex, corner) in emitted[ordinal].vertices[..corners].iter().zip(0..) {
                    for wire in &job.side.vertex_outputs {
                        let ordinal = ordinal as u32;
                        let location = wire.location;
                        let place = Place::Vertex { primitive, ordinal, corner, location };
                        self.0.push((place, read(place, vertex as usize, wire)));
                    }
                }
            }
        }
    }

    fn add_pixel(
        &mut self,
        job: &Job,
        [x, y]: [u32; 2],
        kept: Value,
        read: impl Fn(Place, &Wire) -> Value,
    ) {
        self.0.push((Place::Kept { y, x }, kept));
        if kept == Number::count(0) {
            return;
        }
        for wire in &job.side.pixel_outputs {
            let place = Place::Pixel { y, x, location: wire.location };
            self.0.push((place, read(place, wire)));
        }
    }

    /// Adds what the interpreter stored to, and whatever else has changed.
    fn add_memory(&mut self, memory: &Memory, after: &Resources, evidence: &Evidence) {
        let mut places = Vec::new();
        let mut undefined = BTreeSet::new();
        for (&address, store) in &evidence.stores {
            let known = places.len();
            add_places_at(address, memory, &mut places);
            if !store.is_defined {
                undefined.extend(places[known..].iter().copied());
            }
        }
        for &buffer in memory.written_buffers.keys() {
            let bytes = memory.resources.buffers[buffer].iter().zip(&after.buffers[buffer]);
            for (_, offset) in bytes.zip(0..).filter(|((old, new), _)| old != new) {
                add_places_at(Address::Buffer { buffer, offset }, memory, &mut places);
            }
        }
        for &texture in memory.written_images.keys() {
            let [old, new] = [&memory.resources, after].map(|it| &it.textures[texture].levels[0]);
            for (_, index) in
                old.texels.iter().zip(&new.texels).zip(0..).filter(|((a, b), _)| a != b)
            {
                places.extend((0..4).map(|channel| Place::Texel { texture, index, channel }));
            }
        }
        places.sort();
        places.dedup();
        for place in places {
            let value = stored(place, memory, after).filter(|_| !undefined.contains(&place));
            self.0.push((place, value));
        }
    }
}

/// Adds the places that a store to this address writes.
pub fn add_places_at(address: Address, memory: &Memory, places: &mut Vec<Place>) {
    match address {
        Address::Buffer { buffer, offset: byte } => {
            let Some(view) = memory.written_buffers.get(&buffer) else { return };
            let (cell, _) = view.cell_at(byte);
            // A 64-bit integer is compared as its two halves.
            let is_split = cell.scalar.bits == 64 && cell.scalar.base != BaseType::Float;
            let offset =
                if is_split && byte >= cell.offset + 4 { cell.offset + 4 } else { cell.offset };
            places.push(Place::Buffer { buffer, offset });
        }
        Address::Texel { texture, at } => {
            let Some(index) = memory.resources.textures[texture].levels[0].index(at) else {
                return;
            };
            let index = index as u32;
            places.extend((0..4).map(|channel| Place::Texel { texture, index, channel }));
        }
    }
}

/// What `resources` hold at a place in memory.
fn stored(place: Place, memory: &Memory, resources: &Resources) -> Value {
    match place {
        Place::Buffer { buffer, offset } => {
            let (cell, _) = memory.written_buffers[&buffer].cell_at(offset);
            let rest = resources.buffers[buffer].get(offset as usize..)?;
            let size = rest.len().min(cell.scalar.bytes() as usize);
            let mut bytes = [0; 8];
            bytes[..size].copy_from_slice(&rest[..size]);
            Some(Number::new(u64::from_le_bytes(bytes), cell.scalar))
        }
        Place::Texel { texture, index, channel } => {
            let texture = &resources.textures[texture];
            let scalar = match texture.format.numeric {
                Numeric::Sint => ScalarType::INT,
                Numeric::Uint => ScalarType::UINT,
                _ => ScalarType::FLOAT,
            };
            let bits = texture.levels[0].texels[index as usize][usize::from(channel)];
            Some(Number { bits, scalar, double: None })
        }
        _ => None,
    }
}

/// An output of a vertex that machine code has exported.
fn exported(geometry: &Geometry, vertex: &Vertex, params: &[Slot], at: Location) -> Option<u32> {
    let component = usize::from(at.component);
    let distance = |mask: u8, slot: u8| {
        let index = mask.trailing_zeros() as usize + 4 * usize::from(slot) + component;
        vertex.distances.get(index).map(|distance| distance.to_bits())
    };
    match at.slot {
        Slot::Position => Some(vertex.position[component].to_bits()),
        Slot::PointSize => vertex.point_size.map(f32::to_bits),
        // Cull distances follow the clip distances, which start at the first.
        Slot::ClipDistance(slot) => distance(1, slot),
        Slot::CullDistance(slot) => distance(geometry.cull_mask, slot),
        // Chips keep different numbers of the bits of these.
        Slot::Layer => Some(vertex.layer & 0x7ff),
        Slot::Viewport => Some(vertex.viewport & 0xf),
        slot => Some(vertex.params.get(params.iter().position(|&it| it == slot)?)?[component]),
    }
}

/// An output of a pixel that machine code has exported.
fn shaded(output: &QuadOutput, lane: usize, at: Location) -> Option<u32> {
    match at.slot {
        Slot::FragData(target) => {
            let is_written = output.written.get(usize::from(target))? >> at.component & 1 != 0;
            is_written.then(|| output.colors[usize::from(target)][lane][usize::from(at.component)])
        }
        Slot::FragDepth => output.depth.map(|depths| depths[lane].to_bits()),
        Slot::SampleMask => output.sample_mask.map(|masks| masks[lane]),
        _ => None,
    }
}
