//! What the last stage before the rasteriser hands over: *positions* for the fixed-function units,
//! and *parameters* for the pixel shader.

use aco::{Barrier, Operand, Scope, Storage};
use core_pipeline::executable::gcn::{Arg, ParamExport, PositionExport, Ring};
use core_pipeline::{Slot, Stage};
use core_source::Diagnostic;
use gcn_isa::Cache;
use gcn_isa::descriptor::buffer;
use gcn_isa::immediate::export_target::{PARAM0, POS0, PRIM};
use nir::Intrinsic::{StorePerPrimitiveOutput, StorePerVertexOutput};
use nir::{AluOp, Shader};

use super::{Outputs, Record, SLOT_BYTES, SlotSet, export};
use crate::emit::{Address, BufferAccess, Emitter, UNDEFINED, or_zero};
use crate::stage::IDENTIFYING_COMPONENTS;

const MAX_PARAMS: usize = 32;
const MAX_DISTANCES: usize = 8;

/// [`Arg::AttributeRingOffset`] counts blocks of 512 bytes, in its low 15 bits.
const RING_BLOCK_MASK: u32 = 0x7fff;
const RING_BLOCK_BYTES: u32 = 512;

pub struct VertexExports {
    positions: Vec<PositionExport>,
    /// Each with the components that the pixel shader reads.
    params: Vec<(ParamExport, u8)>,
    /// The slot and component of each clip distance, and then of each cull distance.
    distances: Vec<(Slot, usize)>,
    /// With multiview, each view is drawn to the layer of its number.
    pub view_as_layer: bool,
    /// Everything that the exports read of the shader's outputs.
    pub record: Record,
    /// False under the fault `no-export-end`.
    marks_end: bool,
    writes_memory: bool,
}

/// What the exports depend on besides the shaders.
#[derive(Clone, Copy)]
pub struct ExportState {
    pub multiview: bool,
    /// NGG: a vertex may belong to several primitives, so it cannot carry one's id.
    pub shares_vertices: bool,
    pub marks_end: bool,
    /// The pixel shader reads the position, to find the provoking vertex.
    pub position_as_param: bool,
    /// The shaders of this hardware stage store to buffers or images.
    pub writes_memory: bool,
}

impl VertexExports {
    pub fn new(
        producer: &Shader,
        fragment: Option<&Shader>,
        state: ExportState,
    ) -> Result<Self, Diagnostic> {
        let written = &producer.info.outputs_written;
        let mut needed = SlotSet::default();
        let view_as_layer = state.multiview && !written.contains_key(&Slot::Layer);
        let mut params = Vec::new();
        let is_mesh = producer.stage() == Stage::Mesh;
        let of_primitives = producer.per_primitive_outputs();
        let stored =
            SlotSet::touched_by(producer, &[StorePerVertexOutput, StorePerPrimitiveOutput]);
        for (&slot, &mask) in written {
            // The components that the pixel shader reads. Without one, it may read any varying.
            let read = match fragment {
                _ if slot.is_connectivity() => 0,
                // The parameters of such an array must follow each other without gaps.
                _ if stored.is_indexed(slot) => 0xf,
                _ if slot == Slot::Position && state.position_as_param => {
                    mask & IDENTIFYING_COMPONENTS
                }
                Some(fragment) => {
                    fragment.info.inputs_read.get(&slot).map_or(0, |read| read & mask)
                }
                None if is_position(slot) || slot == Slot::ClipVertex => 0,
                None => mask,
            };
            if read != 0 {
                let per_primitive = of_primitives.contains(&slot);
                params.push((ParamExport { slot, per_primitive }, read));
            }
            needed.add(slot, if is_position(slot) { mask } else { read });
        }

        // Two inputs of the pixel shader have a value even though no shader writes them.
        let fragment_reads =
            |slot| fragment.is_some_and(|fragment| fragment.info.inputs_read.contains_key(&slot));
        if view_as_layer && fragment_reads(Slot::Layer) {
            params.push((ParamExport { slot: Slot::Layer, per_primitive: is_mesh }, 1));
        }
        if fragment_reads(Slot::PrimitiveId) && !producer.stage().emits_vertices() && !is_mesh {
            let per_primitive = state.shares_vertices && producer.stage() == Stage::Vertex;
            params.push((ParamExport { slot: Slot::PrimitiveId, per_primitive }, 1));
        }

        let distances: Vec<(Slot, usize)> = distance_array(producer, Slot::ClipDistance(0))
            .chain(distance_array(producer, Slot::CullDistance(0)))
            .collect();
        if params.len() > MAX_PARAMS || distances.len() > MAX_DISTANCES {
            let limits =
                format!("{MAX_PARAMS} varying slots and {MAX_DISTANCES} clip and cull distances");
            return Err(Diagnostic::chip_limit(format!(
                "the {} shader has more than {limits}",
                producer.stage().long_name()
            )));
        }
        let positions = plan_positions(producer, &distances, view_as_layer && !is_mesh);
        Ok(Self {
            positions,
            params,
            distances,
            view_as_layer,
            record: needed.record(),
            marks_end: state.marks_end,
            writes_memory: state.writes_memory,
        })
    }

    /// Whether the hardware's primitive id must be passed on, as no geometry shader does it.
    pub fn passes_primitive_id(&self) -> bool {
        self.params.iter().any(|(param, _)| param.slot == Slot::PrimitiveId && !param.per_primitive)
    }

    /// Exports one vertex from each active lane.
    pub fn create(&self, e: &mut Emitter, mut outputs: Outputs) {
        if self.view_as_layer {
            outputs.set_default(Slot::Layer, e.arg(Arg::ViewIndex));
        }
        // The rasteriser may start as soon as it has the positions. Exports keep their order, but
        // RDNA 3's stores must be waited for.
        let stores_first = e.chip().stores_attributes_first;
        if stores_first {
            self.create_params(e, &outputs, false);
        }
        self.create_positions(e, &outputs);
        if !stores_first {
            self.create_params(e, &outputs, false);
        }
    }

    pub fn create_positions(&self, e: &mut Emitter, outputs: &Outputs) {
        if self.marks_end {
            // The assembler sets `done` on the last position export of a block with this mark.
            e.mark_export_end();
        }
        e.config().positions = self.positions.clone();
        e.config().params = self.params.iter().map(|(param, _)| *param).collect();
        e.because("position export");
        if self.writes_memory && self.params.is_empty() && e.chip().rasterises_early {
            // The pixel shader may read what this stage has stored, and only a parameter would hold
            // it back.
            let storage = Storage::BUFFER | Storage::IMAGE;
            e.barrier(Barrier { storage, scope: Scope::Device, exec_scope: Scope::Invocation });
        }
        for (&content, target) in self.positions.iter().zip(POS0..) {
            let channels = self.position_channels(e, content, outputs);
            e.emit(export(target, channels, false));
        }
    }

    pub fn has_params(&self) -> bool {
        !self.params.is_empty()
    }

    /// The number of a slot's parameter, and the components of it that are read.
    pub fn param_of(&self, slot: Slot) -> Option<(u32, u8)> {
        let index = self.params.iter().position(|(param, _)| param.slot == slot)?;
        Some((index as u32, self.params[index].1))
    }

    /// Stores the defined ones of a slot's components in the attribute ring, for any vertex or
    /// primitive of the workgroup. `offset` counts slots.
    pub fn store_param(
        &self,
        e: &mut Emitter,
        slot: Slot,
        [element, offset]: [Operand; 2],
        values: [Operand; 4],
    ) {
        let Some((index, read)) = self.param_of(slot) else { return };
        let is_stored =
            |&channel: &usize| read >> channel & 1 != 0 && !values[channel].is_undefined();
        let channels: Vec<usize> = (0..4).filter(is_stored).collect();
        for run in channels.chunk_by(|first, second| first + 1 == *second) {
            let start = SLOT_BYTES * index + 4 * run[0] as u32;
            let address = Address::new(e.scale_add(offset, SLOT_BYTES, Operand::ZERO), start);
            let access = BufferAccess { address, ..self.attribute_ring(e, element) };
            e.buffer_store_dwords(access, &values[run[0]..][..run.len()]);
        }
    }

    /// Exports the parameters that belong to vertices, or those that belong to primitives.
    pub fn create_params(&self, e: &mut Emitter, outputs: &Outputs, per_primitive: bool) {
        e.because("parameter export");
        let mut ring = None;
        for (&(param, mask), index) in self.params.iter().zip(0..) {
            if param.per_primitive != per_primitive {
                continue;
            }
            let values = outputs.get(param.slot);
            let channels = std::array::from_fn(|channel| {
                if mask >> channel & 1 != 0 { or_zero(values[channel]) } else { UNDEFINED }
            });
            if !e.chip().has_attribute_ring {
                e.emit(export(PARAM0 + index, channels, false));
                continue;
            }
            let access = *ring.get_or_insert_with(|| {
                let thread = e.merged_thread_id();
                self.attribute_ring(e, thread)
            });
            // One store covers all from the first component that is read to the last.
            let first = mask.trailing_zeros();
            let last = mask.ilog2();
            let stored = &channels.map(or_zero)[first as usize..=last as usize];
            e.buffer_store_dwords(access.plus(SLOT_BYTES * u32::from(index) + 4 * first), stored);
        }
        if ring.is_some() && e.chip().stores_attributes_first {
            e.finish_ring_stores();
        }
    }

    /// The record in GFX11's attribute ring of the vertex or primitive that a thread exports.
    fn attribute_ring(&self, e: &mut Emitter, thread: Operand) -> BufferAccess {
        let stride = SLOT_BYTES * self.params.len() as u32;
        let descriptor = e.ring_with(Ring::Attributes, &[(buffer::STRIDE, stride)]);
        let blocks = e.and(e.arg(Arg::AttributeRingOffset), RING_BLOCK_MASK);
        let wave_offset = e.shl(blocks, RING_BLOCK_BYTES.ilog2());
        BufferAccess {
            index: Some(thread),
            wave_offset,
            cache: Cache::coherent_store(e.chip()),
            storage: Storage::VMEM_OUTPUT,
            ..BufferAccess::new(descriptor, Address::fixed(0))
        }
    }

    fn position_channels(
        &self,
        e: &mut Emitter,
        content: PositionExport,
        outputs: &Outputs,
    ) -> [Operand; 4] {
        let scalar =
            |slot, wanted: bool| if wanted { or_zero(outputs.get(slot)[0]) } else { UNDEFINED };
        match content {
            PositionExport::Position => {
                let [x, y, z, w] = outputs.get(Slot::Position);
                let w = if w.is_undefined() { Operand::f32(1.0) } else { w };
                [or_zero(x), or_zero(y), or_zero(z), w]
            }
            PositionExport::Misc { point_size, shading_rate, layer, viewport } => {
                let rate = if shading_rate {
                    hardware_shading_rate(e, scalar(Slot::ShadingRate, true))
                } else {
                    UNDEFINED
                };
                let mut z = scalar(Slot::Layer, layer);
                let mut w = scalar(Slot::Viewport, viewport);
                if viewport && e.chip().packs_viewport_with_layer {
                    let upper_half = e.shl(w, 16);
                    z = e.or(upper_half, or_zero(z));
                    w = UNDEFINED;
                }
                [scalar(Slot::PointSize, point_size), rate, z, w]
            }
            PositionExport::Distances { first, clip_mask, cull_mask } => {
                std::array::from_fn(|channel| {
                    if (clip_mask | cull_mask) >> channel & 1 == 0 {
                        return UNDEFINED;
                    }
                    let (slot, component) = self.distances[usize::from(first) + channel];
                    or_zero(outputs.get(slot)[component])
                })
            }
        }
    }
}

/// Whether the fixed-function units read a slot.
pub(super) fn is_position(slot: Slot) -> bool {
    use Slot::*;
    matches!(
        slot,
        Position | PointSize | Layer | Viewport | ShadingRate | ClipDistance(_) | CullDistance(_)
    )
}

/// The slot and component of each element of the array that begins at `first`, up to the last that
/// is written.
fn distance_array(producer: &Shader, first: Slot) -> impl Iterator<Item = (Slot, usize)> {
    let element = move |index: usize| (first.offset(index as u32 / 4), index % 4);
    let last = (0..MAX_DISTANCES)
        .map(element)
        .rposition(|(slot, component)| writes(producer, slot, component));
    (0..last.map_or(0, |last| last + 1)).map(element)
}

fn writes(shader: &Shader, slot: Slot, component: usize) -> bool {
    shader.info.outputs_written.get(&slot).is_some_and(|mask| mask >> component & 1 != 0)
}

/// The position exports, in the hardware's order and without those that would be empty.
fn plan_positions(
    producer: &Shader,
    distances: &[(Slot, usize)],
    view_as_layer: bool,
) -> Vec<PositionExport> {
    let mut positions = vec![PositionExport::Position];
    let of_primitives = producer.per_primitive_outputs();
    let [point_size, shading_rate, layer, viewport] =
        [Slot::PointSize, Slot::ShadingRate, Slot::Layer, Slot::Viewport]
            .map(|slot| writes(producer, slot, 0) && !of_primitives.contains(&slot));
    if point_size || shading_rate || layer || viewport || view_as_layer {
        positions.push(PositionExport::Misc {
            point_size,
            shading_rate,
            layer: layer || view_as_layer,
            viewport,
        });
    }
    for (group, first) in distances.chunks(4).zip([0, 4]) {
        let mut clip_mask = 0;
        let mut cull_mask = 0;
        for (channel, &(slot, component)) in group.iter().enumerate() {
            let bit = u8::from(writes(producer, slot, component)) << channel;
            match slot {
                Slot::ClipDistance(_) => clip_mask |= bit,
                _ => cull_mask |= bit,
            }
        }
        if clip_mask | cull_mask != 0 {
            positions.push(PositionExport::Distances { first, clip_mask, cull_mask });
        }
    }
    positions
}

/// SPIR-V has two flags for each direction. The hardware halves the rate or leaves it, and GFX11
/// swaps the fields.
pub(super) fn hardware_shading_rate(e: &mut Emitter, flags: Operand) -> Operand {
    let (x_bit, y_bit) = if e.chip().swaps_shading_rate_fields { (4, 2) } else { (2, 4) };
    let [x, y] = [(0b1100, x_bit), (0b0011, y_bit)].map(|(direction, bit): (u32, u32)| {
        let wanted = e.and(flags, direction);
        let coarse = e.alu(AluOp::Umin, &[wanted, 1.into()]);
        e.shl(coarse, bit)
    });
    e.or(x, y)
}

/// NGG: exports one primitive from each active lane. Nothing follows it, so it sets its own `done`.
pub fn export_primitive(e: &mut Emitter, packed: Operand) {
    e.because("primitive export");
    e.emit(export(PRIM, [packed, UNDEFINED, UNDEFINED, UNDEFINED], true));
}
